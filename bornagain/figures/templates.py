"""The templates and other assets that ship inside the package."""

from functools import cache
from importlib import resources

import jinja2
from jinja2.nodes import EvalContext
from markupsafe import Markup

from bornagain.text.direction import in_reading_order, plain


@cache
def asset(name: str) -> str:
    return (resources.files("bornagain.figures") / "assets" / name).read_text(encoding="utf-8")


def viewer_script() -> str:
    """The tree viewer as one JavaScript module, since a page that embeds it can import no file."""
    return "\n".join(asset(f"viewer/{part}.js") for part in ("layouts", "elements", "viewer"))


@jinja2.pass_eval_context
def _displayed(context: EvalContext, value: object) -> object:
    """Pages and pictures get names isolated, and programs get them as they are."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return in_reading_order(value) if context.autoescape else plain(value)


@cache
def templates(*modules: str) -> jinja2.Environment:
    """The shared templates and those beside `modules`. HTML and SVG escape all but `Markup`."""
    own = [jinja2.PackageLoader(module) for module in modules]
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([*own, jinja2.PackageLoader("bornagain.figures", "assets")]),
        autoescape=jinja2.select_autoescape(("html", "svg")),
        finalize=_displayed,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
