import os
import sys

import pytest

from bornagain.ui.session.jobs.scheduler import shared_scheduler
from tests.ui.visitor import Visitor


@pytest.fixture(autouse=True)
def _own_main_module(monkeypatch):
    """AppTest leaves its script behind as `__main__`, which a new worker process would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def visit(monkeypatch):
    """`visit("compare")` opens a page as a new visitor, and waits for its background work.

    Workers are spawned here, as on macOS and Windows. The browser tests fork theirs.
    """
    monkeypatch.setenv("BORNAGAIN_SPAWN", os.environ.get("BORNAGAIN_SPAWN", "1"))
    visitors = []

    def open_page(page="forest", *, wait=True, **query):
        visitors.append(Visitor(page, query))
        return visitors[-1].run(wait=wait)

    yield open_page
    for visitor in visitors:
        if "workspace" in visitor.app.session_state:
            visitor.workspace.jobs.clear()
    if visitors:
        shared_scheduler().shared.clear()  # so that no test depends on those before it
