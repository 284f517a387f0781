"""The controls that pick a case from the data, or type its values."""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import partial

import numpy as np
import streamlit as st

from bornagain.questions.scales import typical_case
from bornagain.text.conditions import class_word, label_text
from bornagain.ui.controls import bound, bound_select
from bornagain.ui.explain.case import Case, DataRow
from bornagain.ui.text import escape, option_texts

_LISTED_ROWS = 1000
_LISTED_FEATURES = 30
_LARGEST_VALUE = 1e300


def row_picker(case: Case, page: str) -> None:
    if case.data is None:
        st.caption("There is no data to pick a row from, so the first values are made up.")
        return
    key = f"{page}-row-{case.study.key}"
    numbers = np.concatenate([rows.numbers for rows in (case.study.train, case.study.test) if rows])
    first, picker = int(numbers.min()), st.container()
    if len(numbers) > _LISTED_ROWS:
        with st.expander("Rows that are not listed", type="compact"):
            label = f"List {_LISTED_ROWS:,} rows, starting at row"
            first = st.number_input(
                label, first, int(numbers.max()), step=_LISTED_ROWS, key=f"{key}-from"
            )
    origins = _origins(case, numbers, first)
    if case.origin is not None and case.origin not in origins:
        origins.insert(0, case.origin)
    with picker:
        bound_select(
            key,
            "Take the values from a row",
            {origin: _row_text(case, origin) for origin in origins},
            case.origin,
            case.take,
            placeholder="Your own values",
        )


def value_inputs(case: Case, features: Sequence[int], page: str) -> None:
    """An input per feature. Of very many, the most used, and any others that are asked for."""
    wanted = set(features)
    ranked = [index for index in case.ranking if index in wanted]
    shown = list(features)
    if len(ranked) > _LISTED_FEATURES:
        asked = st.multiselect(
            f"The {_LISTED_FEATURES} most used features are below. Add others",
            sorted(ranked[_LISTED_FEATURES:]),
            format_func=option_texts(case.forest.feature_names).__getitem__,
            key=f"{page}-more-{case.study.key}",
        )
        shown = [*asked, *ranked[:_LISTED_FEATURES]]
    for index in shown:
        is_category = case.forest.domain.features[index].categories
        key = f"{page}-value-{index}-{case.study.key}"
        (_category_input if is_category else _number_input)(case, index, key)


def missing_picker(case: Case, page: str) -> None:
    """Which features have no value, of those for which the model has a rule."""
    possible = np.flatnonzero(case.forest.routes_missing).tolist()
    missing = np.flatnonzero(np.isnan(case.row)).tolist()

    def store(chosen: list[int]) -> None:
        row = np.where(np.isnan(case.row), typical_case(case.scales), case.row)
        row[chosen] = np.nan
        case.move_to(row)

    if possible:
        st.multiselect(
            "Missing values",
            possible,
            missing,
            option_texts(case.forest.feature_names).__getitem__,
            placeholder="None",
            **bound(f"{page}-missing-{case.study.key}", missing, store),
        )


def _origins(case: Case, numbers: np.ndarray, first: int) -> list[DataRow]:
    n_train = len(case.study.train or ())
    later = np.flatnonzero(numbers >= first)
    listed = later[np.argsort(numbers[later], kind="stable")[:_LISTED_ROWS]].tolist()
    return [DataRow(int(numbers[i]), i >= n_train, i - n_train * (i >= n_train)) for i in listed]


def _row_text(case: Case, origin: DataRow) -> str:
    labels, text = case.rows_of(origin).y, f"Row {origin.number}"
    if labels is not None and labels[origin.position] >= 0:
        label = case.forest.classes[labels[origin.position]]
        text += f", true {class_word(case.forest.cutoff)} {label_text(label)}"
    return text + " (test)" * origin.is_test


def _category_input(case: Case, index: int, key: str) -> None:
    feature, value = case.forest.domain.features[index], case.row[index]
    bound_select(
        key,
        escape(feature.name),
        dict(enumerate(option_texts(map(label_text, feature.shown)))),
        None if math.isnan(value) else int(value),
        partial(case.set, index),
        placeholder="missing",
    )


def _number_input(case: Case, index: int, key: str) -> None:
    value = None if math.isnan(case.row[index]) else float(case.row[index])
    scale = case.scales[index]

    def store(entered: float | None) -> None:
        if entered is not None and abs(entered) < _LARGEST_VALUE:
            # The + and - buttons leave noise in the last digits.
            case.set(index, float(f"{entered:.15g}"))

    st.number_input(
        escape(case.forest.feature_names[index]),
        value=value,
        step=scale.step,
        format=f"%.{max(scale.digits, _decimals(value or 0.0))}f",
        placeholder="missing",
        **bound(key, value, store),
    )


def _decimals(value: float) -> int:
    return min(20, -int(Decimal(repr(value)).normalize().as_tuple().exponent))
