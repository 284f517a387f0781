"""Taking rows and results into a study, once it is clear that they belong to its model."""

import warnings
from dataclasses import replace
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from bornagain.model.dummies import is_dummy
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.matching import match_columns, prediction_column
from bornagain.model.refusals import Refusals
from bornagain.model.region import Region
from bornagain.model.rows import as_frame
from bornagain.model.rules import Reason, Rule, Rules
from bornagain.model.same_model import is_about
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.answers import Answers
from bornagain.questions.arguments import label_indices
from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.audit.claims import Hypothesis
from bornagain.questions.audit.result import Finding, Findings
from bornagain.questions.changes.result import Change
from bornagain.questions.conversion.result import Result
from bornagain.questions.groups.result import GroupRates
from bornagain.questions.same_forest import check_alike
from bornagain.questions.shap.result import ShapValues
from bornagain.questions.versions.result import ModelVerdict
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.errors import BornAgainError
from bornagain.study.contents import ADDED, Converted, Options, Request, StudyContents, WithinItems
from bornagain.study.data import StudyData
from bornagain.study.naming import Renaming, original_study

Claimed = TypeVar("Claimed", Tree, Rules)

_NO_REQUEST = Request("auto", "depth", Options.time_limit, ())


def given_study(model: Any, data: Any, test_data: Any, y: Any) -> StudyData:
    """Read the arguments of `Study`. The rows are read as `convert` reads them."""
    tables = {RowKind.TRAINING: data, RowKind.TEST: test_data}
    tables = {kind: table for kind, table in tables.items() if table is not None}
    if y is not None and not tables:
        raise BornAgainError("`y` holds the true classes of `test_data`, which was not given.")
    forest = load_forest(read_model(model, test_data if data is None else data))
    rows: dict[RowKind, Rows | None] = {}
    others = {}
    for kind, table in tables.items():
        name = "data" if kind is RowKind.TRAINING else "test_data"
        try:
            if (refusals := Refusals.by(forest, table)).some:
                warnings.warn(refusals.note, stacklevel=3)
            kept, takes = refusals.kept(table), refusals.takes
            forest, X = (forest, forest.encode(kept)) if rows else forest.with_data(kept)
        except BornAgainError as error:
            raise BornAgainError(f"`{name}` cannot be used. {error}") from None
        if not len(X):
            raise BornAgainError(f"`{name}` has no rows.")
        truth = None
        if y is not None and kind is [*tables][-1]:
            truth = label_indices(y, forest.classes, forest.cutoff, len(takes), ("y", name))[takes]
        places = np.flatnonzero(takes)
        rows[kind] = Rows.of(kind, forest, X, truth, pd.Index(places))
        if not sparse.issparse(kept):
            others[kind] = _unused_columns(forest, as_frame(kept)).set_axis(places + 1)
    train, test = rows.get(RowKind.TRAINING), rows.get(RowKind.TEST)
    return StudyData("", forest, train, test, others=others)


def _unused_columns(forest: Forest, table: pd.DataFrame) -> pd.DataFrame:
    domain = forest.domain
    used = set(match_columns(domain, table.columns).positions)
    predictions = prediction_column(domain, table.columns)
    spare = [
        place not in used and title != predictions and not is_dummy(domain, str(title))
        for place, title in enumerate(table.columns)
    ]
    return table.loc[:, spare].copy()


def with_result(contents: StudyContents, result: Any) -> StudyContents:
    """The contents with one more result, which has the model's own names."""
    if isinstance(result, Findings | list | tuple):
        for each in result:
            contents = with_result(contents, each)
        return contents
    study = contents.study
    own = original_study(study)
    check_of_forest(result, own.forest)
    to = Renaming(own, study)
    match result:
        case Tree() | Result():
            return _with_tree(contents, own, result)
        case SizeCurve():
            results = (replace(r, tree=_restated(r.tree, own.forest)) for r in result.results)
            return replace(contents, curve=to(replace(result, results=tuple(results))))
        case Rules():
            figures = contents.figures and replace(contents.figures, coverages=())
            return replace(contents, rules=to(_restated(result, own.forest)), figures=figures)
        case Finding():
            toward = 0 if result.toward is None else result.classes.index(result.toward)
            claim, finding = Hypothesis(result.relation, result.index, toward), to(result)
            key = claim, _within(finding.region)
            return replace(contents, findings={**contents.findings, key: finding})
        case ShapValues():
            return replace(contents, shap=to(result))
        case GroupRates():
            return with_groups(contents, to(result))
        case ModelVerdict():
            return replace(contents, versions=(*contents.versions, to(result)))
    return replace(contents, cases=(*contents.cases, to(result)))


def with_groups(contents: StudyContents, rates: GroupRates) -> StudyContents:
    """Add group rates, which replace earlier rates of the same decision in the same groups."""
    question = attrgetter("by", "groups", "toward_index")
    others = (each for each in contents.groups if question(each) != question(rates))
    return replace(contents, groups=(*others, rates))


