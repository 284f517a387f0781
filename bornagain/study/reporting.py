"""From a study, or from one tree, to what its report draws."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bornagain.exports.subject import Subject
from bornagain.model.guarantee import Status
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import Comparison, ScoredTree, Scores
from bornagain.questions.assessment.result import Assessment
from bornagain.questions.conversion.api import convert
from bornagain.questions.rules.listing import Listing
from bornagain.questions.shap.result import ShapValues
from bornagain.runtime.budget import Cancel, Progress
from bornagain.runtime.errors import BornAgainError, LimitError
from bornagain.study.adding import as_converted
from bornagain.study.calls import curve_of_study, drivers_of_study, survey_study
from bornagain.study.contents import ADDED, SHOWN, Figures, StudyContents
from bornagain.study.data import StudyData
from bornagain.study.report.contents import SECTIONS, ReportContents
from bornagain.study.rules import listing_of

SMALL_LEAVES = 64  # a larger tree does not lead a report if a small one can be made

_SURVEYED_ROWS = 2000
_SURVEY_SECONDS = 5
_DRIVER_SECONDS = 10  # in the report of a single tree


def checked_sections(sections: Any, with_rows: bool) -> frozenset[str]:
    """The chosen sections. By default they are all, but "case" only if rows may be shown."""
    if sections is None:
        return frozenset(SECTIONS) - (set() if with_rows else {"case"})
    named = [*sections] if isinstance(sections, Iterable) else [sections]
    named = [sections] if isinstance(sections, str) else named
    if unknown := [each for each in named if each not in SECTIONS]:
        raise BornAgainError(
            f"A report has no section {unknown[0]!r}. Choose among {', '.join(SECTIONS)}."
        )
    return frozenset(named)


def sections_of(contents: StudyContents) -> frozenset[str]:
    """The sections for which a study has a result, or `completed` would make one."""
    study = contents.study
    has = {
        "trees": study.train or contents.curve or len(contents.trees) > 1,
        "rules": contents.rules,
        "drivers": study.train or study.test or contents.shap,
        "groups": contents.groups,
        "audit": contents.findings or contents.survey,
        "versions": contents.versions,
        "case": contents.cases,
    }
    return frozenset(section for section, result in has.items() if result)


def completed(
    contents: StudyContents,
    sections: frozenset[str],
    time_limit: float | None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
    with_survey: bool = False,
) -> StudyContents:
    """Add the tree, the size curve and the drivers that a report of these sections lacks.

    They are made under the model's own names, in which the model itself can be asked.
    """
    own = contents.original()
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
        made = replace(made, survey=survey_study(study, within, toward, progress, cancel))
    return contents if made is own else made.named_like(contents.study)


def with_lead(contents: StudyContents) -> StudyContents:
    """Settle which tree the report leads with, and add it if it is one of the size curve's."""
    if contents.lead is not None:
        return contents
    if (lead := _small_tree(contents)) is None and contents.curve is not None:
        suggested = as_converted(SHOWN, contents.curve.result(contents.options.max_leaves))
        return replace(contents, trees=(*contents.trees, suggested), lead=len(contents.trees))
    return replace(contents, lead=lead or 0) if contents.trees else contents


def _small_tree(contents: StudyContents) -> int | None:
    """The first small tree's position. The user's own come first, and those of a region last."""
    if contents.lead is not None:
        return contents.lead
    ranks = {
        place: (bool(each.result.tree.region.narrowed), each.slot != ADDED)
        for place, each in enumerate(contents.trees)
        if each.result.tree.n_leaves <= SMALL_LEAVES
    }
    return min(ranks, key=ranks.__getitem__, default=None)


def with_counts(contents: StudyContents) -> StudyContents:
    """Give each tree the counts of the study's own training rows."""
    study, curve = contents.study, contents.curve
    if study.train is None:
        return contents

    def counted(result: Any) -> Any:
        return replace(result, tree=study.counted(result.tree))

    return replace(
        contents,
        trees=tuple(each._replace(result=counted(each.result)) for each in contents.trees),
        curve=curve and replace(curve, results=tuple(map(counted, curve.results))),
    )


def figures_of(contents: StudyContents) -> Figures | None:
    """Count the report's figures. A study without rows has only those that it was saved with."""
    study = contents.study
    if contents.lead is None or not (study.train or study.test):
        return contents.figures
    lead = contents.trees[contents.lead].result.tree
    trees = {
        str(place): each.result.tree
        for place, each in enumerate(contents.trees)
        if each.result.tree.region.spans == lead.region.spans
    }
    compared = study.compare(trees, lead.region)
    return Figures(
        compared.kind,
        compared.scores,
        {int(place): each.scores for place, each in compared.trees.items()},
        study.assess(lead),
        () if contents.rules is None else listing_of(study, contents.rules).coverages,
    )


