from streamlit.runtime.state.safe_session_state import SafeSessionState
from streamlit.runtime.state.session_state import SessionState

from bornagain.ui.session.state_lock import share_state_locks


def test_runs_share_a_lock_only_if_they_share_a_visitor():
    share_state_locks()
    mine, theirs = SessionState(), SessionState()
    first, second, other = (SafeSessionState(state, lambda: None) for state in (mine, mine, theirs))
    assert first._lock is second._lock is not other._lock
    first["answer"] = 42
    assert second.filtered_state == {"answer": 42}
