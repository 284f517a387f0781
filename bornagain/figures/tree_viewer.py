"""The interactive viewer as a piece of any HTML page."""

import msgspec
from markupsafe import Markup

from bornagain.figures.templates import asset, templates, viewer_script
from bornagain.figures.tree import Drawing


def viewer_html(drawing: Drawing, element: str, fallback: Markup, height: int = 480) -> Markup:
    """A self-contained viewer with the id `element`. `fallback` shows where scripts do not run."""
    page = templates().get_template("embed.html")
    return Markup(
        page.render(
            element=element,
            fallback=fallback,
            script=Markup(viewer_script()),
            style=asset("viewer.css"),
            options={"drawing": msgspec.to_builtins(drawing), "height": height},
        )
    )
