"""The inputs for one feature's range or categories."""

from typing import Any

import streamlit as st

from bornagain.model.features import Feature
from bornagain.questions.scales import Scale
from bornagain.ui.text import escape, option_texts
from bornagain.wording.conditions import label_text
from bornagain.wording.decimals import figure_text


def limit_input(feature: Feature, scale: Scale, key: str) -> Any:
    """One feature's range or categories as `within` takes them, or None for no limit."""
    return (_categories if feature.categories else _range)(feature, scale, key)


def _categories(feature: Feature, scale: Scale, key: str) -> Any:
    codes = st.multiselect(
        escape(feature.name),
        range(feature.n_codes),
        format_func=option_texts(map(label_text, feature.shown)).__getitem__,
        placeholder="Any",
        key=key,
        persist_state="session",
    )
    return tuple(feature.values[code] for code in sorted(codes)) or None


def _range(feature: Feature, scale: Scale, key: str) -> Any:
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
            persist_state="session",
        )
        for label, column in zip(("From", "To"), st.columns(2, gap="xsmall"), strict=True)
    )
    if low is not None and high is not None and low > high:
        st.error("From is above To, so this limit is not applied.")
        return None
    return None if low is None and high is None else (low, high)
