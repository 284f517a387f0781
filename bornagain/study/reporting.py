"""From a study, or from one tree, to what its report draws."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from bornagain.exports.subject import Subject
from bornagain.model.guarantee import Status
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import Comparison, Rows, ScoredTree, Scores
from bornagain.questions.assessment.result import Assessment
from bornagain.questions.audit.result import ClaimSurvey
from bornagain.questions.audit.survey import Auditor, survey
from bornagain.questions.conversion.api import convert
from bornagain.questions.rules.listing import Listing
from bornagain.questions.shap.result import ShapValues
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.study.adding import as_converted
from bornagain.study.audits import survey_study
from bornagain.study.data import StudyData
from bornagain.study.overview import curve_of_study, drivers_of_study
from bornagain.study.rules import listing_of
from bornagain.study.summary import SECTIONS, ReportContents
from bornagain.study.work import ADDED, SHOWN, Figures, Work

SMALL_LEAVES = 64  # a larger tree does not lead a report if a small one can be made

_SURVEYED_ROWS = 2000
_SURVEY_SECONDS = 5
_DRIVER_SECONDS = 10  # in the report of a single tree


def checked_sections(sections: Any, with_rows: bool) -> frozenset[str]:
    """By default all. A case shows a row, so without consent to rows it has to be named."""
    if sections is None:
        return frozenset(SECTIONS) - (set() if with_rows else {"case"})
    named = [*sections] if isinstance(sections, Iterable) else [sections]
    named = [sections] if isinstance(sections, str) else named
    if unknown := [each for each in named if each not in SECTIONS]:
        raise BornAgainError(
            f"A report has no section {unknown[0]!r}. Choose among {', '.join(SECTIONS)}."
        )
    return frozenset(named)


def sections_of(work: Work) -> frozenset[str]:
    """Those for which a study has a result, or for which `completed` would make one."""
    study = work.study
    has = {
        "trees": study.train or work.curve or len(work.trees) > 1,
        "rules": work.rules,
        "drivers": study.train or study.test or work.shap,
        "groups": work.groups,
        "audit": work.findings or work.survey,
        "versions": work.versions,
        "case": work.cases,
    }
    return frozenset(section for section, result in has.items() if result)


def completed(
    work: Work,
    sections: frozenset[str],
    time_limit: float | None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
    with_survey: bool = False,
) -> Work:
    """With the tree, the size curve and the drivers that a report of these sections lacks.

    They are made under the model's own names, in which the model itself can be asked.
    """
    own = work.original()
    study, made = own.study, own
    needs_curve = "trees" in sections or _small_tree(own) is None
    if study.train is not None and own.curve is None and needs_curve:
        curve = curve_of_study(study, own.options.within, time_limit, progress, cancel)
        made = replace(made, curve=curve)
    if not made.trees and made.curve is None:
        result = convert(
            study.forest,
            within=dict(own.options.within),
            test_data=study.frame(study.test),
            time_limit=time_limit,
            progress=progress,
            cancel=cancel,
        )
        made = replace(made, trees=(as_converted(SHOWN, result),))
    if "drivers" in sections and own.shap is None and (study.train or study.test):
        made = replace(made, shap=_drivers(study, time_limit, progress, cancel))
    if with_survey and own.survey is None and (study.train or study.test):
        within, toward = dict(own.options.within), len(study.forest.classes) - 1
        following = progress or (lambda _: None), cancel or (lambda: False)
        made = replace(made, survey=survey_study(study, within, toward, *following))
    return work if made is own else made.named_like(work.study)


def with_lead(work: Work) -> Work:
    """With the tree that the report leads with among its trees, if it has any."""
    if work.lead is not None:
        return work
    if (lead := _small_tree(work)) is None and work.curve is not None:
        suggested = as_converted(SHOWN, work.curve.result(work.options.max_leaves))
        return replace(work, trees=(*work.trees, suggested), lead=len(work.trees))
    return replace(work, lead=lead or 0) if work.trees else work


def _small_tree(work: Work) -> int | None:
    """The first small tree's position. The user's own come first, and those of a region last."""
    if work.lead is not None:
        return work.lead
    ranks = {
        place: (bool(each.result.tree.region.narrowed), each.slot != ADDED)
        for place, each in enumerate(work.trees)
        if each.result.tree.n_leaves <= SMALL_LEAVES
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def with_counts(work: Work) -> Work:
    """With each tree's counts of the study's own training rows."""
    study, curve = work.study, work.curve
    if study.train is None:
        return work

    def counted(result: Any) -> Any:
        return replace(result, tree=study.counted(result.tree))

    return replace(
        work,
        trees=tuple(each._replace(result=counted(each.result)) for each in work.trees),
        curve=curve and replace(curve, results=tuple(map(counted, curve.results))),
    )


def figures_of(work: Work) -> Figures | None:
    """Counted on the rows. A study without rows has only those that it was saved with."""
    study = work.study
    if work.lead is None or not (study.train or study.test):
        return work.figures
    lead = work.trees[work.lead].result.tree
    trees = {
        str(place): each.result.tree
        for place, each in enumerate(work.trees)
        if each.result.tree.region.spans == lead.region.spans
    }
    compared = study.compare(trees, lead.region)
    return Figures(
        compared.kind,
        compared.scores,
        {int(place): each.scores for place, each in compared.trees.items()},
        study.assess(lead),
        () if work.rules is None else listing_of(study, work.rules).coverages,
    )


def study_report(
    work: Work, sections: frozenset[str], with_rows: bool = False, with_model: bool = False
) -> ReportContents:
    """Of a work that is `completed`."""
    work = with_counts(with_lead(work))
    assert work.lead is not None
    study, titles = work.study, _titles(work)
    figures = figures_of(work) or Figures(None, Scores(), {}, None, ())
    trees, lead = [each.result.tree for each in work.trees], work.trees[work.lead].result.tree
    compared = {work.lead: Scores(lead.claim.agreement)}
    compared |= {at: s for at, s in figures.trees.items() if at == work.lead or "trees" in sections}
    scored = {
        titles[place]: ScoredTree(trees[place], scores, work.trees[place].result.seconds or None)
        for place, scores in compared.items()
    }
    comparison = Comparison(study.forest, lead.region, figures.kind, figures.forest, scored)
    subject = replace(
        study.subject(lead, comparison),
        listing=_listing(work, figures) if "rules" in sections else None,
        findings=tuple(work.findings.values()) if "audit" in sections else (),
        with_rows=with_rows,
    )
    others = {titles[at]: tree for at, tree in enumerate(trees) if at != work.lead}

    def chosen(section: str, results: Iterable[Any]) -> tuple[Any, ...]:
        results = [each for each in results if each is not None and section in sections]
        return tuple(each if with_rows else each.without_rows() for each in results)

    return ReportContents(
        subject,
        study.title,
        figures.assessment and _worded(figures.assessment, subject),
        work.curve if "trees" in sections else None,
        others if "trees" in sections else {},
        next(iter(chosen("drivers", [work.shap])), None),
        chosen("groups", work.groups),
        work.survey if "audit" in sections else None,
        chosen("versions", work.versions),
        work.cases if "case" in sections else (),
        sections,
        with_model,
    )


def tree_report(subject: Subject) -> ReportContents:
    """The report that `Tree.save` and `convert -o` write: that tree, and no size curve."""
    forest, rows, shap, surveyed = subject.forest, subject.rows, None, None
    if forest is not None and rows is not None and len(rows):
        study = StudyData("", forest, Rows.of(subject.kind, forest, rows))
        shap, surveyed = _drivers(study, _DRIVER_SECONDS), _survey(subject)
    return ReportContents(
        subject,
        assessment=subject.assess() if subject.assess else None,
        shap=shap if shap is None or subject.with_rows else shap.without_rows(),
        survey=surveyed,
    )


def _drivers(study: StudyData, time_limit: float | None, *following: Any) -> ShapValues | None:
    found = drivers_of_study(study, time_limit, *following)
    return found if found.n_finished and found.n_background > 1 else None


def _survey(subject: Subject) -> ClaimSurvey:
    assert subject.forest is not None
    forest, region = subject.forest.within(dict(enumerate(subject.tree.region.spans)))
    surveyor = Auditor(forest, region, subject.rows)
    return survey(surveyor, subject.kind, None, _SURVEYED_ROWS, Budget(_SURVEY_SECONDS))


def _listing(work: Work, figures: Figures) -> Listing | None:
    if work.rules is None:
        return None
    listing = listing_of(work.study, work.rules)
    return replace(listing, coverages=figures.coverages or listing.coverages)


def _worded(assessment: Assessment, subject: Subject) -> Assessment:
    """With its leaves' conditions in the same names and numbers as the report's tree."""
    tree = subject.tree
    wording = subject.wording.exact_at(tree.region).for_nodes(tree.nodes)
    regions = (tree.nodes.region_of(leaf, tree.region) for leaf in assessment.leaves)
    rules = (" and ".join(wording.conditions(region)) or "always" for region in regions)
    return replace(assessment, rules=tuple(rules))


def _titles(work: Work) -> list[str]:
    titles: list[str] = []
    for each in work.trees:
        title = _title(each.result.tree)
        if each.slot == "heuristic" and each.result.faithful:
            title = "Heuristic tree"
        n_before = sum(earlier.rstrip(" 0123456789") == title for earlier in titles)
        titles.append(f"{title} {n_before + 1}" if n_before else title)
    return titles


def _title(tree: Tree) -> str:
    """A name that claims no more than was proven."""
    kinds = {
        Status.IDENTICAL: "Exact" if tree.claim.smallest else "Identical",
        Status.ON_DATA: "Pruned",
        Status.APPROXIMATE: "Small" if tree.n_leaves <= SMALL_LEAVES else "Approximate",
        Status.UNVERIFIED: "Unverified",
    }
    return f"{kinds[tree.claim.status]} tree{' of a region' if tree.region.narrowed else ''}"
