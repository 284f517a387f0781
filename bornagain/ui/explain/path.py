"""A case's path through a tree, in words and in the viewer."""

import numpy as np
import streamlit as st

from bornagain.model.region import Region, Span
from bornagain.model.tree import Grade, Tree
from bornagain.study.contents import Role
from bornagain.text.conditions import Wording
from bornagain.text.decimals import number_text
from bornagain.text.leaves import GRADE_MEANINGS, figure_meaning, figures, grade_names, shows_grades
from bornagain.text.shares import rows_text
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.votes import class_text
from bornagain.ui.session.panels import Panel
from bornagain.ui.text import escape
from bornagain.ui.viewer import height_for, tree_viewer

_LINES_IN_SIGHT = 8
_LONGEST_NUMBER = 12  # characters
_LEAF_TITLES: dict[str, str] = {
    Grade.PROVEN: "This leaf is proven",
    Grade.CLEAR: "This leaf is clear",
    Grade.CLOSE_CALL: "This leaf is a close call",
}


def leaf_of(tree: Tree, case: Case) -> int | None:
    """The case's leaf, unless it lies outside what the tree was made for."""
    # Not `region.contains`: the tree's domain may lack the case's missing values.
    inside = all(span.contains(case.row[[i]])[0] for i, span in enumerate(tree.region.spans))
    return int(tree.apply(case.row[None])[0]) if inside else None


def show_conditions(
    row: np.ndarray, region: Region, wording: Wording, features: list[int] | None = None
) -> None:
    """A region's conditions on some features, each beside the encoded row's own value."""
    lines = []
    for index in region.narrowed if features is None else features:
        condition = wording.condition(index, region.spans[index])
        value = wording.value(index, row[index])
        plain = condition == f"{wording.names[index]} is {value}"
        value = _brief_value(value, row[index], region.spans[index])
        lines.append(
            f"- {escape(condition)}" + ("" if plain else f" :gray[(here {escape(value)})]")
        )
    shown = len(lines) if len(lines) <= _LINES_IN_SIGHT else _LINES_IN_SIGHT - 2
    st.markdown("\n".join(lines[:shown]))
    if lines[shown:]:
        with st.expander(f"and {len(lines) - shown} more conditions"):
            st.markdown("\n".join(lines[shown:]))


def _brief_value(text: str, value: float, span: Span) -> str:
    """A number with very many digits is rounded, unless it would then fail its condition."""
    if span.codes is not None or len(text) <= _LONGEST_NUMBER:
        return text
    rounded = float(f"{value:.6g}")
    if rounded == value or not span.low < rounded < span.high:
        return text
    return f"about {number_text(rounded)}"


def tree_picker(panels: dict[Role, Panel]) -> Panel:
    """The chosen tree. At first it is the small one, if the identical one is too large."""
    roles = list(panels)
    role = st.selectbox(
        "Tree",
        roles,
        roles.index("small") if "small" in panels else 0,
        format_func=lambda role: panels[role].title,
        # The browser keeps an option's old text unless the widget is new.
        key=f"explain-tree-{'-'.join(roles)}-{panels['main'].title}",
        label_visibility="collapsed",
        width=200,
    )
    return panels[role]


def show_path(case: Case, title: str, tree: Tree, label: int, wording: Wording) -> None:
    """`label` is the forest's class for the case."""
    leaf = leaf_of(tree, case)
    if leaf is None:
        st.info(f"The {title.lower()} has no path for this case: {_why_outside(case, tree)}.")
        return
    tested = list(dict.fromkeys(tree.nodes.feature[tree.nodes.path(leaf)[:-1]].tolist()))
    says = f"The {title.lower()} says {class_text(case.forest, tree.labels[leaf])}"
    st.markdown(f"{says} {'because:' if tested else 'for every case.'}")
    wording = wording.exact_at(tree.region).for_nodes(tree.nodes)  # as the viewer has it
    show_conditions(case.row, tree.nodes.region_of(leaf, tree.region), wording, tested)
    if tree.labels[leaf] != label:
        st.warning(
            "This tree differs from the forest here, so its path is not the forest's reason."
        )
    with st.popover(_leaf_title(tree, leaf), type="tertiary", icon=":material/info:"):
        notes = [_rows_in_leaf_text(case, tree, leaf), *map(escape, _leaf_notes(tree, leaf))]
        st.markdown(" ".join([*notes, f"Guarantee: {escape(tree.guarantee)}."]))


def _leaf_title(tree: Tree, leaf: int) -> str:
    grade = grade_names(tree)[leaf] if shows_grades(tree) else ""
    return _LEAF_TITLES.get(grade, "About this leaf")


def _leaf_notes(tree: Tree, leaf: int) -> list[str]:
    notes = []
    if figure := figures(tree, [leaf]).get(leaf):
        notes.append(f"{figure} is {figure_meaning(tree)}.")
    if shows_grades(tree):
        grade = grade_names(tree)[leaf]
        notes.append(f"{grade.capitalize()}: {GRADE_MEANINGS[grade]}.")
    return notes


def show_lit_tree(case: Case, tree: Tree, wording: Wording, key: str) -> None:
    """The viewer with the case's path lit. A click on a leaf moves the case there."""
    height = height_for(tree, 160 if tree.n_leaves == 1 else 400, 640)
    leaf = tree_viewer(tree, key=key, wording=wording, highlight=leaf_of(tree, case), height=height)
    if leaf is not None:
        region = tree.nodes.region_of(leaf, tree.region)
        if not region.empty:
            case.move_to(case.moves.into(region))
            st.rerun()


def _rows_in_leaf_text(case: Case, tree: Tree, leaf: int) -> str:
    if tree.counts is None or tree.counting is None:
        return "Counting the rows that share this leaf needs training data."
    counts = tree.counts[leaf]
    total, n_rows = int(counts.sum()), int(tree.counts[0].sum())
    if not total:
        return "No training row shares this leaf."
    text = f"This leaf holds {total:,} of {rows_text(n_rows, tree.counting.rows)}"
    if not tree.counting.true_labels:
        return f"{text}."
    present = [index for index in (-counts).argsort(kind="stable") if counts[index]]
    mix = ", ".join(f"{counts[i]:,} of {class_text(case.forest, i)}" for i in present)
    return f"{text}: {mix}."


def _why_outside(case: Case, tree: Tree) -> str:
    spans, wording = tree.region.spans, case.wording()
    index = next(i for i, span in enumerate(spans) if not span.contains(case.row[i : i + 1])[0])
    value = f"{wording.names[index]} is {wording.value(index, case.row[index])}"
    return f"it was not made for cases where {escape(value)}"
