"""The SHAP values of a table's rows, as users get them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Label, label_array
from bornagain.model.guarantee import Claim
from bornagain.questions.arguments import check_count
from bornagain.questions.shap import text
from bornagain.questions.shap.units import Scale
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.pickling import Pickled
from bornagain.text.direction import plain

if TYPE_CHECKING:
    import plotly.graph_objects as go

_NOISE = 1e-12  # as a share of a row's largest value: what is left when gains and losses cancel out
_TREND_ROWS = 2000
_LEAST_TREND_ROWS = 20


@dataclass(frozen=True, eq=False, repr=False)
class ShapValues(Pickled):
    """How far each feature moves each row's output from `base`, the background's mean output.

    A row of `table` plus `base` is the model's output for that row, in `unit`.
    """

    about: Claim
    domain: Domain
    classes: tuple[Label, ...]  # the decisions; none for a regressor without bands
    scored: tuple[Label, ...]  # the model's own classes, also under bands; none for a regressor
    column: int  # the position in `scored` of the class that is explained
    scale: Scale
    calibrated: bool
    base: float
    n_background: int

    # By row. `values` are NaN in a row that a stopped run did not reach.
    rows: np.ndarray = field(default_factory=partial(np.empty, (0, 0)))  # encoded
    labels: tuple[Any, ...] = ()
    label_names: tuple[Any, ...] = ()  # of the levels of the table's index
    decisions: np.ndarray = field(default_factory=partial(np.empty, 0, np.int32))
    values: np.ndarray = field(default_factory=partial(np.empty, (0, 0)))
    # What pushed a row toward its own decision is its sign times its `own_values`, which are those
    # for its own class if there are more than two classes. Otherwise they are `values`.
    own_values: np.ndarray | None = None
    signs: np.ndarray = field(default_factory=partial(np.empty, 0, np.int8))

    # The summary, which is all that `without_rows` keeps. By feature, `means` are the mean sizes of
    # the values, and `trends` their rank correlations with the feature, or 0 for a category.
    n_rows: int = 0
    n_finished: int = 0
    means: tuple[float, ...] = ()
    trends: tuple[float, ...] = ()

    @property
    def toward(self) -> Label | None:
        """The class that positive values push toward, or None for a regressor."""
        return self.scored[self.column] if self.scored else None

    @property
    def unit(self) -> str:
        """What the values add up to, such as "log-odds of yes"."""
        return plain(text.unit_text(self))

    @property
    def complete(self) -> bool:
        return self.n_finished == self.n_rows

    @property
    def table(self) -> pd.DataFrame:
        """The values, as rows by features."""
        return pd.DataFrame(self.values, self._index(), list(self.domain.names), copy=True)

    @property
    def importance(self) -> pd.Series:
        """The mean absolute value of each feature, largest first."""
        means = pd.Series(self.means, list(self.domain.names), name=f"mean |SHAP|, {self.unit}")
        return means.sort_values(ascending=False, kind="stable")

    def main_factors(self, n: int = 4) -> pd.DataFrame:
        """For each row, the names of the `n` features that pushed it most toward its own decision.

        A feature that pushed the other way is never named, so a row's last places may be None.
        """
        check_count("The number of factors", n, 1)
        index, names = self._index(), np.array([*self.domain.names, None], object)
        columns = [f"factor_{rank}" for rank in range(1, n + 1)]
        return pd.DataFrame(names[self.ranked(n)], index, columns, dtype=object)

    def to_frame(self, n_factors: int = 4) -> pd.DataFrame:
        """For each finished row its decision, its main factors, its output and its values."""
        factors, outputs = self.main_factors(n_factors), self.base + self.values.sum(axis=1)
        if self.scale in ("probability", "votes"):  # so that 0 is not written as -5e-17
            outputs = outputs.round(12) + 0.0
        totals = {"unit": self.unit, "base": self.base, "output": outputs}
        if self.classes:
            factors.insert(0, "prediction", label_array(self.classes)[self.decisions])
        table = pd.concat([factors.assign(**totals), self.table.add_prefix("shap_")], axis=1)
        return table[~np.isnan(outputs)]

    def figure(self, feature: str | int | None = None, *, row: int | None = None) -> "go.Figure":
        """A Plotly figure of the importance, of one `feature` along its range, or of one `row`.

        `row` is a position in `table`, and gives a waterfall.
        """
        from bornagain.questions.shap import figures  # Plotly loads slowly

        if feature is None and row is None:
            return figures.importance_figure(self)
        self._require_rows()
        if feature is not None:
            if row is not None:
                raise BornAgainError("Give either a feature or a row, not both.")
            return figures.effect_figure(self, self.domain.index(feature))
        if not (isinstance(row, Integral) and 0 <= row < self.n_rows):
            raise BornAgainError(f"row must be from 0 to {self.n_rows - 1:,}, not {row!r}.")
        if np.isnan(self.values[row, 0]):
            raise BornAgainError(f"The run was stopped before row {row}. Allow it more time.")
        return figures.waterfall_figure(self, int(row))

    def pushes(self) -> np.ndarray:
        """The values (rows, features) toward each row's own decision."""
        return self.signs[:, None] * (self.values if self.own_values is None else self.own_values)

    def ranked(self, n: int) -> np.ndarray:
        """The positions (rows, n) of the main factors, and -1 where a row has no further one."""
        pushes = np.nan_to_num(self.pushes())
        order = np.argsort(-pushes, axis=1, kind="stable")[:, :n]
        largest = np.abs(pushes).max(axis=1, keepdims=True)
        counts = np.take_along_axis(pushes, order, axis=1) > _NOISE * largest
        padding = [(0, 0), (0, n - order.shape[1])]
        return np.pad(np.where(counts, order, -1), padding, constant_values=-1)

    def summarised(self) -> "ShapValues":
        """These values with their summary filled in."""
        finished = np.flatnonzero(~np.isnan(self.values[:, 0]))
        some = finished[:: 1 + len(finished) // _TREND_ROWS]
        return replace(
            self,
            n_rows=len(self.values),
            n_finished=len(finished),
            means=tuple((np.nansum(np.abs(self.values), axis=0) / max(1, len(finished))).tolist()),
            trends=tuple(
                0.0 if feature.categories else _trend(self.rows[some, at], self.values[some, at])
                for at, feature in enumerate(self.domain.features)
            ),
        )

    def without_rows(self) -> "ShapValues":
        """Only the summary: the importance, the trends, the base and the unit."""
        arrays = ("rows", "decisions", "values", "signs")
        emptied: dict[str, Any] = {name: getattr(self, name)[:0].copy() for name in arrays}
        return replace(self, labels=(), label_names=(), own_values=None, **emptied)

    def without_bands(self) -> "ShapValues":
        """A regressor's values, whose main factors moved each prediction away from the base."""
        signs = np.where(self.values.sum(axis=1) < 0, -1, 1).astype(np.int8)
        return replace(self, about=replace(self.about, cutoff=None), classes=(), signs=signs)

    def renamed(self, classes: Sequence[Label], names: Sequence[str]) -> "ShapValues":
        """With other names for the classes and the features, by position."""
        classes = tuple(classes) if self.classes else ()
        scored = classes if self.scored == self.classes else self.scored
        return replace(self, classes=classes, scored=scored, domain=self.domain.renamed(names))

    def _index(self) -> pd.Index:
        self._require_rows()
        index = pd.Index(list(self.labels))
        return (
            index.set_names(self.label_names) if index.nlevels == len(self.label_names) else index
        )

    def _require_rows(self) -> None:
        if len(self.values) != self.n_rows:
            raise BornAgainError(
                "These SHAP values were saved without their rows, so only `importance` is left. "
                "Call shap_values again, or save the study with rows=True."
            )

    def __repr__(self) -> str:
        return text.shap_repr(self)

    def __str__(self) -> str:
        return text.shap_str(self)

    def _repr_html_(self) -> str:
        return text.shap_section(self)


def _trend(feature: np.ndarray, values: np.ndarray) -> float:
    """The rank correlation of a feature with its values, or 0 if too few rows can show one."""
    known = ~np.isnan(feature)
    feature, values = feature[known], values[known]
    if len(feature) < _LEAST_TREND_ROWS or not np.ptp(feature) or not np.ptp(values):
        return 0.0
    # Rows with the same value of the feature count as one point at their mean, so that a feature
    # with one very common value can have a trend too.
    _, which, counts = np.unique(feature, return_inverse=True, return_counts=True)
    means = (np.bincount(which, values) / counts)[which]
    if not np.ptp(means):
        return 0.0
    return float(np.corrcoef(pd.Series(feature).rank(), pd.Series(means).rank())[0, 1])
