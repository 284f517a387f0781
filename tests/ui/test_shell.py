import pytest

from bornagain.runtime.errors import BornAgainError
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.shell import INTERNAL_ERROR


def failing_with(monkeypatch, error):
    def fail(self):
        raise error

    monkeypatch.setattr(Workspace, "study", fail)


def test_an_error_that_the_user_can_mend_is_shown_as_text(visit, monkeypatch):
    failing_with(monkeypatch, BornAgainError("No column ![x](y)."))
    visitor = visit("compare")
    assert "No column ![x](y)." in visitor.text
    assert "![x](y)" not in visitor.app.error[0].value


def test_any_other_error_goes_to_the_log_and_not_to_the_page(visit, monkeypatch, caplog):
    visitor = visit("compare", wait=False)
    failing_with(monkeypatch, KeyError("a secret"))
    visitor.app.run()
    assert [error.value for error in visitor.app.error] == [INTERNAL_ERROR]
    assert not visitor.app.exception
    assert "a secret" in caplog.text


@pytest.mark.parametrize("page", ["forest", "compare"])
def test_a_deep_link_gets_the_opening_sample(visit, page):
    assert visit(page).study.name == "Palmer penguins"


@pytest.mark.parametrize("page", ["forest", "compare"])
def test_a_page_that_ends_early_keeps_no_fragment_of_an_earlier_run(visit, page):
    visitor = visit(page)
    visitor.panels["main"].job.value, visitor.panels["main"].job.state = None, "running"
    assert visitor.run(wait=False).app._fragment_storage._fragments
    visitor.workspace.source, visitor.app.session_state["start-from"] = None, "Your model"
    assert not visitor.run(wait=False).app._fragment_storage._fragments
