import time
import weakref

from bornagain.study.uploads import Upload
from bornagain.ui.jobs.scheduler import Jobs
from bornagain.ui.keeper import Keeper, Visit
from bornagain.ui.workspace import Workspace


def visit_with_upload(keeper, present=False, age=0):
    workspace = Workspace(Jobs(None))
    workspace.uploads["model"] = Upload("model.joblib", b"secret")
    visit = Visit(workspace, lambda: present, dict, last_seen=time.monotonic() - age)
    keeper.keep(visit)
    return visit, weakref.ref(workspace.uploads["model"])


def test_work_is_freed_once_it_has_expired_but_never_while_in_use():
    keeper = Keeper(60, 5)
    (gone, its_file), (here, _) = visit_with_upload(keeper), visit_with_upload(keeper, True)
    keeper.sweep(time.monotonic() + 30)
    assert its_file() is not None
    keeper.sweep(time.monotonic() + 61)
    assert its_file() is None and keeper.take(gone.token) is None
    assert keeper.holds(here)


def test_the_longest_absent_make_room():
    keeper = Keeper(60, 2)
    files = [visit_with_upload(keeper, age=age)[1] for age in (2, 9, 1)]
    keeper.sweep(time.monotonic())
    assert [file() is not None for file in files] == [True, False, True]


def test_work_is_handed_over_once_and_only_for_its_token():
    keeper = Keeper(60, 2)
    visit, _ = visit_with_upload(keeper)
    assert keeper.take("None") is None
    assert keeper.take(visit.token) is visit
    assert keeper.take(visit.token) is None
