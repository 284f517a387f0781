"""The one form that every supported model is read into."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Literal

import numpy as np

from bornagain.migrations.pickles import forward
from bornagain.model.arithmetic import Arithmetic, Cutoff, magnitude, make_scoring
from bornagain.model.column_order import (
    check_scale,
    refuse_better_order,
    refuse_other_order,
    refuse_target,
)
from bornagain.model.features import Domain, Label, as_labels, label_array
from bornagain.model.matching import Matching, has_names, match_columns
from bornagain.model.nodes import LEAF, Nodes, flatten, joined_codes
from bornagain.model.origin import Compared, ModelLink, Origin
from bornagain.model.probabilities import probabilities
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.rows import (
    as_frame,
    encode,
    feature_columns,
    learn_domain,
    refuse_near_thresholds,
)
from bornagain.model.scoring import Scoring, decide_rows, find_leaves
from bornagain.model.splits import FlatForest, as_chain
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.pickling import Pickled


def hyperplanes(domain: Domain, flat: FlatForest, trees: list[Nodes]) -> list[np.ndarray]:
    tests = np.flatnonzero((flat.feature != LEAF) & (np.abs(flat.threshold) < LARGEST))
    tests = tests[np.argsort(flat.feature[tests], kind="stable")]
    starts = np.searchsorted(flat.feature[tests], np.arange(1, len(domain)))
    cuts = [np.unique(thresholds) for thresholds in np.split(flat.threshold[tests], starts)]
    if (codes := joined_codes(trees)) is not None:
        at = np.flatnonzero(codes)
        for index, members in set(zip(flat.feature[at].tolist(), codes[at], strict=True)):
            links = as_chain(domain.features[index], members)[0]
            cuts[index] = np.union1d(cuts[index], links[links >= 0])
    return cuts


@dataclass(frozen=True, eq=False)
class Member:
    """One tree of a forest. `scores` is (nodes, `Forest.scored`); only leaves count."""

    nodes: Nodes
    scores: np.ndarray

    def simplified(self, region: Region) -> "Member":
        """The same scores on `region`, without the tests that it decides or that change nothing."""
        nodes, reached = self.nodes.bypass(*self.nodes.reaches(region))
        nodes, kept = nodes.merged(self.scores[reached])
        return Member(nodes, self.scores[reached[kept]])

    @cached_property
    def has_usable_scores(self) -> bool:
        usable = np.abs(self.scores) < 1e30
        return bool(usable.all() or usable[self.nodes.is_leaf].all())

    def with_hard_votes(self) -> "Member":
        """This tree with one vote for each leaf's best class."""
        return Member(self.nodes, np.eye(self.scores.shape[1])[self.scores.argmax(axis=1)])


forward(__name__)

Vote = Literal["soft", "hard", "boosted"]

_LEAVES_AT_ONCE = 2**21
_ROWS_FOR_COLUMN_CHECKS = 50_000  # at most, spread evenly: each check copies them


