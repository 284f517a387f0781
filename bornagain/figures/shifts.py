"""The tree that describes where two models differ, as a drawing."""

from bornagain.figures.tree import Drawing, draw
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import percent


def draw_shifts(tree: Tree) -> Drawing:
    """A leaf is titled with its share of changed rows, which is seldom most of them."""
    drawing = draw(tree)
    assert tree.counts is not None
    for card in drawing.cards:
        if card.leaves == 1:
            same, changed = tree.counts[card.node].tolist()
            card.title = f"{percent(changed / max(1, same + changed), 1)} change"
    return drawing
