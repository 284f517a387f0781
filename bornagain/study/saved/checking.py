"""Proving again what a study file says."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bornagain.model.fingerprint import rows_fingerprint
from bornagain.model.guarantee import Claim, Status
from bornagain.model.rules import Reach, Rule, Rules
from bornagain.model.same_model import is_about
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.assessment.api import rows_of_claim
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.audit.claims import Hypothesis
from bornagain.questions.audit.result import Finding
from bornagain.questions.audit.text import title
from bornagain.questions.conversion.api import convert
from bornagain.questions.rules.coverage import Coverage
from bornagain.questions.rules.text import rule_text
from bornagain.questions.versions.api import verify
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import CancelledError, LimitError
from bornagain.study.calls import audit_study, rule_holds
from bornagain.study.contents import StudyContents
from bornagain.study.data import StudyData

Test = Callable[[Budget], bool | None]

_LEAST_SECONDS = 0.001  # a call takes no limit of 0


class Recheck(NamedTuple):
    """One thing that a file says. `holds` is None if time or the rows were lacking."""

    statement: str
    holds: bool | None


def check_study(
    contents: StudyContents,
    time_limit: float,
    memory_limit: float | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> list[Recheck]:
    """Check each statement against the forest in the file.

    Each gets half of the time that is left, so that a hard one leaves time for those after it.
    """
    budget, tests = Budget(time_limit, memory_limit, progress, cancel), list(_tests(contents))
    return [
        Recheck(statement, _outcome(test, budget.part(1.0 if place == len(tests) else 0.5)))
        for place, (statement, test) in enumerate(tests, 1)
    ]


def _outcome(test: Test, budget: Budget) -> bool | None:
    try:
        return test(budget)
    except (LimitError, CancelledError):
        return None


def _limits(budget: Budget) -> dict[str, Any]:
    """The arguments that keep a public call within a budget, and that budget's progress going."""
    return {
        "time_limit": max(budget.remaining, _LEAST_SECONDS),
        "memory_limit": budget.memory,
        "progress": None,
        "cancel": lambda: budget.spent() and budget.cancelled,
    }


def _tests(contents: StudyContents) -> Iterator[tuple[str, Test]]:
    study = contents.study
    trees = [each.result.tree for each in contents.trees]
    for tree in trees:
        name = f"The tree of depth {tree.depth} with {tree.n_leaves:,} leaves"
        if tree.claim.status is Status.IDENTICAL:
            yield f"{name} is identical", partial(_is_proven, study, tree)
        if tree.claim.smallest:
            yield f"{name} is smallest", partial(_is_smallest, study, tree)
        if tree.leaf_proofs:
            yield f"{name} has the leaves' verdicts stated", partial(_leaves_hold, study, tree)
        if tree.counts is not None or tree.claim.agreement or tree.claim.status is Status.ON_DATA:
            yield f"{name} has the figures stated", partial(_tree_adds_up, study, tree)
    if (rules := contents.rules) is not None:
        yield "The rules are proven", partial(_is_proven, study, rules)
        yield "The rules cover the rows stated", partial(_rules_add_up, study, rules)
    for rule in contents.own_rules:
        yield f"Your rule: {rule_text(rule)}", partial(_rule_holds, study, rule)
    for (claim, _), finding in contents.findings.items():
        if finding.holds is not None:
            statement = f"The finding on this claim: {title(finding)}"
            yield statement, partial(_finding_holds, study, claim, finding)
    if contents.curve is not None:
        yield "The size curve has the figures stated", partial(_curve_holds, study, contents.curve)
    # These depend on rows, or on another model, that the file need not hold.
    unchecked = {
        "The figures that were counted before the rows were left out": contents.figures,
        "The drivers": contents.shap,
        "The rates by group": contents.groups,
        "The survey of the features": contents.survey,
        "The comparison with another version": contents.versions,
        "The answers about single cases": contents.cases,
    }
    for statement, result in unchecked.items():
        if result is not None and result != ():
            yield statement, lambda _: None


def _rule_holds(study: StudyData, rule: Rule, budget: Budget) -> bool | None:
    return rule_holds(study, rule, **_limits(budget))


def _curve_holds(study: StudyData, curve: SizeCurve, budget: Budget) -> bool | None:
    trees, outcomes = [result.tree for result in curve.results], set()
    for place, tree in enumerate(trees):
        if tree.claim.status is Status.IDENTICAL:
            outcomes.add(_is_proven(study, tree, budget))
        outcomes |= {_leaves_hold(study, tree, budget), _tree_adds_up(study, tree, budget)}
        if curve.accuracies:
            found = study.assess(tree) if study.test and _counted_here(study, tree.claim) else None
            if found is None or found.accuracy is None:
                outcomes.add(None)
                continue
            stated = curve.accuracies[place], curve.forest_accuracy
            stated_aucs = (curve.aucs[place], curve.forest_auc) if curve.aucs else ()
            counted = found.accuracy, found.forest_accuracy, found.auc, found.forest_auc
            pairs = zip((*stated, *stated_aucs), counted, strict=False)
            outcomes.add(all(a == b or (a and b and math.isclose(a, b)) for a, b in pairs))
    return _all_hold(outcomes)


