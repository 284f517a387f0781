"""A refutation as a picture: the forest's lead along one feature, through the two rows."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from bornagain.figures.palette import class_colours
from bornagain.figures.templates import templates
from bornagain.questions.audit.findings import Finding, Witness
from bornagain.wording.conditions import Wording, label_text, one_line

_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 588, 62, 172
_MOST_BARS = 120
_CHARACTER = 6.6  # wide, at most, in the labels' font
_LONGEST = 18


class _Bar(NamedTuple):
    x: float
    top: float
    height: float
    colour: str


def line_svg(finding: Finding) -> Markup:
    """One bar for each stretch of values with one lead, in the colour of the class given there."""
    witness, domain, index = finding.witness, finding.region.domain, finding.index
    assert witness is not None
    shown = _shown(witness, bool(domain.features[index].categories))
    leads, colours = witness.leads[shown], class_colours(len(finding.classes))
    low, high = min(0.0, float(leads.min())), max(0.0, float(leads.max()))
    unit, width = (_BOTTOM - _TOP) / (high - low or 1.0), (_RIGHT - _LEFT) / len(shown)
    zero = _TOP + high * unit
    bars = [
        _Bar(_LEFT + at * width, zero - max(lead, 0) * unit, abs(lead) * unit, colours[label])
        for at, (lead, label) in enumerate(zip(leads, witness.classes[shown], strict=True))
    ]
    texts = [_short(Wording(domain).value(index, value)) for value in witness.values[shown]]
    marked = shown.searchsorted(witness.places).tolist()
    classes = [_short(label_text(label)) for label in finding.classes]
    in_order = domain.features[index].categories or len(shown) < 3
    picture = templates().get_template("line.svg")
    return Markup(
        picture.render(
            bars=bars,
            width=width,
            zero=zero,
            marks=[(bars[at].x + width / 2, texts[at]) for at in marked],
            ticks=[(bars[at].x + width / 2, texts[at]) for at in _spaced(texts, width)],
            scale=[(zero - lead * unit, f"{lead:.2g}") for lead in _ends(low, high, unit)],
            legend=_legend([(classes[k], colours[k]) for k in np.unique(witness.classes[shown])]),
            across=one_line(finding.feature)[:60] + ("" if in_order else " (not to scale)"),
            up=f"lead of class {classes[witness.lead_of]}",
        )
    )


def _shown(witness: Witness, every_level: bool) -> np.ndarray:
    """The levels at which something changes, thinned if they are many, and the two rows' own."""
    changes = (np.diff(witness.leads) != 0) | (np.diff(witness.classes) != 0) | every_level
    changes |= np.isnan(witness.values[1:])
    levels = np.flatnonzero(np.append(True, changes))
    return np.union1d(levels[:: len(levels) // _MOST_BARS + 1], witness.places)


def _spaced(texts: list[str], width: float) -> range:
    room = _CHARACTER * max(map(len, texts)) + 10
    return range(0, len(texts), int(room // width) + 1)


def _ends(low: float, high: float, unit: float) -> list[float]:
    return [0.0, *(lead for lead in (low, high) if abs(lead) * unit > 12)]


def _legend(entries: list[tuple[str, str]]) -> list[tuple[float, str, str]]:
    lefts = _LEFT + np.cumsum([0, *(_CHARACTER * len(name) + 30 for name, _ in entries[:-1])])
    return [(left, *entry) for left, entry in zip(lefts.tolist(), entries, strict=True)]


def _short(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
