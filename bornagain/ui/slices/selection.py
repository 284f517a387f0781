"""What is known about the cell that was clicked, or the region that was dragged."""

import streamlit as st

from bornagain.model.tree import Tree
from bornagain.questions.slices.cells import CellBlock, tree_votes
from bornagain.runtime.phrases import counted
from bornagain.text.conditions import Wording
from bornagain.ui.explain.path import leaf_of
from bornagain.ui.explain.votes import class_text, show_votes
from bornagain.ui.slices.view import View
from bornagain.ui.text import escape


def show_cell(view: View, trees: dict[str, tuple[str, Tree]]) -> None:
    case, forest = view.case, view.case.forest
    cast = tree_votes(forest, case.row)
    st.markdown(f"##### The forest says {class_text(forest, cast.label)}", anchors=False)
    cell = _rule(CellBlock.round_case(view.whole_plane), case.wording(), "  \n")
    st.markdown(f"This cell:  \n{cell}")
    show_votes(forest, case.row, cast)
    lines = []
    for title, tree in trees.values():
        leaf = leaf_of(tree, case)
        says = "outside its region" if leaf is None else class_text(forest, tree.labels[leaf])
        differs = leaf is not None and tree.labels[leaf] != cast.label
        lines.append(f"{title}: {says}" + (" :red-badge[differs]" if differs else ""))
    if lines:
        st.markdown("  \n".join(lines))
    if st.button("Explain this case", icon=":material/lightbulb:", type="primary"):
        st.switch_page("pages/explain.py")
    st.caption("**Click** another cell, or **drag** over a region.")


def show_region(view: View, selected: CellBlock) -> None:
    case, forest = view.case, view.case.forest
    wording = case.wording()
    st.markdown(f"##### This region: {counted(selected.n_cells, 'cell')}", anchors=False)
    classes = case.memo("region", (view.key, selected.region), lambda: selected.classes(forest))
    if classes is None:
        st.markdown("It has too many cells to check one by one. Its tree, below, settles it.")
    else:
        named = ", ".join(class_text(forest, label) for label in classes)
        verdict = "**Homogeneous**: all of it is" if len(classes) == 1 else "**Not homogeneous**:"
        st.markdown(f"{verdict} {named}")
    st.markdown(
        _rule(selected, wording, "  \n"),
        help="What you dragged over, widened to whole cells. Its corner cells are dashed.",
    )
    names = ("Left", "Right") if selected.plane.is_strip else ("Lower left", "Upper right")
    for name, cell in zip(names, selected.corner_cells(), strict=True):
        label = forest.decide(cell.row[None])[0]
        rule = _rule(cell, wording, "]  \n:small[")
        st.markdown(f"{name} corner: {class_text(forest, label)}  \n:small[{rule}]")
    with st.container(horizontal=True):
        st.button(
            "Zoom in",
            icon=":material/zoom_in:",
            on_click=view.zoom_in,
            disabled=not view.can_zoom_in,
        )
        st.button("Clear", key="clear-region", on_click=view.clear)


def _rule(block: CellBlock, wording: Wording, separator: str) -> str:
    return separator.join(map(escape, wording.conditions(block.region))) or "All of the slice"
