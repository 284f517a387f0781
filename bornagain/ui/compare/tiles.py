"""The forest beside its three trees, all on one screen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape as escape_html

import streamlit as st

from bornagain.figures.labels import shortened
from bornagain.figures.palette import class_colours
from bornagain.figures.tree import draw
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import Scores, size_text
from bornagain.runtime.phrases import counted
from bornagain.study.data import StudyData
from bornagain.text.conditions import label_text
from bornagain.text.guarantee import label
from bornagain.text.shares import share_text
from bornagain.ui.compare.members import AT_A_GLANCE, show_members, vote_text
from bornagain.ui.compare.sketches import show_sketches
from bornagain.ui.session.panels import Panel, Role
from bornagain.ui.session.progress import show_panel_state
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape

_MOST_ENDS = 160
_MOST_CLASSES = 12
_LONGEST_NAME = 40
_PICTURE = "var(--picture-height)"  # set in page.css


def show_tiles(
    workspace: Workspace,
    study: StudyData,
    panels: dict[Role, Panel],
    enlarge: Callable[[str], None],
) -> None:
    """`enlarge` is called with "forest" or a role."""
    comparison, drawn = workspace.comparison(panels), list(panels)[:3]
    with st.container(key="tiles", gap="xsmall"):
        columns = [column for _ in range(2) for column in st.columns(2, gap="xsmall")]
        tiles = (
            column.container(key=f"tile-{name}", border=True, gap=None, height="stretch")
            for name, column in zip(("forest", *drawn), columns, strict=True)
        )
        with next(tiles):
            n_trees, larger = study.forest.n_trees, partial(enlarge, "forest")
            some = f"; {AT_A_GLANCE} trees are drawn" if n_trees > AT_A_GLANCE else ""
            _heading("Forest", counted(comparison.n_leaves, "leaf", "leaves") + some, larger)
            _facts(f"The {vote_text(study)}", comparison.scores)
            show_members(workspace, study, key="sketch-forest", height=_PICTURE, then=larger)
        for tile, panel in zip(tiles, map(panels.__getitem__, drawn), strict=True):
            with tile:
                scored = comparison.trees.get(panel.title)
                scores = Scores() if scored is None else scored.scores
                _tile(workspace, study, panel, scores, partial(enlarge, panel.role))
        _legend(study)


def _tile(
    workspace: Workspace,
    study: StudyData,
    panel: Panel,
    scores: Scores,
    enlarge: Callable[[], None],
) -> None:
    tree, role = panel.tree, panel.role
    note = " :blue-badge[So far]" if panel.interim else ""
    note += " :orange-badge[Cut short]" if panel.stopped and not panel.approximate else ""
    if tree is None:
        st.subheader(panel.title, anchor=False)
    else:
        size = counted(tree.n_leaves, "leaf", "leaves") if role == "region" else size_text(tree)
        _heading(panel.title, size + note, enlarge)
        _facts(label(tree, with_scope=False), scores, *[freedom_text(tree)] * (role == "region"))
        # A region may hold no row but the case, which would leave nearly every leaf hollow.
        drawn = replace(tree, counts=None, counting=None) if role == "region" else tree
        sketch = partial(draw, drawn, study.wording, most_leaves=_MOST_ENDS)
        drawing = workspace.memo(f"sketch {role}", (study, tree), sketch)
        name = f"Enlarge the {panel.title.lower()}"
        show_sketches(
            {name: drawing}, key=f"sketch-{role}", height=_PICTURE, on_pick=lambda _: enlarge()
        )
    if tree is None or role != "pruned":
        show_panel_state(panel, key=role, bounds_of=workspace.options.bounds_of)


def freedom_text(tree: Tree) -> str:
    """How wide the tree's region is."""
    spans = tree.region.spans
    n_free = sum(
        span.low < span.high if span.codes is None else len(span.codes) > 1 for span in spans
    )
    return f"{n_free} of {counted(len(spans), 'feature')} can vary"


def _heading(title: str, size: str, enlarge: Callable[[], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.subheader(title, anchor=False, width="content")
        st.caption(size, width="stretch")
        st.button(
            "Enlarge",
            key=f"enlarge-{title}",
            icon=":material/open_in_full:",
            type="tertiary",
            on_click=enlarge,
        )


def _facts(guarantee: str, scores: Scores, *more: str) -> None:
    """One line: the agreement if it falls short, and otherwise the accuracy."""
    facts = [f"**{escape(guarantee)}**", *more]
    if scores.agreement is not None and scores.agreement.value < 1:
        facts.append(share_text(scores.agreement, "agreement"))
    elif scores.accuracy is not None:
        facts.append(share_text(scores.accuracy, "accuracy"))
    st.caption(" \N{MIDDLE DOT} ".join(facts))


def _legend(study: StudyData) -> None:
    classes = study.forest.classes
    names = shortened([label_text(name) for name in classes[:_MOST_CLASSES]], _LONGEST_NAME)
    entries = [
        f'<span><i style="background: {colour}"></i>{escape_html(name)}</span>'
        for name, colour in zip(names, class_colours(len(classes)), strict=False)
    ]
    hint = "A dot is a leaf, \N{WHITE UP-POINTING TRIANGLE} several. Left is yes."
    if study.train is not None:
        hint += " Widths are training rows; hollow leaves have none."
    if tuple(study.forest.scored) != tuple(classes):
        hint += " The colours of the forest's own trees are not these."
    st.html(f'<div class="tile-legend">{"".join(entries)}<span>{hint}</span></div>')
