"""The controls for what a change may do, and what it costs."""

from typing import Any

import numpy as np
import streamlit as st

from bornagain.model.outputs import is_regressor
from bornagain.questions.changes.text import COSTS, MARGIN
from bornagain.text.conditions import label_text
from bornagain.text.decimals import figure_text
from bornagain.ui.controls import limit_input
from bornagain.ui.explain.case import Case
from bornagain.ui.text import escape, option_texts

_ANY = -1  # among the classes
_BAND_MARGIN = "How far inside its new band the prediction must lie."


def terms_editor(case: Case, label: int) -> dict[str, Any]:
    """The arguments of `find_changes` for a case of the class `label`."""
    forest, everything = case.forest, range(len(case.forest.domain))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        asked: dict[str, Any] = {"locked": _pick(case, "Lock features", everything)}
        if len(forest.classes) > 2:
            asked["to"] = _target(case, label)
        with st.popover("Limits and costs", key="change-terms"):
            ordered = np.flatnonzero(~forest.domain.unordered).tolist()
            asked["only_up"] = _pick(case, "Can only go up", ordered)
            asked["only_down"] = _pick(case, "Can only go down", ordered)
            asked["within"] = _bounds(case)
            asked["steps"] = _steps(case)
            asked["margin"] = _margin(case)
            asked["costs"] = _costs(case)
    return asked


def _pick(case: Case, title: str, features: Any, note: str | None = None) -> list[int]:
    return st.multiselect(
        title,
        features,
        format_func=option_texts(case.forest.feature_names).__getitem__,
        placeholder="None",
        help=note,
        key=f"{title}-{case.study.key}",
        persist_state="session",
    )


def _target(case: Case, label: int) -> Any:
    classes = case.forest.classes
    texts = option_texts(map(label_text, classes))
    target = st.selectbox(
        "Change it to",
        [_ANY, *(index for index in range(len(classes)) if index != label)],
        format_func=lambda index: "Any other" if index == _ANY else texts[index],
        key=f"target-{case.study.key}-{label}",
        width=130,
    )
    return None if target == _ANY else classes[target]


def _bounds(case: Case) -> dict[int, Any]:
    features, note = case.forest.domain.features, "A value outside its bounds has to move inside."
    limits = {
        index: limit_input(features[index], case.scales[index], f"bound-{index}-{case.study.key}")
        for index in _pick(case, "Keep within bounds", range(len(features)), note)
    }
    return {index: limit for index, limit in limits.items() if limit is not None}


def _steps(case: Case) -> dict[int, float]:
    features, steps = case.forest.domain.features, {}
    numbers = [index for index, feature in enumerate(features) if not feature.categories]
    note = "The feature moves only by whole steps from the case's value, such as six months."
    for index in _pick(case, "Move in steps", numbers, note):
        step = st.number_input(
            f"{escape(features[index].name)}: one step",
            0.0,
            1e15,
            None,
            format="%g",
            key=f"step-{index}-{case.study.key}",
            persist_state="session",
        )
        if step:
            steps[index] = step
    return steps


def _margin(case: Case) -> float:
    is_probability = not is_regressor(case.forest)
    banded = bool(case.forest.cutoff and case.forest.cutoff.bands)
    margin = st.number_input(
        "Pass the band's edge by" if banded else "Pass the cut-off by",
        0.0,
        0.99 if is_probability else 1e15,
        None,
        0.01 if is_probability else 1.0,
        format="%g",
        placeholder="Such as 0.05" if is_probability else "0",
        help=_BAND_MARGIN if banded else MARGIN,
        key=f"margin-{case.study.key}",
        persist_state="session",
    )
    return margin or 0.0


def _costs(case: Case) -> dict[int, float]:
    features, costs = case.forest.domain.features, {}
    for index in _pick(case, "Set the cost of", range(len(features)), COSTS):
        categorical = bool(features[index].categories)
        usual = 1.0 if categorical else 1 / case.scales[index].spread
        cost = st.number_input(
            f"{escape(features[index].name)}: {'another category' if categorical else 'one unit'}",
            0.0,
            1e15,
            None,
            format="%g",
            placeholder=figure_text(usual),
            key=f"cost-{index}-{case.study.key}",
            persist_state="session",
        )
        if cost is not None:
            costs[index] = cost
    return costs
