"""Finding a tab's work again after a reload, by a secret that is never in the address."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from bornagain.ui.controls import EndOfPage
from bornagain.ui.session import streamlit_internals
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.jobs.worker import tidy
from bornagain.ui.session.store import Visit, WorkspaceStore, is_from_this_start

_NONE_CLOSED = "open"  # the cookie's value in returning.js
_RESTARTED = "**The server was restarted, so your earlier work is gone.**"
_EXPIRED = (
    "**Your earlier work is gone from this tab.** It was away for too long, or was closed and "
    "another tab took the work over."
)
_ADVICE = (
    "To keep work, use **Download** at the top of a page and choose Study. To open what you saved, "
    "choose **A study** on the Forest page."
)

_ask_the_tab = st.components.v2.component(
    "bornagain_tab_identity", js=Path(__file__).with_name("tab_identity.js").read_text("utf-8")
)


def current_visit(make: Callable[[], Any]) -> Visit:
    """This tab's visit. Its work is the one from before a reload, or else what `make` gives."""
    visit: Visit | None = st.session_state.get("visit")
    present = streamlit_internals.connection_check()
    if visit is not None and _store().holds(visit):
        visit.present = present
        return visit
    if visit is None:
        former, token = _former_visit()
    else:  # the tab slept while its work expired
        former, token, st.session_state["lost work"] = None, None, _EXPIRED
    carried = former.controls() if former else {}
    controls = streamlit_internals.controls_reader(set(carried))
    visit = Visit(former.work if former else make(), present, controls)
    visit.token = token or visit.token
    # Kept before anything that lets Streamlit interrupt this run, which would lose the work.
    _store().keep(visit)
    st.session_state.update(carried | {"visit": visit})
    return visit


def _former_visit() -> tuple[Visit | None, str | None]:
    """The tab's own visit and its token or, for a new tab, the visit of the last closed one.

    Tabs share their cookies, so a browser that has been here is asked which tab this is. The page
    ends until the answer comes.
    """
    if not isinstance(st.context.cookies.get(_cookie()), str):
        return None, None
    tab = st.session_state.get("tab identity", {}).get("tab")
    if not isinstance(tab, dict):
        _ask_the_tab(key="tab identity", data=_cookie(), on_tab_change=lambda: None)
        raise EndOfPage
    own = tab.get("own")
    token = str(own or tab.get("closed") or _NONE_CLOSED)
    if _store().knows(token):
        former = _store().take(token, same_tab=bool(own and tab.get("sure")))
        # A tab that takes another's work gets a new token, so that the other cannot take it back.
        return former, token if former and own else None
    if token != _NONE_CLOSED and not is_from_this_start(token):
        st.session_state["lost work"] = _RESTARTED
    elif own:
        st.session_state["lost work"] = _EXPIRED
    return None, None


def leave_token(visit: Visit) -> None:
    """Have the tab bring the token when it comes back."""
    function = Path(__file__).with_name("returning.js").read_text("utf-8")
    call = f"({function})({json.dumps(_cookie())}, {json.dumps(visit.token)})"
    st.html(f"<script>{call}</script>", unsafe_allow_javascript=True)


def show_lost_work() -> None:
    """Say that a tab's work was not found, until the visitor dismisses it."""
    if cause := st.session_state.get("lost work"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"{cause} {_ADVICE}")
            st.button("Dismiss", on_click=lambda: st.session_state.update({"lost work": None}))


@cache
def _store() -> WorkspaceStore:
    store = WorkspaceStore(host().keep_for, host().keep_most)
    store.start_sweeping(_tidy)
    return store


def _tidy() -> None:
    if streamlit_internals.drop_expired_sessions():
        tidy()


def _cookie() -> str:
    # Servers on one computer share their cookies.
    return f"bornagain-{st.get_option('server.port')}"
