"""The public call `compare_groups`."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Set
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.matching import has_names, match_columns, prediction_column
from bornagain.model.refusals import Refusals
from bornagain.model.rows import as_frame, feature_columns
from bornagain.questions.arguments import class_index, label_indices
from bornagain.questions.groups.grouping import group_rows
from bornagain.questions.groups.proxies import find_proxies
from bornagain.questions.groups.result import GroupRates
from bornagain.readers.checks import final_check
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import Budget, Cancel, Progress, checkpoint
from bornagain.runtime.errors import BornAgainError

_CHECKED_ROWS = 5000  # at most so many, spread over the table, are put to the model itself
_ROWS_AT_ONCE = 50_000


class _Column(NamedTuple):
    """The values that define the groups, and their `title` in `X` if they came from there."""

    values: pd.Series
    name: str
    title: Any = None


def compare_groups(
    forest: Any,
    X: Any,
    by: Any,
    y: Any = None,
    toward: Label | None = None,
    *,
    edges: Iterable[float] | None = None,
    time_limit: float | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> GroupRates:
    """The rate of a model's decisions in each group of rows, and the features that reveal it.

    by: a column of `X`, or a value for each row. The model need not use it. Empty cells form a
        group, and a column of more than ten different numbers is cut near its quartiles.
    y: the rows' true classes, which add error rates. Rows with an empty one count only elsewhere.
    toward: the class whose rate is compared, by default the last.
    edges: where to cut a numeric column. A value on an edge is in the upper range.
    time_limit, progress, cancel: as in `convert`. A call that is stopped raises an error.

    Rows that the model itself refuses are left out, with a warning.
    """
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    if X is None:
        raise BornAgainError("Rates are counted on rows, so compare_groups needs X.")
    with budget.reading():
        frame = as_frame(X)
        if not len(frame):
            raise BornAgainError("`X` has no rows.")
        _check_order(X, by=by, y=y)
        forest = load_forest(read_model(forest, X))
        toward_index, column = class_index(forest, toward), _group_column(forest.domain, frame, by)
        truth = None if y is None else _true_classes(forest, frame, y)
        if _is_spare(forest.domain, frame, column.title):
            X = frame.drop(columns=column.title)
            X = X.to_numpy() if not has_names(frame.columns) else X
        X, takes = _taken(forest, X, len(frame))
        grouping = group_rows(column.values[takes], column.name, edges)
        rows, decisions = _decide(forest, X, budget)
        forest = _checked(forest, X, len(rows))
        own = _feature_of(forest.domain, X, frame, column)
        others = [index for index in range(len(forest.domain)) if index != own]
        proxies = find_proxies(rows, grouping.codes, others, forest.domain.unordered)
    shape = len(grouping.labels), len(forest.classes)
    strengths = np.full(len(forest.domain), np.nan)
    if proxies is not None:
        strengths[others] = proxies.alone
    return GroupRates(
        by=column.name if own is None else forest.feature_names[own],
        groups=grouping.labels,
        classes=forest.classes,
        toward_index=toward_index,
        decided=_count(grouping.codes, decisions, shape),
        outcomes=None
        if truth is None
        else _outcomes(grouping.codes, decisions, truth[takes], shape),
        feature_names=forest.feature_names,
        strengths=strengths,
        combined_strength=None if proxies is None else proxies.together,
        n_held_back=0 if proxies is None else proxies.n_rows,
        about=Claim.about(forest),
        by_feature=own,
        left_out=len(frame) - len(rows),
    )


def _group_column(domain: Domain, frame: pd.DataFrame, by: Any) -> _Column:
    if not isinstance(by, str | Integral):
        values = _per_row(by, frame, "by")
        return _Column(values, "group" if values.name is None else str(values.name))
    n_named = list(frame.columns).count(by)
    if n_named > 1:
        raise BornAgainError(f"`X` has more than one column named {by!r}. Rename one.")
    if n_named:
        return _Column(frame[by], str(by), by)
    if isinstance(by, str) and (index := domain.find(by)) is not None:
        # The table has it under another spelling, without names, or spread over dummies.
        return _Column(feature_columns(domain, frame, [index]).iloc[:, 0], domain.names[index])
    raise BornAgainError(
        f"The table has no column {by!r}. Its columns are {list_some(frame.columns, 30)}. "
        "Name one of them, or give a value for each row."
    )


def _per_row(given: Any, frame: pd.DataFrame, argument: str) -> pd.Series:
    """An argument with one value for each row, in the rows' order."""
    given = given.to_pandas() if hasattr(given, "to_pandas") else given
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping | Set)
    if not is_list or getattr(given, "ndim", 1) != 1:
        raise BornAgainError(
            f"`{argument}` must hold one value for each row of `X`, in one column. "
            f"It is a {type(given).__name__}"
            + (f" of shape {given.shape}." if hasattr(given, "shape") else ".")
        )
    values = pd.Series(given)
    if len(values) != len(frame):
        raise BornAgainError(
            f"`{argument}` has {len(values):,} values, but `X` has {len(frame):,} rows. "
            "Give one value for each row."
        )
    return values