def _counted_here(study: StudyData, claim: Claim) -> bool:
    """Whether a result was made with the study's rows. One that was added may have had others."""
    if claim.record is None:
        return True
    recorded = (study.train, claim.record.data), (study.test, claim.record.test_data)
    return all(not (rows and was) or rows_fingerprint(rows.X) == was for rows, was in recorded)


def _is_proven(study: StudyData, claimed: Tree | Rules, budget: Budget) -> bool | None:
    if is_about(claimed.claim, study.forest) is False:
        return False
    return verify(study.forest, claimed, **_limits(budget)).equivalent


def _is_smallest(study: StudyData, tree: Tree, budget: Budget) -> bool | None:
    """Only a new search can tell whether a tree is smallest."""
    objective = tree.claim.smallest
    assert objective is not None

    def size(of: Tree) -> tuple[int, int]:
        return of.depth * (objective != "leaves"), of.n_leaves * (objective != "depth")

    found = convert(
        study.forest.restated(domain=tree.domain),
        "exact",
        objective,
        within=dict(enumerate(tree.region.spans)),
        max_depth=tree.claim.max_depth,
        **_limits(budget),
    )
    if found.faithful and size(found.tree) < size(tree):
        return False
    return True if found.optimal and found.tree.claim.orders == tree.claim.orders else None


def _leaves_hold(study: StudyData, tree: Tree, budget: Budget) -> bool | None:
    """The proven leaves are verified as one list of rules. Each disproven leaf must fail again."""
    proofs, proven, outcomes = tree.leaf_proofs or {}, [], set[bool | None]()
    for node, region in tree.nodes.walk(tree.region):
        if node not in proofs or (proof := proofs[node]).verdict == "undecided":
            continue
        label = int(tree.labels[node])
        rule = Rule(tree.classes[label], region)
        if proof.verdict == "proven":
            proven.append(rule)
        elif proof.counterexample:
            row = np.array([proof.counterexample])
            outcomes.add(bool(region.contains(row)[0] and study.forest.decide(row)[0] != label))
        else:  # it was a row of the data, and was not saved
            holds = _outcome(partial(_rule_holds, study, rule), budget)
            outcomes.add(None if holds is None else not holds)
    if proven and False not in outcomes:
        rules = Rules(tuple(proven), tree.classes, tree.region, tree.claim, Reach((), (), ()))
        outcomes.add(verify(study.forest, rules, **_limits(budget)).equivalent)
    return _all_hold(outcomes)


def _all_hold(outcomes: set[bool | None]) -> bool | None:
    return False if False in outcomes else None if None in outcomes else True


def _tree_adds_up(study: StudyData, tree: Tree, _: Budget) -> bool | None:
    if tree.counts is not None:
        if study.train is None:
            return None
        counts = study.counted(tree).counts
        if counts is None or not np.array_equal(counts, tree.counts):
            return False
    if tree.claim.status is Status.ON_DATA:
        rows = study.train and study.train.inside(tree.region)
        if rows is None:
            return None
        if (tree.decide(rows.X) != rows.answers).any():
            return False
    if (stated := tree.claim.agreement) is None:
        return True
    here = _counted_here(study, tree.claim)
    if rows_of_claim(study.forest, tree, study.train, study.test) is not None:
        return True
    return False if stated.rows is RowKind.TEST and study.test and here else None


def _rules_add_up(study: StudyData, rules: Rules, _: Budget) -> bool | None:
    if study.train is None or not _counted_here(study, rules.claim):
        return None
    coverage = Coverage.of(rules, RowKind.TRAINING, study.train.X)
    return (coverage.inside, coverage.added) == (rules.reach.inside, rules.reach.added)


def _finding_holds(
    study: StudyData, claim: Hypothesis, stated: Finding, budget: Budget
) -> bool | None:
    study = replace(study, forest=study.forest.restated(domain=stated.region.domain))
    found = audit_study(study, dict(enumerate(stated.region.spans)), claim, **_limits(budget))
    if found.holds is None or found.holds != stated.holds:
        return found.holds if found.holds is None else False
    return (
        stated.holds or stated.affected is None or stated.affected.matches(found.affected) or None
    )
