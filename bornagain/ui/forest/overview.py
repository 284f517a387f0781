"""The forest in figures, what it became, and what to try next."""

import streamlit as st

from bornagain.conversion.result import READABLE_LEAVES, Result
from bornagain.model.forest import Forest
from bornagain.runtime.phrases import counted, percent
from bornagain.study.study import Study
from bornagain.ui.panels import Panel, Role
from bornagain.ui.progress import in_app_terms, show_panel_state
from bornagain.ui.text import escape, magnitude
from bornagain.ui.trees import show_tree, size_text
from bornagain.ui.workspace import Workspace
from bornagain.wording import guarantee

_NEXT = {
    "compare": ("Compare the trees", "account_tree"),
    "slices": ("See the cells", "grid_view"),
    "explain": ("Explain a decision", "lightbulb"),
    "learn": ("Learn how it works", "school"),
}


def show_figures(workspace: Workspace, study: Study) -> None:
    forest = study.forest
    hyperplanes, cells, leaves = workspace.memo("size", study, lambda: _size(forest))
    first, second, third, fourth = st.columns(4)
    first.metric(
        f"Trees ({forest.vote} vote)" if forest.vote != "boosted" else "Trees (boosted)",
        f"{forest.n_trees:,}",
        help=f"They have {counted(leaves, 'leaf', 'leaves')} between them.",
    )
    label, accuracy, explanation = _accuracy(study)
    second.metric(label, accuracy, help=explanation)
    third.metric("Hyperplanes", f"{hyperplanes:,}", help="The different tests that the trees make.")
    fourth.metric(
        "Cells",
        magnitude(cells),
        help="The parts that the hyperplanes cut the space into. In each, the forest's decision "
        "is constant. The more there are, the harder it is to find the smallest tree.",
    )
    for note in study.notes:
        st.caption(escape(note))


def show_outcome(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> None:
    main = panels["main"]
    with st.container():
        if main.result is not None:
            _sentence(study, main.result)
            if main.job.state == "stopped":
                st.button("Search again", on_click=main.job.forget)
    picture, aside = st.columns([3, 1], gap="medium")
    with aside:
        panel = _chosen(main, panels["pruned"])
        st.markdown("**What to try next**")
        with st.container(gap="xxsmall"):
            for page, (label, icon) in _NEXT.items():
                st.page_link(f"pages/{page}.py", label=label, icon=f":material/{icon}:")
    with picture:
        tree = show_panel_state(panel, key="main", bounds_of=workspace.options.bounds_of)
        if tree is not None:
            show_tree(study, tree, key="overview-tree", height=385)
            label = guarantee.label(tree, with_scope=False)  # said just after
            st.caption(escape(f"{label}. {guarantee.meaning(tree)}"))


def _sentence(study: Study, result: Result) -> None:
    """What happened. Green is only for a tree that is proven identical."""
    tree, summary = result.tree, escape(in_app_terms(result.summary))
    if tree.region.narrowed:
        summary += " The region is set on the Compare page."
    elif result.optimal and tree.n_leaves <= READABLE_LEAVES:
        became = f"{counted(study.forest.n_trees, 'tree')} became one"
        summary = (
            f"**{became}, with identical decisions.** {size_text(tree)}, and proven to match "
            "the forest on every possible input."
        )
    if result.faithful:
        st.success(summary, icon=":material/verified:")
    else:
        st.warning(summary, icon=":material/info:")


def _chosen(main: Panel, pruned: Panel) -> Panel:
    """The tree to draw. One that is too large to read is first shown pruned."""
    if main.tree is None or pruned.tree is None:
        return main
    panels = (main, pruned)
    chosen = st.radio(
        "Tree to show",
        [panel.title for panel in panels],
        index=int(main.too_large),
        captions=[size_text(panel.tree) for panel in panels if panel.tree],
        label_visibility="collapsed",
        key=f"overview-{main.title}-{main.too_large}",
    )
    return main if chosen == main.title else pruned


def _size(forest: Forest) -> tuple[int, int, int]:
    leaves = sum(int(member.nodes.is_leaf.sum()) for member in forest.members)
    return sum(map(len, forest.hyperplanes())), forest.n_cells(), leaves


def _accuracy(study: Study) -> tuple[str, str, str]:
    """A label that says which rows were used, the value, and an explanation."""
    for label, rows, explanation in (
        ("Test accuracy", study.test, "that it was not trained on."),
        ("Training accuracy", study.train, "that it was trained on, which flatters it."),
    ):
        if rows is not None and rows.accuracy is not None:
            on = f"The forest's share of right answers on {counted(len(rows), 'row')}"
            return label, percent(rows.accuracy, 1), f"{on} {explanation}"
    return "Accuracy", "needs data", "Add rows with their true classes to measure it."
