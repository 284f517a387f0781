"""One lock for each visitor's state.

A click starts a new run of the page while the last may still be ending. Streamlit gives each run a
lock of its own, so one can change the state that the other is reading, which then fails. Turning
`runner.fastReruns` off is no cure: a change of page can then be lost to a job's `st.rerun`.
"""

from functools import cache
from typing import Any
from weakref import WeakValueDictionary

from streamlit.runtime.state.safe_session_state import SafeSessionState


@cache
def share_state_locks() -> None:
    set_up, locks = SafeSessionState.__init__, WeakValueDictionary[int, Any]()

    def with_shared_lock(view: Any, state: Any, *arguments: Any, **keywords: Any) -> None:
        set_up(view, state, *arguments, **keywords)
        vars(view)["_lock"] = locks.setdefault(id(state), view._lock)

    SafeSessionState.__init__ = with_shared_lock  # type: ignore[assignment]
