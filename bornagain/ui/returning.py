"""Finding a tab's work again after a reload, by a secret in a cookie and never in the address."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.common import user_key_from_element_id
from streamlit.runtime.websocket_session_manager import WebsocketSessionManager

from bornagain.ui.jobs.host import host
from bornagain.ui.jobs.tidying import tidy
from bornagain.ui.keeper import Keeper, Visit


def current_visit(make: Callable[[], Any]) -> Visit:
    """This tab's visit. Its work is the one from before a reload, or else what `make` gives."""
    visit: Visit | None = st.session_state.get("visit")
    if visit is not None and _keeper().holds(visit):
        return visit
    context = get_script_run_ctx()
    assert context is not None
    present = partial(runtime.get_instance().is_active_session, context.session_id)
    # A tab that slept while its work expired, or went to another tab, starts afresh.
    former = None if visit else _keeper().take(str(st.context.cookies.get(_cookie())))
    carried = former.controls() if former else {}
    st.session_state.update(carried)
    controls = partial(_controls, context.session_state._state, set(carried))
    visit = Visit(former.work if former else make(), present, controls)
    if former:
        visit.token = former.token
    st.session_state.visit = visit
    _keeper().keep(visit)
    return visit


def leave_token(visit: Visit) -> None:
    """Have the browser bring the token when it comes back."""
    function = Path(__file__).with_name("returning.js").read_text("utf-8")
    call = f"({function})({json.dumps(_cookie())}, {json.dumps(visit.token)})"
    st.html(f"<script>{call}</script>", unsafe_allow_javascript=True)


@cache
def _keeper() -> Keeper:
    keeper = Keeper(host().keep_for, host().keep_most)
    keeper.start_sweeping(_tidy)
    return keeper


def _tidy() -> None:
    """Streamlit holds a session for two minutes after its tab has gone, and with it what its page
    showed. Left to itself, it then lets go only when the next tab closes.
    """
    sessions = runtime.exists() and getattr(runtime.get_instance(), "_session_mgr", None)
    if isinstance(sessions, WebsocketSessionManager):
        with sessions._storage_lock:
            sessions._session_storage._cache.expire()  # type: ignore[attr-defined]
        tidy()


def _cookie() -> str:
    # Servers on one computer share their cookies.
    return f"bornagain-{st.get_option('server.port')}"


def _controls(state: Any, carried: set[str]) -> dict[str, Any]:
    """The values of the widgets that outlast a page change, and of those not yet shown again."""
    keys = carried | set(map(user_key_from_element_id, list(state._persist_tracker._scopes)))
    return {key: state[key] for key in keys if key is not None and key in state}
