"""Controls that several pages share, and ending a page early."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from bornagain.model.features import Feature
from bornagain.questions.scales import Scale
from bornagain.text.conditions import label_text
from bornagain.text.decimals import figure_text
from bornagain.ui.text import escape, option_texts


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


def limit_input(
    feature: Feature, scale: Scale, key: str, on_change: Callable[[], None] | None = None
) -> Any:
    """The controls for one feature's range or categories. Returns their `entered_limit`."""
    kept: dict[str, Any] = {"on_change": on_change, "persist_state": "session"}
    if feature.categories:
        st.multiselect(
            escape(feature.name),
            range(feature.n_codes),
            format_func=option_texts(map(label_text, feature.shown)).__getitem__,
            placeholder="Any",
            key=key,
            **kept,
        )
        return entered_limit(feature, key)
    usual = " to ".join(figure_text(end, 6) for end in (scale.low, scale.high))
    st.caption(f"**{escape(feature.name)}**, usually {usual}")
    low, high = (
        column.number_input(
            label,
            value=None,
            step=float(scale.step),
            format="%g",
            placeholder=label,
            label_visibility="collapsed",
            key=f"{key}:{label}",
            **kept,
        )
        for label, column in zip(("From", "To"), st.columns(2, gap="xsmall"), strict=True)
    )
    if low is not None and high is not None and low > high:
        st.error("From is above To, so this limit is not applied.")
    return entered_limit(feature, key)


def entered_limit(feature: Feature, key: str) -> Any:
    """What those controls hold, as `within` takes it, or None for no limit."""
    if feature.categories:
        return tuple(feature.values[code] for code in sorted(st.session_state.get(key, ()))) or None
    low, high = (st.session_state.get(f"{key}:{label}") for label in ("From", "To"))
    if (low is None and high is None) or (low is not None and high is not None and low > high):
        return None
    return low, high


class EndOfPage(Exception):
    """Raised in place of `st.stop()`, and caught by the shell.

    A run that is stopped keeps the fragments of the run before. A timer of one that is still on its
    way then draws into a layout that is gone, and the whole page turns blank.
    """
