"""A tree as Jupyter shows it."""

import secrets

from markupsafe import Markup

from bornagain.figures.tree import draw
from bornagain.figures.tree_svg import tree_svg
from bornagain.figures.tree_viewer import viewer_html
from bornagain.model.tree import Tree
from bornagain.text.direction import in_reading_order
from bornagain.text.guarantee import guarantee_lines

_STILL_LEAVES = 12


def mime_bundle(tree: Tree) -> dict[str, str]:
    """The viewer, and the top of the tree as a picture for where scripts do not run."""
    lines = list(map(in_reading_order, guarantee_lines(tree)))
    top = draw(tree, most_leaves=_STILL_LEAVES)
    element = f"bornagain-{secrets.token_hex(8)}"  # one tree may be shown many times
    viewer = viewer_html(draw(tree), element, tree_svg(top))
    # The classes keep MathJax from reading a name with dollar signs as a formula.
    page = Markup('<div class="tex2jax_ignore mathjax_ignore"><p><b>{}</b> {}</p>{}</div>')
    return {
        "text/plain": repr(tree),
        "text/html": str(page.format(lines[0], lines[1] if lines[1:] else "", viewer)),
        "image/svg+xml": str(tree_svg(top, lines)),
    }
