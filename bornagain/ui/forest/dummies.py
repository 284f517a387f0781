"""The control that declares 0/1 columns of an uploaded model to be one feature."""

import streamlit as st

from bornagain.model.forest import Forest
from bornagain.readers.dummies import likely_dummies


def dummies_setting(key: str, forest: Forest) -> tuple[str, ...]:
    if not (forest.domain.named and (likely := likely_dummies(forest))):
        return ()
    chosen = st.sidebar.multiselect(
        "Columns that are one feature",
        likely,
        format_func=lambda name: f"{name}_…",
        help="For 0/1 columns from pandas.get_dummies. The tree then speaks of categories, and no "
        "example has two at once. Rows may come in either form.",
        key=f"{key}:dummies",
        persist_state="session",
    )
    return tuple(chosen)
