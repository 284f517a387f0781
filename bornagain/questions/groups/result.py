"""What `compare_groups` counted, and the rates that follow from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bornagain.model.features import Label
from bornagain.model.guarantee import Claim
from bornagain.model.shares import RowKind
from bornagain.questions.groups import html, text
from bornagain.runtime.pickling import Pickled

_LEAST_NAMED = 5  # rows in a group that a shared file may name
_POOLED = f"(groups of under {_LEAST_NAMED} rows)"


@dataclass(frozen=True, eq=False, repr=False)
class GroupRates(Pickled):
    """A model's decisions in the `groups` of the column `by`. It holds counts, and no row.

    `decided` (groups, classes) counts the decisions. `outcomes` (groups, classes, 3) counts, among
    the rows whose true class is known, those that have a class, those that were given it, and
    those with both. Rates are of the class at `toward_index`.

    `strengths` has a value for each of `feature_names`, which is NaN where none was measured.
    `combined_strength` is that of all features together, on `n_held_back` rows.
    `by_feature` is the position of `by` among the features, if it is one.
    """

    by: str
    groups: tuple[Label, ...]
    classes: tuple[Label, ...]
    toward_index: int
    decided: np.ndarray
    outcomes: np.ndarray | None
    feature_names: tuple[str, ...]
    strengths: np.ndarray
    combined_strength: float | None
    n_held_back: int
    about: Claim
    by_feature: int | None = None
    rows: RowKind = RowKind.GIVEN
    left_out: int = 0  # rows that the model refuses

    @property
    def toward(self) -> Label:
        return self.classes[self.toward_index]

    @property
    def n_rows(self) -> int:
        return int(self.decided.sum())

    @property
    def rates(self) -> pd.DataFrame:
        """The rate of each decision: a row for each group, and a column for each class."""
        shares = self.decided / self.decided.sum(axis=1, keepdims=True)
        return pd.DataFrame(shares, self._index, list(self.classes))

    @property
    def table(self) -> pd.DataFrame:
        """By group: `rows`, `rate`, its 95% interval from `low` to `high`, `ratio` and `small`.

        The ratio is to the rate of the `reference` group. With true classes, the table also has
        `true_positive_rate` and `false_positive_rate`. Each of these three has its interval in
        the columns that add `_low` and `_high` to its name.
        """
        return self._table.copy()

    @property
    def reference(self) -> Label:
        """The group with the highest rate. Small groups count only if all are small."""
        return self.groups[self._reference]

    @property
    def proxies(self) -> pd.Series:
        """How well each feature alone reveals the group, from 0 to 1, strongest first."""
        strengths = pd.Series(self.strengths, list(self.feature_names), name="strength").dropna()
        return strengths.rename_axis("feature").sort_values(ascending=False, kind="stable")

    def renamed(self, classes: tuple[Label, ...], names: tuple[str, ...]) -> "GroupRates":
        """The same figures under other names for the classes and the features."""
        by = self.by if self.by_feature is None else names[self.by_feature]
        return replace(self, by=by, classes=tuple(classes), feature_names=tuple(names))

    def without_rows(self) -> "GroupRates":
        """With the tiniest groups pooled, since their figures would describe single rows."""
        tiny = self.decided.sum(axis=1) < _LEAST_NAMED
        if not tiny.any():
            return self

        def pooled(counts: np.ndarray) -> np.ndarray:
            return np.concatenate([counts[~tiny], counts[tiny].sum(axis=0, keepdims=True)])

        named = (group for group, hide in zip(self.groups, tiny, strict=True) if not hide)
        outcomes = None if self.outcomes is None else pooled(self.outcomes)
        groups = (*named, _POOLED)
        return replace(self, groups=groups, decided=pooled(self.decided), outcomes=outcomes)

    def __repr__(self) -> str:
        return text.summary(self)

    def _repr_html_(self) -> str:
        return html.in_notebook(self)

    @property
    def _index(self) -> pd.Index:
        return pd.Index(list(self.groups), name=self.by)

    @property
    def _reference(self) -> int:
        sizes = self.decided.sum(axis=1)
        rates, small = self.decided[:, self.toward_index] / sizes, sizes < text.SMALL
        return int(np.where(small & ~small.all(), -1, rates).argmax())

    @cached_property
    def _table(self) -> pd.DataFrame:
        sizes, hits = self.decided.sum(axis=1), self.decided[:, self.toward_index]
        table = pd.DataFrame({"rows": sizes}, self._index)
        table[["rate", "low", "high"]] = _shares(hits, sizes)
        figures = {"ratio": _ratios(hits, sizes, self._reference)}
        if self.outcomes is not None:
            actual, given, both = self.outcomes[:, self.toward_index].T
            others = self.outcomes[:, :, 0].sum(axis=1) - actual
            figures["true_positive_rate"] = _shares(both, actual)
            figures["false_positive_rate"] = _shares(given - both, others)
        for name, values in figures.items():
            table[name] = values[:, 0]
        table["small"] = sizes < text.SMALL
        for name, values in figures.items():
            table[[f"{name}_low", f"{name}_high"]] = values[:, 1:]
        return table


def _shares(hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each share with the ends of its 95% Wilson interval, or NaN if it is a share of no rows."""
    from scipy import stats  # slow to import

    shares = np.full((len(sizes), 3), np.nan)
    for at in np.flatnonzero(sizes):
        k, n = int(hits[at]), int(sizes[at])
        # Testing the share against itself spares SciPy the search for a p-value that is not used.
        shares[at] = k / n, *stats.binomtest(k, n, k / n).proportion_ci(method="wilson")
    return shares


def _ratios(hits: np.ndarray, sizes: np.ndarray, reference: int) -> np.ndarray:
    """Each rate over that of the reference, with Katz's 95% interval where that is defined."""
    from scipy import stats

    ratios = np.full((len(sizes), 3), np.nan)
    for at in range(len(sizes)) if hits[reference] else ():
        risk = stats.contingency.relative_risk(
            int(hits[at]), int(sizes[at]), int(hits[reference]), int(sizes[reference])
        )
        ratios[at, 0] = risk.relative_risk
        if at != reference and hits[at] > 0 and (hits < sizes)[[at, reference]].any():
            ratios[at, 1:] = risk.confidence_interval()
    return ratios