@dataclass(frozen=True, eq=False, repr=False)
class Forest(Pickled):
    """Trees with a score per leaf and class, and the arithmetic that turns their sum into a class.

    `routes_missing` says per feature whether the source model has a rule for a missing value.
    `own_vote` is false once the vote is no longer the source model's. A boosted model adds
    `round_size` trees in each round. `random_cuts` says that thresholds were drawn at random.

    `origin` says how far the reading has been checked. Once there are reference rows, `matching`
    says how their columns were matched, and `checked_rows` on how many of them the reading was
    compared with the model's own predictions. `why_unchecked` is set once its `predict` has failed.
    """

    domain: Domain
    classes: tuple[Label, ...]
    members: tuple[Member, ...]
    vote: Vote
    routes_missing: tuple[bool, ...]
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    own_vote: bool = True
    round_size: int = 1
    random_cuts: bool = False
    origin: Origin = Origin.UNCHECKED
    matching: Matching | None = None
    checked_rows: int = 0
    link: ModelLink | None = None
    all_trees: int | None = None  # of the model, once `first` has left some out
    why_unchecked: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", as_labels(self.classes, "classes"))
        if not self.members:
            raise BornAgainError("The model has no trees.")
        if len(self.routes_missing) != len(self.domain):
            raise BornAgainError("The model's parts disagree on the number of features.")
        for number, member in enumerate(self.members):
            if member.scores.shape != (len(member.nodes), len(self.scored)):
                raise BornAgainError(f"Tree {number} lacks one score per node and class.")
            if not member.has_usable_scores:
                raise BornAgainError(
                    f"Tree {number} has a leaf whose score is not a usable number."
                )
            if member.nodes.feature.max() >= len(self.domain):
                raise BornAgainError(f"Tree {number} tests a feature that the model lacks.")
        base, divisor = self.arithmetic.base, self.arithmetic.divisor
        if len(base) not in (0, len(self.scored)) or not all(abs(score) < 1e30 for score in base):
            raise BornAgainError("The model lacks one finite starting score per class.")
        if not 1e-30 < divisor < 1e30:
            raise BornAgainError("The weights of the model's trees do not have a positive sum.")
        for feature, routed in zip(self.domain.features, self.routes_missing, strict=True):
            if feature.missing and not routed:
                raise BornAgainError(
                    f"The model has no rule for a missing {feature.name!r}. "
                    "Fill such values in, or train it behind an imputer."
                )

    def __repr__(self) -> str:
        return (
            f"<Forest: {self.n_trees} trees, {len(self.domain)} features, "
            f"{len(self.classes)} classes, {self.vote} vote>"
        )

    def __getstate__(self) -> dict[str, Any]:
        # Leaves the cached arrays out, which would double what is sent to a worker.
        return {each.name: getattr(self, each.name) for each in fields(self)} | {"link": None}

    @property
    def n_trees(self) -> int:
        return len(self.members)

    @property
    def scored(self) -> tuple[Label, ...]:
        """What the members' columns of scores stand for: the classes, unless those are bands."""
        return self.arithmetic.steps.scored if self.arithmetic.steps else self.classes

    @property
    def cutoff(self) -> Cutoff | None:
        return self.arithmetic.steps.cutoff if self.arithmetic.steps else None

    @property
    def shares_votes(self) -> bool:
        """Whether the classes' totals are shares of a vote, and not scores."""
        return self.vote != "boosted" and self.cutoff is None

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.domain.names

    def predict(self, X: Any) -> np.ndarray:
        """The source model's class for each row, in its own labels."""
        forest = self.for_types(X)
        return label_array(self.classes)[forest.decide(forest.encode(X))]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The source model's probabilities (rows, classes), whatever the cut-off or bands."""
        forest = self.for_types(X)
        return forest.probabilities(forest.encode(X))

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """As `predict_proba`, for encoded rows. The columns are those of `scored`."""
        if self.vote == "hard" and self.own_vote and self.n_trees == 1:
            raise BornAgainError(
                "This is one tree of classes, so it has no probabilities. Use predict."
            )
        uncut = self
        if self.cutoff:
            arithmetic = replace(self.arithmetic, steps=None)
            uncut = replace(self, classes=self.scored, arithmetic=arithmetic)
        return probabilities(uncut.evaluate(rows)[1], self.arithmetic, self.vote)

    def encode(self, data: Any) -> np.ndarray:
        return encode(self.domain, data, np.array(self.routes_missing))

    def decide(self, rows: np.ndarray) -> np.ndarray:
        """The index of the class of each encoded row."""
        return self.evaluate(rows)[0]

    def evaluate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each encoded row's class index, and its final scores (rows, classes)."""
        labels, totals = np.empty(len(rows), np.int32), np.empty((len(rows), len(self.classes)))
        step = max(1, _LEAVES_AT_ONCE // self.n_trees)
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            decide_rows(self.scoring, self.leaves(rows[part]), totals[part], labels[part])
        return labels, totals

    def leaves(self, rows: np.ndarray) -> np.ndarray:
        """The leaf that each encoded row reaches in each tree, as an index into `flat`."""
        leaves = np.empty((len(rows), self.n_trees), np.int32)
        find_leaves(self.flat, np.require(rows, np.float64, ["C", "W"]), leaves)
        return leaves

    def hyperplanes(self) -> list[np.ndarray]:
        """For each feature, the sorted thresholds (or category codes) at which a tree tests it."""
        return hyperplanes(self.domain, self.flat, [member.nodes for member in self.members])

    def n_cells(self) -> int:
        """How many cells the hyperplanes cut the domain into."""
        return math.prod(
            min(len(cuts) + 1, feature.n_codes or len(cuts) + 1) + feature.missing
            for feature, cuts in zip(self.domain.features, self.hyperplanes(), strict=True)
        )

    def with_vote(self, vote: str) -> "Forest":
        if vote not in ("soft", "hard"):
            raise BornAgainError(f"The vote must be 'soft' or 'hard', not {vote!r}.")
        if vote == self.vote:
            return self
        if self.arithmetic.voters or (self.arithmetic.output and self.vote == "soft"):
            raise BornAgainError("A calibrated or voting model has no vote to choose.")
        if self.vote == "boosted":
            raise BornAgainError(
                "A boosted model or a regressor adds up scores and has no vote to choose."
            )
        if vote == "soft":
            raise BornAgainError(
                "This forest holds only each leaf's class, so it has no soft vote."
            )
        members = tuple(member.with_hard_votes() for member in self.members)
        return replace(self, members=members, vote="hard", own_vote=False)

    def first(self, n_trees: int) -> "Forest":
        """The first trees only; for a boosted model, the first rounds."""
        rounds = self.n_trees // self.round_size
        if not (isinstance(n_trees, Integral) and 1 <= n_trees <= rounds):
            raise BornAgainError(f"n_trees must be from 1 to {rounds}, not {n_trees!r}.")
        if self.arithmetic.voters and n_trees < rounds:
            raise BornAgainError("A voting model has no first trees. Convert one of its models.")
        members, divisor = self.members[: n_trees * self.round_size], self.arithmetic.divisor
        is_weighted = self.arithmetic.output or self.arithmetic.link == "adaboost"
        if divisor == rounds and not self.arithmetic.voters:
            divisor = float(n_trees)
        elif divisor != 1 and n_trees < rounds and self.vote == "boosted" and is_weighted:
            divisor = float(sum(member.scores.max() for member in members))  # AdaBoost's weights
        arithmetic = replace(self.arithmetic, divisor=divisor)
        all_trees = self.all_trees or (self.n_trees if n_trees < rounds else None)
        return replace(self, members=members, arithmetic=arithmetic, all_trees=all_trees)

    def restated(self, **changes: Any) -> "Forest":
        """As `replace`, for changes that leave the trees and the arithmetic as they are."""
        forest = replace(self, **changes)
        sizes = [[each.n_codes for each in f.domain.features] for f in (self, forest)]
        built = ("scoring", "magnitude") + ("flat",) * (sizes[0] == sizes[1])
        vars(forest).update({name: vars(self)[name] for name in built if name in vars(self)})
        return forest

    def with_missing(self, features: Iterable[str | int]) -> "Forest":
        """This forest with the missing values of some features added to its domain."""
        indices = list(map(self.domain.index, features))
        return self.restated(domain=self.domain.changed(indices, missing=True)) if indices else self

    def with_data(self, data: Any, budget: Budget | None = None) -> tuple["Forest", np.ndarray]:
        """This forest on the domain that reference rows show, and those rows encoded.

        The reading is checked on the rows, as far as `budget` allows: see `check_rows`.
        """
        forest = self.for_types(data)
        domain, rows = learn_domain(forest.domain, data, np.array(self.routes_missing))
        forest.check_column_order(data)
        check_scale(domain, rows, forest.hyperplanes())
        matching = self.matching or match_columns(self.domain, as_frame(data).columns)
        forest = forest.restated(domain=domain, matching=matching)
        link = forest.link
        return forest.after(link.check(forest, data, budget)) if link else forest, rows

    def after(self, compared: Compared) -> "Forest":
        """This forest with the outcome of a comparison with its model."""
        return self.restated(
            checked_rows=max(self.checked_rows, compared.n_rows),
            why_unchecked=compared.failure or self.why_unchecked,
        )

    def check_rows(self, data: Any, budget: Budget | None = None) -> int:
        """Compare the reading with the model on rows as the user gave them, and say on how many.

        A fitted object is asked. For a file, the rows may have a column of its predictions.
        A difference raises an error that shows the row.
        """
        return 0 if self.link is None else self.link.check(self, data, budget).n_rows

    def for_types(self, data: Any) -> "Forest":
        """This forest as it decides rows of these number types."""
        if not self.domain.input_types.scaled:
            return self
        whole = self.link.for_types(feature_columns(self.domain, data)) if self.link else None
        if whole is None:
            refuse_near_thresholds(self.domain, data, self.flat.feature, self.flat.threshold)
            return self
        members = whole.members[: self.n_trees]
        members = (
            members if self.own_vote else tuple(member.with_hard_votes() for member in members)
        )
        domain = replace(self.domain, input_types=whole.domain.input_types)
        return replace(self, members=members, domain=domain, link=whole.link)

    def check_column_order(self, data: Any, labels: np.ndarray | None = None) -> None:
        """Refuse named columns that were matched by position and cannot be the features.

        `labels` are the rows' true class indices, or -1. They show more than thresholds can.
        """
        if self.domain.named:
            return
        columns = as_frame(data).columns
        matching = match_columns(self.domain, columns)
        if matching.by == "name" or not has_names(columns):
            return
        some = slice(None, None, 1 + len(as_frame(data)) // _ROWS_FOR_COLUMN_CHECKS)
        titles, rows = matching.columns, self.encode(as_frame(data).iloc[some])
        numeric = [not feature.categories for feature in self.domain.features]
        cuts = [c if keep else c[:0] for c, keep in zip(self.hyperplanes(), numeric, strict=True)]
        numbers = np.where(numeric, rows, np.nan)
        refuse_target(titles, numbers, cuts, self.classes, self.random_cuts)
        refuse_other_order(titles, numbers, cuts)
        if labels is not None:
            labels = labels[some]
            refuse_better_order(titles, rows, labels, np.flatnonzero(numeric).tolist(), self.decide)

    def within(self, within: Any) -> tuple["Forest", Region]:
        """The region that `within` describes, and this forest on a domain that holds it."""
        spans: tuple[Span, ...] = Region.parse(self.domain, within).spans
        forest = self.with_missing(index for index, span in enumerate(spans) if span.missing)
        return forest, Region(forest.domain, spans)

    @cached_property
    def flat(self) -> FlatForest:
        return flatten([member.nodes for member in self.members], self.domain)

    @cached_property
    def scoring(self) -> Scoring:
        scores = np.concatenate([member.scores for member in self.members], dtype=np.float64)
        scores = np.ascontiguousarray(scores)
        scores[self.flat.feature != LEAF] = 0.0
        return make_scoring(self.arithmetic, scores, self.flat.roots)

    @cached_property
    def magnitude(self) -> float:
        """A bound on the size of any partial sum of scores."""
        return magnitude(self.scoring.scores, self.scoring.base, self.flat.roots)
