"""Moved to `streamlit_internals`."""

from bornagain.ui.session.streamlit_internals import share_state_locks

__all__ = ["share_state_locks"]
