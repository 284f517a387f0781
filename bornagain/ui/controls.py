"""Controls whose value lives elsewhere, so that a click on a plot or another page can set it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class _Widget:
    shows: Any
    generation: int = 0


def bound(name: str, value: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that pass what is entered in a widget to `store`. Make `value` its default.

    A value set from elsewhere gets a new widget. Setting it through the session state is not safe:
    a browser that misses that one run sends the old value back, as if it had just been entered.
    """
    widgets = st.session_state.setdefault("bound-widgets", {})
    widget = widgets.setdefault(name, _Widget(value))
    if widget.shows != value:
        widget = widgets[name] = _Widget(value, widget.generation + 1)
    key = f"{name}-{widget.generation}"

    def on_change() -> None:
        if st.session_state.get(key, widget.shows) != widget.shows:
            widget.shows = st.session_state[key]
            store(widget.shows)

    return {"key": key, "on_change": on_change}


def bound_select(
    name: str,
    label: str,
    texts: dict[Any, str],
    value: Any,
    store: Callable[[Any], object],
    **more: Any,
) -> None:
    """A select box of the keys of `texts`. It is empty if `value` is None."""
    options = list(texts)
    index = None if value is None else options.index(value)
    binding = bound(name, value, lambda chosen: None if chosen is None else store(chosen))
    st.selectbox(label, options, index, texts.__getitem__, **binding, **more)


def bound_toggle(name: str, label: str, value: bool, store: Callable[[bool], object]) -> None:
    st.toggle(label, value, **bound(name, value, store))