def check_of_forest(result: Any, forest: Forest) -> None:
    """Refuse what a study cannot hold, and the results of any other model."""
    kind = type(result).__name__
    known = [is_about(claim, forest) for claim in _claims(result) if claim is not None]
    if not any(known):
        raise BornAgainError(
            f"This {kind} was made for another model, or with another cut-off, vote or number of "
            "trees. Make it from the same forest as the study."
            if False in known
            else f"This {kind} does not record its model. Make it again with this release."
        )
    if isinstance(result, Result | SizeCurve):
        result = result.tree if isinstance(result, Result) else result.tree()
    if isinstance(result, Tree | Rules):
        check_alike(result, forest)
    elif isinstance(result, Finding | ShapValues | GroupRates) and (
        result.classes != forest.classes
    ):
        raise BornAgainError(f"This {kind} was made for a model with other classes.")


def _claims(result: Any) -> tuple[Claim | None, ...]:
    """The claims that name the model of a result. A comparison of versions has two."""
    if isinstance(result, Tree | Rules | Answers):
        return (result.claim,)
    if isinstance(result, Result):
        return (result.tree.claim,)
    if isinstance(result, SizeCurve):
        return (result.tree().claim,)
    if isinstance(result, Finding | ShapValues | GroupRates | Reason | Change):
        return (result.about,)
    if isinstance(result, ModelVerdict):
        return result.about
    raise BornAgainError(
        f"A study cannot hold a {type(result).__name__}. It takes trees, a size curve, rules, "
        "findings, group rates, SHAP values, reasons, changes and a comparison of two models. "
        "It assesses its trees itself."
    )


def _with_tree(contents: StudyContents, own: StudyData, given: Tree | Result) -> StudyContents:
    result = given if isinstance(given, Result) else _as_result(given)
    tree = _restated(result.tree, own.forest)
    rows = own.train and own.train.inside(tree.region)
    if tree.claim.status is Status.ON_DATA and rows and (tree.decide(rows.X) != rows.answers).any():
        raise BornAgainError(
            "This tree is identical to the model on other rows than the study's `data`, and "
            "differs on some of these. Prune it with the same rows."
        )
    result = Renaming(own, contents.study)(replace(result, tree=tree))
    if any(each.result.tree.nodes is tree.nodes for each in contents.trees):
        return contents
    # Figures that cannot be counted again belong to the tree that leads now.
    lead = None if contents.figures is None else contents.lead
    return replace(contents, trees=(*contents.trees, as_converted(ADDED, result)), lead=lead)


def for_app(contents: StudyContents) -> StudyContents:
    """Move the results that were added in Python to where the app's pages look for them."""
    options, trees = contents.options, list(contents.trees)
    region = contents.study.forest.within(dict(options.within))[1]
    for place, (slot, _, result) in enumerate(contents.trees):
        if slot != ADDED or result.tree.region.spans != region.spans:
            continue
        taken = {each.slot for each in trees}
        request = Request("auto", result.objective, options.time_limit, options.within)
        if result.faithful and "main" not in taken:
            options = replace(options, objective=result.objective)
            trees[place] = Converted("main", request, result)
        elif result.method == "approximate" and "resized" not in taken:
            options = replace(options, max_leaves=result.tree.n_leaves)
            request = replace(request, method="approximate", max_leaves=result.tree.n_leaves)
            trees[place] = Converted("resized", request, result)
    contents, rules = replace(contents, options=options, trees=tuple(trees)), contents.rules
    if rules and any(rules.region.spans[at] != region.spans[at] for at in rules.region.narrowed):
        # The Rules page lists those of the app's region. Each of these is proven by itself.
        own_rules = tuple(dict.fromkeys((*contents.own_rules, *rules)))
        return (
            replace(contents, rules=None, own_rules=own_rules) if contents.study.train else contents
        )
    return contents


def as_converted(slot: str, made: Tree | Result) -> Converted:
    result = made if isinstance(made, Result) else _as_result(made)
    return Converted(slot, replace(_NO_REQUEST, objective=result.objective), result)


def _as_result(tree: Tree) -> Result:
    claim = tree.claim
    methods = {Status.APPROXIMATE: "approximate", Status.ON_DATA: "pruned"}
    method = methods.get(claim.status, "exact" if claim.smallest else "heuristic")
    return Result(tree, method, claim.smallest or "depth")


def _restated(result: Claimed, forest: Forest) -> Claimed:
    """The same model may have been read from its file once, and from the fitted object once."""
    ours, claim = Claim.about(forest), result.claim
    names = ("vote", "first_trees", "from_file", "unchecked", "why_unchecked", "cutoff")
    restated = replace(claim, **{name: getattr(ours, name) for name in names})
    return result if restated == claim else replace(result, claim=restated)


def _within(region: Region) -> WithinItems:
    def plain(limit: Any) -> Any:
        if isinstance(limit, list | tuple):
            return tuple(None if pd.isna(each) else each for each in limit)
        return None

    return tuple((name, plain(limit)) for name, limit in Rule(0, region).ranges.items())
