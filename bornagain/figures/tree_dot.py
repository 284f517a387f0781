"""A tree in Graphviz's DOT language."""

from collections.abc import Iterable, Sequence

import graphviz
import numpy as np

from bornagain.figures.palette import NEUTRAL
from bornagain.figures.tree import Card, draw
from bornagain.model.tree import Tree
from bornagain.text.conditions import Wording

_INK = "#1F2328"
_PALE_INK = "#E6E8EB"


def tree_dot(
    tree: Tree,
    wording: Wording | None = None,
    *,
    highlight: int | None = None,
    removed: np.ndarray | None = None,
    dark: bool = False,
    heading: Sequence[str] = (),
) -> str:
    """DOT source on a clear background, for a `dark` page or a light one."""
    drawing = draw(tree, wording, highlight=highlight, removed=removed)
    lit = set() if highlight is None else set(tree.nodes.path(highlight))
    ink, all_rows = _PALE_INK if dark else _INK, drawing.cards[0].rows
    graph = graphviz.Digraph("tree")
    graph.attr(bgcolor="transparent", ordering="out", nodesep="0.2", ranksep="0.3", labelloc="t")
    graph.attr(fontname="Helvetica", fontsize="12", fontcolor=ink)
    graph.attr(label=_label(dict.fromkeys([*heading, *drawing.remarks()])))
    graph.attr("node", shape="box", fontname="Helvetica", fontcolor=_INK, margin="0.12,0.06")
    graph.attr("edge", arrowhead="none", fontname="Helvetica", fontsize="12", fontcolor=ink)
    children = drawing.children()
    for card, below in zip(drawing.cards, children, strict=True):
        outline = {"color": ink, "penwidth": "3"} if card.node in lit else {}
        graph.node(str(card.node), _label(card.lines(bool(below))), **(_look(card) | outline))
        for answer, position in zip(("yes", "no"), below, strict=False):
            child = drawing.cards[position]
            width = 1 + 7 * (child.rows or 0) / all_rows if all_rows else 1.5
            colour = ink if child.node in lit else child.colour
            graph.edge(
                str(card.node), str(child.node), f" {answer}", color=colour, penwidth=f"{width:.1f}"
            )
    return str(graph.source)


def _look(card: Card) -> dict[str, str]:
    is_leaf = card.leaves == 1
    return {
        "style": "filled,rounded" + ",dashed" * card.removed,
        "color": card.colour if is_leaf else NEUTRAL,
        "fillcolor": card.fill if is_leaf and not card.removed else "#F6F7F8",
    }


def _label(lines: Iterable[str]) -> str:
    # Graphviz reads entities, backslash codes and <...> in a label, and none may come from a name.
    literal = (graphviz.escape(line.replace("&", "&amp;")) for line in lines)
    return graphviz.nohtml(r"\n".join(literal))
