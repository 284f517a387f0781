"""The verifier: does a tree, or a list of rules, decide as a forest does wherever it decides?"""

from dataclasses import dataclass, replace

import numpy as np

from bornagain.model.features import Domain, Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF, ONE_LEAF, flatten
from bornagain.model.region import Region
from bornagain.model.rules import Rules
from bornagain.model.tree import Tree
from bornagain.proof.prover import Outcome, Prover
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.pickling import Pickled


@dataclass(frozen=True)
class Verdict(Pickled):
    """What `verify` found.

    `equivalent` is True, False, or None if time ran out. When it is False, `counterexample` is a
    row, with one value per feature of the tree, that the two decide as `forest_class` and
    `tree_class`. Of a list of rules, `rule` is the position of the one that fails or is undecided.
    """

    equivalent: bool | None
    counterexample: np.ndarray | None = None
    forest_class: Label | None = None
    tree_class: Label | None = None
    vote: str | None = None  # the vote that was checked, if it is not the model's own
    rule: int | None = None

    def __bool__(self) -> bool:
        return self.equivalent is True


def check_tree(forest: Forest, tree: Tree, budget: Budget) -> Outcome:
    """Check a tree that has the forest's own features and classes."""
    flat = flatten([tree.nodes], tree.domain)
    return Prover(forest).check(flat, tree.labels, tree.region, budget)


def compare(forest: Forest, claimed: Tree | Rules, budget: Budget) -> Verdict:
    """Check a tree or rules against any forest, matching features by name and classes by label."""
    places = _places(forest.domain, claimed.domain)
    prover = Prover(forest.with_missing(places[claimed.domain.missing]))
    _check_classes(forest, claimed.classes)
    if isinstance(claimed, Tree):
        return _compare_tree(prover, claimed, places, budget)
    overall = Verdict(True)
    for position, rule in enumerate(claimed):
        leaf = Tree(ONE_LEAF, np.zeros(1, np.int32), (rule.prediction,), rule.region, claimed.claim)
        # One hard rule must not hide a false one after it.
        share = 1.0 if position + 1 == len(claimed) else 0.7
        verdict = replace(_compare_tree(prover, leaf, places, budget.part(share)), rule=position)
        if verdict.equivalent is False:
            return verdict
        if overall and not verdict:
            overall = verdict
    return overall


def _compare_tree(prover: Prover, tree: Tree, places: np.ndarray, budget: Budget) -> Verdict:
    forest = prover.forest
    spans = tuple(tree.region.spans[index] for index in np.argsort(places))
    feature = np.append(places, LEAF).astype(np.int32)[tree.nodes.feature]
    labels = np.array([forest.classes.index(label) for label in tree.classes])[tree.labels]
    # The forest may decide unseen categories where the tree does not: they are not in its region.
    opened = [index for index, at in enumerate(places) if forest.domain.features[at].other]
    flat = flatten([tree.nodes], tree.domain.changed(opened, other=True))._replace(feature=feature)
    outcome = prover.check(flat, labels, Region(forest.domain, spans), budget)
    if outcome.cell is None:
        return Verdict(outcome.holds)
    row = outcome.cell.example()[None]
    values = [
        f.decode(value) for f, value in zip(tree.domain.features, row[0, places], strict=True)
    ]
    has_categories = any(feature.categories for feature in tree.domain.features)
    return Verdict(
        False,
        np.array([np.nan if v is None else v for v in values], object if has_categories else float),
        forest.classes[forest.decide(row)[0]],
        tree.classes[tree.decide(row[:, places])[0]],
    )


def _places(theirs: Domain, ours: Domain) -> np.ndarray:
    """Where each of the tree's features is among the forest's."""
    by_name = theirs.named and ours.named
    if len(theirs) != len(ours) or (by_name and None in map(theirs.find, ours.names)):
        raise BornAgainError(
            f"The tree was made for other features: it has {len(ours)} ({list_some(ours.names)}) "
            f"and the model has {len(theirs)} ({list_some(theirs.names)})."
        )
    places = [theirs.index(name) for name in ours.names] if by_name else range(len(ours))
    for feature, place in zip(ours.features, places, strict=True):
        other = theirs.features[place]
        if feature.categories != other.categories or feature.other > other.other:
            raise BornAgainError(
                f"The tree and the model encode {feature.name!r} differently, "
                "so they cannot be compared."
            )
    return np.array(places)


def _check_classes(forest: Forest, classes: tuple[Label, ...]) -> None:
    if unknown := [label for label in classes if label not in forest.classes]:
        raise BornAgainError(
            f"The tree has classes that the model lacks: {list_some(unknown)}. "
            f"The model's are {list_some(forest.classes)}."
        )
