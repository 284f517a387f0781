"""Rows that a model itself would refuse, which are named and left out."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from bornagain.model.dummies import with_text_dummies
from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.rows import as_frame, feature_columns, unseen_in
from bornagain.runtime.phrases import counted

_NAMED = 3  # rows


class Refusals(NamedTuple):
    """Which rows the model `takes`, and for the first few of the others, why not."""

    takes: np.ndarray
    reasons: tuple[str, ...]

    @classmethod
    def among(
        cls, domain: Domain, data: Any, takes_missing: Sequence[bool], only: list[int] | None = None
    ) -> "Refusals":
        """With `only`, just the features at those positions are looked at."""
        wanted = list(range(len(domain))) if only is None else only
        columns = feature_columns(domain, data, wanted)
        domain = with_text_dummies(domain, columns) if only is None else domain
        takes, reasons = np.ones(len(columns), bool), {}
        for position, index in enumerate(wanted):
            if (feature := domain.features[index]).categories:
                column = columns.iloc[:, position]
                takes &= ~(unseen := unseen_in(feature, column))
                for row in np.flatnonzero(unseen)[:_NAMED].tolist():
                    (value,) = column.iloc[row : row + 1].tolist()
                    reasons[row] = f"{feature.name!r} has no category {value!r}"
        needed = [index for index in wanted if not takes_missing[index]]
        gaps = columns.iloc[:, np.isin(wanted, needed)].isna().to_numpy(bool)
        for row in np.flatnonzero(gaps.any(axis=1))[:_NAMED].tolist():
            reasons[row] = f"{domain.names[needed[gaps[row].argmax()]]!r} is missing"
        first = sorted(reasons.items())[:_NAMED]
        return cls(takes & ~gaps.any(axis=1), tuple(f"row {at + 1}: {why}" for at, why in first))

    @classmethod
    def by(cls, forest: Forest, data: Any) -> "Refusals":
        return cls.among(forest.domain, data, forest.routes_missing)

    @property
    def some(self) -> bool:
        """If it is all rows, then the table is the wrong one, and encoding it will say why."""
        return bool(self.takes.any() and not self.takes.all())

    @property
    def note(self) -> str:
        count = int((~self.takes).sum())
        rest = "; ..." * (count > len(self.reasons))
        rows = counted(count, "row")
        return f"Left out {rows} that the model refuses ({'; '.join(self.reasons)}{rest})."

    def kept(self, data: Any) -> Any:
        """The other rows, in the form that they came in."""
        if not self.some:
            return data
        if sparse.issparse(data):
            return data.tocsr()[self.takes]
        return (data if isinstance(data, np.ndarray) else as_frame(data))[self.takes]


def taken_rows(forest: Forest, data: Any) -> Any:
    """The reference rows without those that the model refuses. A warning names those."""
    if all(forest.routes_missing) and not any(each.categories for each in forest.domain.features):
        return data
    if (refusals := Refusals.by(forest, data)).some:
        warnings.warn(refusals.note, stacklevel=3)
    return refusals.kept(data)
