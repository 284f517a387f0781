"""A comparison of two versions as HTML, for a report or a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.figures.tree_svg import tree_svg
from bornagain.questions.versions import text
from bornagain.questions.versions.shifts import draw_shifts

if TYPE_CHECKING:
    from bornagain.questions.versions.result import ModelVerdict


def versions_section(verdict: ModelVerdict, rows: bool) -> Markup:
    """Unless `rows`, its example holds nothing of the data."""
    verdict = verdict if rows else verdict.without_rows()
    tree = verdict.shifts.tree if verdict.shifts else None
    picture = None if tree is None else tree_svg(draw_shifts(tree))
    section = templates(__name__).get_template("versions_section.html")
    return Markup(section.render(verdict=verdict, picture=picture, versions=text))
