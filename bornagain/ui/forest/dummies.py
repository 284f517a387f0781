"""The control that declares 0/1 columns of an uploaded model to be one feature."""

import streamlit as st

from bornagain.model.forest import Forest
from bornagain.readers.dummies import likely_dummies, with_dummies
from bornagain.ui.workspace import Workspace


def dummies_setting(
    workspace: Workspace, key: str, forest: Forest
) -> tuple[Forest, tuple[str, ...]]:
    """The names that were chosen, and a forest with the features that rows are then read for."""
    if not forest.domain.named:
        return forest, ()
    if not (likely := workspace.memo("likely dummies", forest, lambda: likely_dummies(forest))):
        return forest, ()
    chosen = st.sidebar.multiselect(
        "Columns that are one feature",
        likely,
        format_func=lambda name: f"{name}_…",
        help="For 0/1 columns from pandas.get_dummies. The tree then speaks of categories, and no "
        "example has two at once. Rows may come in either form.",
        key=f"{key}:dummies",
        persist_state="session",
    )
    if not chosen:
        return forest, ()
    joined = workspace.memo(
        "dummies", (forest, chosen), lambda: with_dummies(forest, dict.fromkeys(chosen))
    )
    return joined, tuple(chosen)
