"""Everything that the app needs from Streamlit and that its public interface does not offer.

No other module may import from Streamlit's private packages. Each function here says what is lost
if a later Streamlit changes the part that it uses. The app then still runs, and logs one warning.
tests/ui/test_streamlit_internals.py fails in that case, so that the function gets updated.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

unavailable: set[str] = set()  # what has failed in this process


@contextmanager
def _optional(purpose: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError, TypeError, KeyError) as error:
        if purpose not in unavailable:
            unavailable.add(purpose)
            logging.getLogger(__name__).warning(
                "With Streamlit %s the app cannot %s (%r). It runs without that. "
                "A newer bornagain may restore it.",
                st.__version__,
                purpose,
                error,
            )


def _run_context() -> Any:
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    return get_script_run_ctx()


def _runtime() -> Any:
    from streamlit import runtime

    return runtime.get_instance()


def connection_check() -> Callable[[], bool]:
    """A function that tells any thread whether the current visitor's tab is connected.

    The public way to know this misses a tab that reconnects without running the page again. Its
    visitor would count as absent until their next click.
    """
    with _optional("follow a tab that reconnects"):
        is_connected = partial(_runtime().is_active_session, _run_context().session_id)
        is_connected()
        return is_connected
    return _until_disconnected().is_set


@st.cache_resource(scope="session", on_release=threading.Event.clear, show_spinner=False)
def _until_disconnected() -> threading.Event:
    connected = threading.Event()
    connected.set()
    return connected


def controls_reader(more_keys: set[str]) -> Callable[[], dict[str, Any]]:
    """A function that gives any thread the values of the current visitor's persistent widgets.

    It adds those of `more_keys`. Without it, a reload keeps the work but resets the controls.
    """
    with _optional("keep the controls over a reload"):
        return partial(_controls, _run_context().session_state._state, more_keys)
    return dict


def _controls(state: Any, more_keys: set[str]) -> dict[str, Any]:
    with _optional("keep the controls over a reload"):
        from streamlit.runtime.state.common import user_key_from_element_id

        keys = more_keys | set(map(user_key_from_element_id, list(state._persist_tracker._scopes)))
        return {key: state[key] for key in keys if key is not None and key in state}
    return {}


def drop_expired_sessions() -> bool:
    """Free the sessions whose tabs closed over two minutes ago. False if no server is running.

    Streamlit itself frees them, and all that their pages showed, only when the next tab closes.
    """
    with _optional("free closed sessions promptly"):
        from streamlit import runtime
        from streamlit.runtime.websocket_session_manager import WebsocketSessionManager

        sessions: Any = runtime.exists() and getattr(_runtime(), "_session_mgr", None)
        if not isinstance(sessions, WebsocketSessionManager):
            return False
        with sessions._storage_lock:
            sessions._session_storage._cache.expire()  # type: ignore[attr-defined]
    return True


@cache
def share_state_locks() -> None:
    """Give all runs of one visitor's pages the same lock on their state.

    A click starts a new run while the last may still be ending. Streamlit gives each run a lock of
    its own, so one can change the state that the other is reading, which then fails. Turning off
    `runner.fastReruns` does not help, since a change of page can then be lost to a job's rerun.
    """
    with _optional("protect a visitor's state from overlapping runs"):
        from streamlit.runtime.state.safe_session_state import SafeSessionState

        set_up, locks = SafeSessionState.__init__, WeakValueDictionary[int, Any]()

        def with_shared_lock(view: Any, *arguments: Any, **keywords: Any) -> None:
            set_up(view, *arguments, **keywords)
            with _optional("protect a visitor's state from overlapping runs"):
                fields = vars(view)
                fields["_lock"] = locks.setdefault(id(fields["_state"]), fields["_lock"])

        SafeSessionState.__init__ = with_shared_lock  # type: ignore[assignment]


def release_upload(file: Any) -> None:
    """Free Streamlit's copy of an upload, which it would keep until the session ends."""
    with _optional("free its copy of an upload"):
        context = _run_context()
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def hold_download(slot: str, content: bytes, mime: str, name: str | None = None) -> None:
    """Keep a file on the server until another takes its `slot`.

    Streamlit drops a file that is made on demand after any two runs of any visitor's page. While a
    progress bar is polling, that comes before the browser's request, and the download fails.
    """
    with _optional("hold a download while other work is running"):
        _runtime().media_file_mgr.add(
            content, mimetype=mime, coordinates=slot, file_name=name, is_for_static_download=True
        )
