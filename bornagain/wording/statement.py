"""The lines with which every export opens."""

from bornagain.model.tree import Tree
from bornagain.wording.conditions import Wording, one_line, region_text
from bornagain.wording.guarantee import meaning


def guarantee_lines(tree: Tree) -> list[str]:
    """A tree's guarantee, what it means and where it holds."""
    return [*map(one_line, [f"Guarantee: {tree.guarantee}.", meaning(tree), *region_notes(tree)])]


def region_notes(tree: Tree, wording: Wording | None = None) -> list[str]:
    where = region_text(tree.region, wording)
    return [f"This tree decides only where {where}."] if where else []
