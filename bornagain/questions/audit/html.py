"""An audit as HTML: a page of its own, a section of a tree's report, or a notebook's output."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from markupsafe import Markup

from bornagain.exports.record import record_section
from bornagain.figures import labels
from bornagain.figures.palette import class_colours
from bornagain.figures.templates import templates
from bornagain.model.record import Provenance
from bornagain.questions.audit import text as words
from bornagain.text.conditions import Wording, label_text, one_line
from bornagain.text.decimals import figure_text

if TYPE_CHECKING:
    from bornagain.questions.audit.result import ClaimSurvey, Finding, Witness

_WIDTH = 450  # that of half the Audit page, so that its text keeps its size there
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, _WIDTH - 12, 62, 172
_TICKS = 194  # where the labels below the bars begin
_MOST_BARS = 120
_MOST_CATEGORIES = (_RIGHT - _LEFT) // labels.LEAST_ROOM
_CHARACTER = 6.6  # wide, at most, in the labels' font
_LONGEST = 24


def audit_html(
    source: str,
    findings: Sequence[Finding] = (),
    surveyed: ClaimSurvey | None = None,
    versions: Markup | None = None,
    records: Mapping[str, Provenance] | None = None,
    *,
    rows: bool = False,
) -> str:
    """One file that needs nothing else. `source` says in words what the forest is.

    `records` are by what they are of, such as "the new model". Unless `rows`, its examples hold
    nothing of the data. `versions` is a section on two versions of the model.
    """
    if not rows:
        findings = [finding.without_rows() for finding in findings]
    section = audit_section(findings, surveyed) + (versions or "")
    for of, record in (records or {}).items():
        section += record_section(record, of)
    return _render("audit_report.html", source=source, section=section)


def in_notebook(section: Markup) -> str:
    # The classes keep MathJax from reading a name with dollar signs as a formula.
    return str(Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>').format(section))


def audit_section(findings: Sequence[Finding] = (), surveyed: ClaimSurvey | None = None) -> Markup:
    values = {"findings": findings, "survey": surveyed, "line_svg": line_svg, "words": words}
    return _render("audit_section.html", **values)


def _render(name: str, **values: Any) -> Markup:
    return Markup(templates(__name__).get_template(name).render(values))


class _Bar(NamedTuple):
    x: float
    top: float
    height: float
    colour: str


def line_svg(finding: Finding) -> Markup:
    """One bar for each stretch of values with one lead, in the colour of the class given there."""
    witness, domain, index = finding.witness, finding.region.domain, finding.index
    assert witness is not None
    categorical = bool(domain.features[index].categories)
    shown = _categories(witness) if categorical else _stretches(witness)
    leads = (witness.leads if witness.predictions is None else witness.predictions)[shown]
    colours = class_colours(len(finding.classes))
    low, high = min(0.0, float(leads.min())), max(0.0, float(leads.max()))
    unit, width = (_BOTTOM - _TOP) / (high - low or 1.0), (_RIGHT - _LEFT) / len(shown)
    zero = _TOP + high * unit
    bars = [
        _Bar(_LEFT + at * width, zero - max(lead, 0) * unit, abs(lead) * unit, colours[label])
        for at, (lead, label) in enumerate(zip(leads, witness.classes[shown], strict=True))
    ]
    names = [one_line(Wording(domain).value(index, value)) for value in witness.values[shown]]
    texts = labels.shortened(names, _LONGEST)
    marked = shown.searchsorted(witness.places).tolist()
    classes = labels.shortened([one_line(label_text(label)) for label in finding.classes], 16)
    if categorical:
        fitted, named = labels.labels_across(names, width), range(len(shown))
        note = f" ({len(shown)} of {len(witness.values)})" * (len(shown) < len(witness.values))
    else:
        fitted = labels.AxisLabels([[text] for text in texts], 0, labels.LINE)
        named = _spaced(texts, width)
        note = " (not to scale)" * (len(shown) > 2)
    # A slanted label reaches to the left of its bar.
    overhang = max(0, round(fitted.depth - _LEFT - width / 2)) * (fitted.angle == 45)
    picture = templates(__name__).get_template("line.svg")
    return Markup(
        picture.render(
            box=(-overhang, _WIDTH + overhang, round(_TICKS + fitted.depth + 26)),
            ends=(_LEFT, _RIGHT),
            angle=fitted.angle,
            bars=bars,
            width=width,
            zero=zero,
            marks=[(bars[at].x + width / 2, texts[at]) for at in marked],
            ticks=[(bars[at].x + width / 2, fitted.lines[at]) for at in named],
            scale=[
                (zero - lead * unit, figure_text(lead, 2 if witness.predictions is None else 3))
                for lead in _ends(low, high, unit)
            ],
            legend=_legend([(classes[k], colours[k]) for k in np.unique(witness.classes[shown])]),
            across=one_line(labels.shortened(domain.names, max(20, 60 - len(note)))[index]) + note,
            up=_axis_title(finding, classes[witness.lead_of]),
        )
    )


def _axis_title(finding: Finding, label: str) -> str:
    if finding.witness is not None and finding.witness.predictions is not None:
        return "prediction"
    banded = finding.about.cutoff is not None and finding.about.cutoff.bands
    return f"margin inside {label}" if banded else f"margin in favour of {label}"


def _categories(witness: Witness) -> np.ndarray:
    """All that there is room to name: the two rows' own, and then the highest and lowest leads."""
    oddness = np.abs(witness.leads - np.median(witness.leads))
    oddness[list(witness.places)] = np.inf
    return np.sort(np.argsort(-oddness, kind="stable")[:_MOST_CATEGORIES])


def _stretches(witness: Witness) -> np.ndarray:
    """The levels at which something changes, thinned if they are many, and the two rows' own."""
    changes = (np.diff(witness.leads) != 0) | (np.diff(witness.classes) != 0)
    changes |= np.isnan(witness.values[1:])
    levels = np.flatnonzero(np.append(True, changes))
    return np.union1d(levels[:: len(levels) // _MOST_BARS + 1], witness.places)


def _spaced(texts: list[str], width: float) -> range:
    room = _CHARACTER * max(map(len, texts)) + 10
    last = len(texts) - max(0, round((room / 2 - (_WIDTH - _RIGHT)) / width))  # it must not be cut
    return range(0, last, int(room // width) + 1)


def _ends(low: float, high: float, unit: float) -> list[float]:
    return [0.0, *(lead for lead in (low, high) if abs(lead) * unit > 12)]


def _legend(entries: list[tuple[str, str]]) -> list[tuple[float, str, str]]:
    lefts = _LEFT + np.cumsum([0, *(_CHARACTER * len(name) + 30 for name, _ in entries[:-1])])
    return [(left, *entry) for left, entry in zip(lefts.tolist(), entries, strict=True)]
