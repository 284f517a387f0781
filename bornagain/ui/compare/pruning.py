"""What pruning removes, and the test rows whose class that changes."""

import numpy as np
import pandas as pd
import streamlit as st

from bornagain.model.pruning import fates, unreached
from bornagain.model.rows import decode
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import Rows
from bornagain.runtime.phrases import counted
from bornagain.study.data import StudyData
from bornagain.text.conditions import class_word, label_text
from bornagain.ui.session.panels import Panel, Role
from bornagain.ui.session.progress import show_panel_state
from bornagain.ui.viewer import show_tree

_MOST_ROWS = 1000


def show_pruning(study: StudyData, panels: dict[Role, Panel], pruned_role: Role) -> None:
    source, panel = panels[pruned_role], panels["pruned"]
    pruned = show_panel_state(panel, key="pruning")
    if pruned is None or source.tree is None or study.train is None:
        return
    tree = source.tree
    if pruned.n_leaves == tree.n_leaves:
        st.markdown("Training rows reach every leaf, so pruning removes nothing.")
        return
    removed = unreached(tree, study.train.X)
    st.markdown(
        f"Pruning takes the {source.title.lower()} from **{tree.n_leaves:,} leaves to "
        f"{pruned.n_leaves:,}**, and changes the answer for no training row.\n"
        + _steps(tree, pruned, removed)
    )
    show_tree(study, tree, key="pruning-tree", height=520, removed=removed)
    test = study.test.inside(tree.region) if study.test else None
    if not test:
        st.info("With test rows, those whose answer pruning changes would be listed here.")
        return
    changed = changed_rows(test, tree, pruned)
    count = f"{len(changed):,}" if len(changed) else "none"
    st.markdown(
        f"Pruning changes the answer for **{count}** of the {counted(len(test), 'test row')}."
    )
    if len(changed):
        st.dataframe(changed.head(_MOST_ROWS))
    if len(changed) > _MOST_ROWS:
        st.caption(f"The first {_MOST_ROWS:,} are listed.")


def _steps(tree: Tree, pruned: Tree, removed: np.ndarray) -> str:
    """How the leaves become fewer, as a list."""
    at_leaves = fates(tree, removed)[tree.nodes.is_leaf]
    n_removed, n_merged = (int((at_leaves == fate).sum()) for fate in ("removed", "merged"))
    text = (
        f"- **Removed:** {counted(n_removed, 'leaf', 'leaves')} that no training row reaches. A "
        "question that is left with one answer is skipped."
    )
    if n_merged:
        joint = pruned.n_leaves - int((at_leaves == "").sum())
        text += (
            f"\n- **Merged:** {n_merged:,} leaves that rows do reach then stand beside one of "
            f"the same answer, and become {joint:,}."
        )
    return text


def changed_rows(rows: Rows, tree: Tree, pruned: Tree) -> pd.DataFrame:
    """The rows on which the two trees differ, by their number in the table."""
    rows = rows.differing(tree, pruned)
    names = np.array([*map(label_text, tree.classes), ""], object)  # -1 is an unknown class
    classes = {"Before pruning": tree.decide(rows.X), "After pruning": pruned.decide(rows.X)}
    if rows.y is not None:
        classes[f"True {class_word(tree.claim.cutoff)}"] = rows.y
    verdicts = pd.DataFrame({title: names[indices] for title, indices in classes.items()})
    features = decode(tree.domain, rows.X).rename(columns={c: f"{c} (feature)" for c in classes})
    frame = verdicts.join(features)
    return frame.set_index(pd.Index(rows.numbers, name="Row"))
