"""The report's tree on paper: a picture if it fits at a size to read, and otherwise an outline."""

from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.figures.tree import draw
from bornagain.figures.tree_svg import picture_width, tree_svg
from bornagain.model.tree import Tree
from bornagain.wording.conditions import Wording

_MOST_LEAVES = 128  # about five pages
_PAGE_WIDTH = 672  # pixels, on A4 within its margins
_PAGE_LEVELS = 9


def printed_tree(tree: Tree, wording: Wording) -> Markup:
    drawing = draw(tree, wording, most_leaves=_MOST_LEAVES)
    if tree.depth < _PAGE_LEVELS and picture_width(drawing) <= _PAGE_WIDTH:
        return tree_svg(drawing)
    outline = templates("bornagain.exports", "templates").get_template("outline.html")
    return Markup(outline.render(drawing=drawing, tree=tree, children=drawing.children()))