def _check_order(X: Any, **arguments: Any) -> None:
    """Values go by position, so a Series whose labels say otherwise is refused."""
    for name, given in arguments.items():
        if not (isinstance(X, pd.DataFrame) and isinstance(given, pd.Series | pd.DataFrame)):
            continue
        ours, theirs = X.index, given.index
        if len(ours) == len(theirs) and not ours.equals(theirs) and theirs.isin(ours).all():
            raise BornAgainError(
                f"`{name}` has the row labels of `X` in another order. To match them by label, "
                f"give {name}.loc[X.index]. To match by position, give {name}.to_numpy()."
            )


def _true_classes(forest: Forest, frame: pd.DataFrame, y: Any) -> np.ndarray:
    labels = _per_row(y, frame, "y")
    return label_indices(labels, forest.classes, forest.cutoff, len(frame), ("y", "X"))


def _is_spare(domain: Domain, frame: pd.DataFrame, title: Any) -> bool:
    """Whether the groups' column is one too many for features that are matched by position."""
    if title is None or (domain.named and has_names(frame.columns)):
        return False
    n_columns = frame.shape[1] - (prediction_column(domain, frame.columns) is not None)
    return n_columns == len(domain.input_types.spread_names or domain.features) + 1


def _taken(forest: Forest, X: Any, n_rows: int) -> tuple[Any, np.ndarray]:
    """The rows that the model takes, and which those are."""
    if all(forest.routes_missing) and all(f.other for f in forest.domain.features if f.categories):
        return X, np.ones(n_rows, bool)
    refusals = Refusals.by(forest, X)
    if not refusals.some:
        return X, np.ones(n_rows, bool)
    warnings.warn(refusals.note, stacklevel=3)
    return refusals.kept(X), refusals.takes


def _decide(forest: Forest, X: Any, budget: Budget) -> tuple[np.ndarray, np.ndarray]:
    """The encoded rows, and the index of each one's class."""
    forest = forest.for_types(X)
    rows, parts = forest.encode(X), []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        budget.report(phase="deciding the rows", done=start, total=len(rows))
        checkpoint()
        parts.append(forest.decide(rows[start : start + _ROWS_AT_ONCE]))
    budget.report(phase="looking for proxies", done=len(rows))
    return rows, np.concatenate(parts)


def _checked(forest: Forest, X: Any, n_rows: int) -> Forest:
    """The forest with the table's names, after the final check on some rows as they were given."""

    def some(most: int) -> Any:
        return Refusals(np.arange(n_rows) % -(-n_rows // most) == 0, ()).kept(X)

    # The first call compares the table's rows. The second needs only their types.
    return final_check(forest.with_data(some(_CHECKED_ROWS))[0], some(100))


def _feature_of(domain: Domain, X: Any, frame: pd.DataFrame, column: _Column) -> int | None:
    """The position of the feature that the groups' column is, if it is one."""
    if column.title is None or domain.input_types.dummies:
        return domain.find(column.name)
    titles = as_frame(X).columns
    if len(titles) < frame.shape[1]:
        return None
    matched = [titles[position] for position in match_columns(domain, titles).positions]
    return matched.index(column.title) if column.title in matched else None


def _count(groups: np.ndarray, labels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    cells = np.ravel_multi_index((groups, labels), shape)
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def _outcomes(
    groups: np.ndarray, decisions: np.ndarray, truth: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    known, right = truth >= 0, truth == decisions
    counted = ((known, truth), (known, decisions), (right, truth))
    return np.stack([_count(groups[rows], labels[rows], shape) for rows, labels in counted], axis=2)
