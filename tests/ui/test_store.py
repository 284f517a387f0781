import time
import weakref

from bornagain.study.uploads import Upload
from bornagain.ui.session.jobs.scheduler import Jobs
from bornagain.ui.session.store import Visit, WorkspaceStore
from bornagain.ui.session.workspace import Workspace


def visit_with_upload(store, present=False, age=0):
    workspace = Workspace(Jobs(None))
    workspace.uploads["model"] = Upload("model.joblib", b"secret")
    visit = Visit(workspace, lambda: present, dict, last_seen=time.monotonic() - age)
    store.keep(visit)
    return visit, weakref.ref(workspace.uploads["model"])


def test_work_is_freed_once_it_has_expired_but_never_while_in_use():
    store = WorkspaceStore(60, 5)
    (gone, its_file), (here, _) = visit_with_upload(store), visit_with_upload(store, True)
    store.sweep(time.monotonic() + 30)
    assert its_file() is not None
    store.sweep(time.monotonic() + 61)
    assert its_file() is None and store.take(gone.token) is None
    assert store.holds(here)


def test_the_longest_absent_make_room():
    store = WorkspaceStore(60, 2)
    files = [visit_with_upload(store, age=age)[1] for age in (2, 9, 1)]
    store.sweep(time.monotonic())
    assert [file() is not None for file in files] == [True, False, True]


def test_work_is_handed_over_once_and_only_for_its_token():
    store = WorkspaceStore(60, 2)
    visit, _ = visit_with_upload(store)
    assert store.take("None") is None
    assert store.take(visit.token) is visit
    assert store.take(visit.token) is None
