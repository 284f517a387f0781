"""An audit as HTML: a page of its own, a section of a tree's report, or a notebook's output."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from bornagain.exports.record import record_section
from bornagain.exports.subject import Subject
from bornagain.figures.line import line_svg
from bornagain.figures.shifts import draw_shifts
from bornagain.figures.templates import templates
from bornagain.figures.tree_svg import tree_svg
from bornagain.model.record import Provenance
from bornagain.questions.audit.findings import Finding, Findings
from bornagain.questions.audit.survey import Auditor, ClaimSurvey, survey
from bornagain.questions.audit.versions import ModelVerdict
from bornagain.runtime.budget import Budget
from bornagain.wording import audit as words
from bornagain.wording import versions

_SURVEYED_ROWS = 2000
_SURVEY_SECONDS = 5


def audit_html(
    source: str,
    findings: Sequence[Finding] = (),
    surveyed: ClaimSurvey | None = None,
    verdict: ModelVerdict | None = None,
    records: Mapping[str, Provenance] | None = None,
    *,
    rows: bool = False,
) -> str:
    """One file that needs nothing else. `source` says in words what the forest is.

    `records` are by what they are of, such as "the new model". Unless `rows`, its examples hold
    nothing of the data.
    """
    if not rows:
        findings = [finding.without_rows() for finding in findings]
        verdict = None if verdict is None else verdict.without_rows()
    section = _section(findings, surveyed, verdict)
    for of, record in (records or {}).items():
        section += record_section(record, of)
    return _render("audit_report.html", source=source, section=section)


def report_section(subject: Subject) -> Markup:
    """The findings that come with a tree, and a survey of its forest if there are rows for one."""
    forest, surveyed = subject.forest, None
    if forest is not None and subject.rows is not None and len(subject.rows):
        forest, region = forest.within(dict(enumerate(subject.tree.region.spans)))
        surveyor = Auditor(forest, region, subject.rows)
        surveyed = survey(surveyor, subject.kind, None, _SURVEYED_ROWS, Budget(_SURVEY_SECONDS))
    findings = [each if subject.with_rows else each.without_rows() for each in subject.findings]
    return _section(findings, surveyed) if findings or surveyed else Markup()


def notebook_html(result: Finding | Findings | ModelVerdict) -> str:
    if isinstance(result, ModelVerdict):
        section = _section(verdict=result)
    else:
        section = _section([result] if isinstance(result, Finding) else list(result))
    # The classes keep MathJax from reading a name with dollar signs as a formula.
    return str(Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>').format(section))


def _section(
    findings: Sequence[Finding] = (),
    surveyed: ClaimSurvey | None = None,
    verdict: ModelVerdict | None = None,
) -> Markup:
    tree = verdict.shifts.tree if verdict is not None and verdict.shifts else None
    return _render(
        "audit_section.html",
        findings=findings,
        survey=surveyed,
        verdict=verdict,
        picture=None if tree is None else tree_svg(draw_shifts(tree)),
        line_svg=line_svg,
        words=words,
        versions=versions,
    )


def _render(name: str, **values: Any) -> Markup:
    return Markup(templates("bornagain.exports", "templates").get_template(name).render(values))
