"""How many rows a list of rules covers, and how often the forest is right on them."""

from dataclasses import dataclass, replace

import numpy as np

from bornagain.model.rules import NO_RULE, Rule, Rules
from bornagain.model.shares import RowKind, Share


@dataclass(frozen=True)
class Coverage:
    """Counts on the `n_rows` rows of one `kind` that lie in the rules' region.

    Without a `kind`, they are the rows that the rules were chosen for. Per rule, `inside` counts
    its rows, `added` those that no rule before it covers, and `accuracy` is the forest's on all its
    rows. `by_class` holds (covered, all) for each of the forest's classes, if those are known.
    """

    kind: RowKind | None
    n_rows: int
    inside: tuple[int, ...]
    added: tuple[int, ...]
    accuracy: tuple[Share | None, ...]
    by_class: tuple[tuple[int, int], ...] = ()
    covered_accuracy: Share | None = None
    other_accuracy: Share | None = None

    @classmethod
    def recorded(cls, rules: Rules) -> "Coverage":
        reach = rules.reach
        covered = np.bincount(labels_of(rules), reach.added, len(rules.classes)).astype(int)
        by_class = tuple(zip(covered.tolist(), reach.by_class, strict=True))
        unknown = (None,) * len(rules)
        return cls(None, sum(reach.by_class), reach.inside, reach.added, unknown, by_class)

    @classmethod
    def of(
        cls,
        rules: Rules,
        kind: RowKind,
        rows: np.ndarray,
        y: np.ndarray | None = None,
        answers: np.ndarray | None = None,
    ) -> "Coverage":
        """For encoded rows, with their true classes (-1 if unknown) and the forest's."""
        counts, places, labels = rules.region.contains(rows), rules.apply(rows), labels_of(rules)
        covered, truth = places != NO_RULE, np.full(len(rows), -1) if y is None else y
        given = np.append(labels, -1)[places] if answers is None else answers

        def accuracy(among: np.ndarray) -> Share | None:
            return Share.of((given == truth)[among & (truth >= 0)], kind)

        inside = [covered & rule.region.contains(rows) for rule in rules]
        coverage = cls(
            kind,
            int(counts.sum()),
            tuple(int(each.sum()) for each in inside),
            tuple(np.bincount(places[covered], minlength=len(rules)).tolist()),
            tuple(map(accuracy, inside)),
            covered_accuracy=accuracy(covered),
        )
        if answers is None:
            return coverage
        by_class = tuple(
            (int((answers[covered] == label).sum()), int((answers[counts] == label).sum()))
            for label in range(len(rules.classes))
        )
        return replace(coverage, by_class=by_class, other_accuracy=accuracy(counts & ~covered))

    @property
    def n_covered(self) -> int:
        return sum(self.added)

    @property
    def share(self) -> float:
        return self.n_covered / max(1, self.n_rows)

    @property
    def curve(self) -> list[float]:
        """The share of the rows under the first 0, 1, 2, ... rules."""
        return [total / max(1, self.n_rows) for total in np.cumsum([0, *self.added]).tolist()]


def labels_of(rules: Rules) -> np.ndarray:
    """The index of each rule's class."""
    return np.array([rules.classes.index(rule.prediction) for rule in rules], int)


def extended(rules: Rules, more: tuple[Rule, ...], rows: np.ndarray) -> Rules:
    """With more proven rules at the end. `rows` are those that the list was chosen for."""
    rules = replace(rules, rules=(*rules, *more))
    if rules.reach.sampled_from:
        rows = rows[rules.region.contains(rows)]
        rows = rows[sampling_order(len(rows))[: sum(rules.reach.by_class)]]
    coverage = Coverage.of(rules, RowKind.GIVEN, rows)
    return replace(rules, reach=replace(rules.reach, inside=coverage.inside, added=coverage.added))


def sampling_order(n_rows: int) -> np.ndarray:
    """The order in which rows join a sample. It is fixed, so that a sample can be drawn again."""
    return np.random.default_rng(0).permutation(n_rows)
