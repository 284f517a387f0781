"""The figures beside the tree on the Forest page, and the notes on the rows behind them."""

import pandas as pd
import streamlit as st

from bornagain.model.matching import Matching
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import NO_VALUE, Comparison, accuracy_title
from bornagain.runtime.phrases import counted, percent
from bornagain.study.data import StudyData
from bornagain.text.columns import matching_text
from bornagain.text.cutoffs import same_class_text
from bornagain.text.shares import share_text
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape


def show_size(comparison: Comparison) -> None:
    forest = comparison.forest
    st.markdown(
        f"**{counted(forest.n_trees, 'tree')}, {counted(len(forest.domain), 'feature')}**",
        help=f"The model's trees have {counted(comparison.n_leaves, 'leaf', 'leaves')} in all.",
        width="content",
    )


def warn_of_positions(study: StudyData) -> None:
    for kind, matching in study.matchings.items():
        if matching.by == "position":
            st.warning(escape(f"{kind.capitalize()} rows: {matching_text(matching)}"))


def warn_of_one_class(workspace: Workspace, study: StudyData) -> None:
    """A cut-off beyond every row's probability leaves nothing to explain."""
    rows = study.train or study.test
    known = (None,) if rows is None else (rows.X, f"{rows.kind} rows")
    if text := workspace.memo("one class", study, lambda: same_class_text(study.forest, *known)):
        st.warning(escape(text), icon=":material/warning:")


def show_notes(study: StudyData, *, of_tables: bool) -> None:
    """`of_tables` is false where the page has already said how the files were read."""
    for note in (*(study.table_notes if of_tables else ()), *study.notes):
        st.caption(escape(note))
    if study.matchings:
        columns = st.columns(len(study.matchings))
        for column, (kind, matching) in zip(columns, study.matchings.items(), strict=True):
            with column.expander(f"{kind.capitalize()} rows: columns matched by {matching.by}"):
                st.dataframe(_pairs(matching), hide_index=True)


def show_accuracy(comparison: Comparison, title: str) -> None:
    """That of the tree that is drawn, which has this `title`, over the forest's."""
    theirs, scored = comparison.scores.accuracy, comparison.trees.get(title)
    if theirs is None:
        where = " in the region" if comparison.region.narrowed else ""
        st.metric("Accuracy", "needs data", help=f"It needs rows{where} with their true values.")
        return
    ours = None if scored is None else scored.scores.accuracy
    about = f"The forest has {share_text(theirs, 'accuracy')}."
    if ours is not None:
        about = f"The {title.lower()} has {share_text(ours, 'accuracy')}. {about}"
    if comparison.kind is RowKind.TRAINING:
        about += " It was trained on those, which flatters it."
    st.metric(
        accuracy_title(comparison.kind),
        NO_VALUE if ours is None else percent(ours.value, 1),
        f"forest: {percent(theirs.value, 1)}",
        help=about,
        delta_color="off",
        delta_arrow="off",
    )


def _pairs(matching: Matching) -> pd.DataFrame:
    return pd.DataFrame({"Model's feature": matching.features, "Column": matching.columns})
