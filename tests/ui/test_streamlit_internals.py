"""The uses of Streamlit's internals work with this Streamlit, and the app runs without them."""

import ast

import pytest
from streamlit.runtime.state.safe_session_state import SafeSessionState
from streamlit.runtime.state.session_state import SessionState
from streamlit.testing.v1 import AppTest

from bornagain.runtime.files import APP_FOLDER
from bornagain.ui.session import streamlit_internals as internals


@pytest.fixture(autouse=True)
def _nothing_has_failed(monkeypatch):
    monkeypatch.setattr(internals, "unavailable", set())


def page():
    from types import SimpleNamespace

    import streamlit as st

    from bornagain.ui.session import streamlit_internals as internals

    st.number_input("Kept", value=7, key="kept", persist_state="session")
    st.number_input("Not kept", value=8, key="other")
    internals.release_upload(SimpleNamespace(file_id="none"))
    internals.hold_download("slot", b"content", "text/plain", "file.txt")
    st.session_state["seen"] = (
        bool(internals.connection_check()()),
        internals.controls_reader(set())(),
    )


def test_they_work_with_the_installed_streamlit():
    app = AppTest.from_function(page, default_timeout=60).run()
    assert app.session_state["seen"] == (True, {"kept": 7})
    assert not app.exception and internals.unavailable == set()


def test_a_page_runs_without_them_and_each_loss_is_logged_once(monkeypatch, caplog):
    monkeypatch.setattr(internals, "_run_context", object)
    monkeypatch.setattr(internals, "_runtime", object)
    app = AppTest.from_function(page, default_timeout=60).run().run()
    assert app.session_state["seen"] == (True, {}) and not app.exception
    assert caplog.text.count("It runs without that") == len(internals.unavailable) == 4


def test_runs_share_a_lock_only_if_they_share_a_visitor():
    internals.share_state_locks()
    mine, theirs = SessionState(), SessionState()
    first, second, other = (SafeSessionState(state, lambda: None) for state in (mine, mine, theirs))
    assert first._lock is second._lock is not other._lock
    first["answer"] = 42
    assert second.filtered_state == {"answer": 42}


def private_imports(source):
    """Those that run. Streamlit has no public name for the type of a container."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            node.body = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (prefix + alias.name for alias in node.names)
            yield from (name for name in names if name.startswith("streamlit."))


def test_no_other_module_uses_them():
    files = [*(APP_FOLDER / "bornagain").rglob("*.py"), *(APP_FOLDER / "pages").glob("*.py")]
    users = {
        path.name
        for path in files
        for name in private_imports(path.read_text("utf-8"))
        if not name.startswith("streamlit.typing")
    }
    assert users == {"streamlit_internals.py"}