def study_report(
    contents: StudyContents,
    sections: frozenset[str],
    with_rows: bool = False,
    with_model: bool = False,
) -> ReportContents:
    """What the report of a study draws, once the study is `completed`."""
    contents = with_counts(with_lead(contents))
    assert contents.lead is not None
    study, titles = contents.study, _titles(contents)
    figures = figures_of(contents) or Figures(None, Scores(), {}, None, ())
    trees, lead = (
        [each.result.tree for each in contents.trees],
        contents.trees[contents.lead].result.tree,
    )
    compared = {contents.lead: Scores(lead.claim.agreement)}
    compared |= {
        at: s for at, s in figures.trees.items() if at == contents.lead or "trees" in sections
    }
    scored = {
        titles[place]: ScoredTree(
            trees[place], scores, contents.trees[place].result.seconds or None
        )
        for place, scores in compared.items()
    }
    comparison = Comparison(study.forest, lead.region, figures.kind, figures.forest, scored)
    subject = replace(study.subject(lead), with_rows=with_rows)
    others = {titles[at]: tree for at, tree in enumerate(trees) if at != contents.lead}

    def chosen(section: str, results: Iterable[Any]) -> tuple[Any, ...]:
        results = [each for each in results if each is not None and section in sections]
        return tuple(each if with_rows else each.without_rows() for each in results)

    return ReportContents(
        subject,
        study.title,
        figures.assessment and _worded(figures.assessment, subject),
        contents.curve if "trees" in sections else None,
        others if "trees" in sections else {},
        next(iter(chosen("drivers", [contents.shap])), None),
        chosen("groups", contents.groups),
        contents.survey if "audit" in sections else None,
        chosen("versions", contents.versions),
        contents.cases if "case" in sections else (),
        sections,
        with_model,
        comparison,
        _listing(contents, figures) if "rules" in sections else None,
        tuple(contents.findings.values()) if "audit" in sections else (),
        study.name,
        study.remarks,
    )


def tree_report(
    study: StudyData, subject: Subject, comparison: Comparison | None = None
) -> ReportContents:
    """The report that `Tree.save` and `convert -o` write: that tree, and no size curve.

    By default the tree is compared with the forest alone. The drivers and the survey are left out
    if their few seconds do not suffice.
    """
    tree, shap, survey = subject.tree, None, None
    if study.train:
        # The model cannot be asked under the user's names. The tree was compared with it before.
        own_rows = replace(study, forest=study.forest.restated(link=None), test=None)
        with suppress(LimitError):
            shap = _drivers(own_rows, _DRIVER_SECONDS)
        with suppress(LimitError):
            within = dict(enumerate(tree.region.spans))
            survey = survey_study(
                own_rows, within, None, most_rows=_SURVEYED_ROWS, time_limit=_SURVEY_SECONDS
            )
    return ReportContents(
        subject,
        assessment=study.assess(tree),
        shap=shap if shap is None or subject.with_rows else shap.without_rows(),
        survey=survey,
        comparison=comparison or study.compare({"This tree": tree}, tree.region),
        source=study.name,
        notes=study.remarks,
    )


def _drivers(
    study: StudyData,
    time_limit: float | None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> ShapValues | None:
    found = drivers_of_study(study, time_limit, progress, cancel)
    return found if found.n_finished and found.n_background > 1 else None


def _listing(contents: StudyContents, figures: Figures) -> Listing | None:
    if contents.rules is None:
        return None
    listing = listing_of(contents.study, contents.rules)
    return replace(listing, coverages=figures.coverages or listing.coverages)


def _worded(assessment: Assessment, subject: Subject) -> Assessment:
    """With its leaves' conditions in the same names and numbers as the report's tree."""
    tree = subject.tree
    wording = subject.wording.exact_at(tree.region).for_nodes(tree.nodes)
    regions = (tree.nodes.region_of(leaf, tree.region) for leaf in assessment.leaves)
    rules = (" and ".join(wording.conditions(region)) or "always" for region in regions)
    return replace(assessment, rules=tuple(rules))


def _titles(contents: StudyContents) -> list[str]:
    titles: list[str] = []
    for each in contents.trees:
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
