"""Rates by group as a picture, a section of a report, a page of its own or a notebook's output."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from bornagain.figures import labels
from bornagain.figures.palette import class_colours
from bornagain.figures.templates import templates
from bornagain.questions.groups import text as words
from bornagain.runtime.phrases import percent
from bornagain.text.conditions import label_text, one_line

if TYPE_CHECKING:
    from bornagain.questions.groups.result import GroupRates

_WIDTH, _ROW_HEIGHT, _TOP, _RIGHT_MARGIN = 560, 28, 30, 56
_MOST_BARS = 16
_LONGEST_NAME, _LONGEST_IN_TITLE = 28, 18


def groups_section(rates: GroupRates) -> Markup:
    """For a file that is passed on, so it names no group of very few rows."""
    return _section(rates.without_rows())


def groups_page(source: str, rates: GroupRates) -> str:
    """One file that needs nothing else. `source` says in words what the model is."""
    return _render("groups_page.html", source=source, by=rates.by, section=groups_section(rates))


def in_notebook(rates: GroupRates) -> str:
    # The classes keep MathJax from reading a name with dollar signs as a formula.
    return str(
        Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>').format(_section(rates))
    )


def rates_svg(rates: GroupRates) -> Markup:
    """A bar with its interval for each of the largest groups. Small groups are paler."""
    table = rates.table.reset_index(drop=True)
    names = [one_line(label_text(group)) for group in rates.groups]
    table["name"] = labels.shortened(names, _LONGEST_NAME)
    table.loc[table["small"], "name"] += " (small)"
    table["text"] = table["rate"].map(percent)
    shown = table.nlargest(_MOST_BARS, "rows").sort_index()
    left = round(labels.CHARACTER * 1.15 * shown["name"].str.len().max()) + 20
    step = next(each for each in (0.01, 0.02, 0.05, 0.1, 0.2) if shown["high"].max() <= 5 * each)
    n_steps = math.ceil(shown["high"].max() / step)
    decision, by = (
        labels.shortened([one_line(name)], _LONGEST_IN_TITLE)[0]
        for name in (label_text(rates.toward), rates.by)
    )
    note = f"{len(shown)} largest groups" if len(shown) < len(table) else "95% intervals"
    return _render(
        "rates.svg",
        title=f"Share decided “{decision}”, by {by} ({note})",
        bars=list(shown.itertuples()),
        ticks=[(at * step, percent(at * step)) for at in range(n_steps + 1)],
        unit=(_WIDTH - left - _RIGHT_MARGIN) / (n_steps * step),
        left=left,
        top=_TOP,
        width=_WIDTH,
        row_height=_ROW_HEIGHT,
        colour=class_colours(len(rates.classes))[rates.toward_index],
    )


def _section(rates: GroupRates) -> Markup:
    return _render("groups_section.html", rates=rates, words=words, picture=rates_svg(rates))


def _render(name: str, **values: Any) -> Markup:
    return Markup(templates(__name__).get_template(name).render(values))
