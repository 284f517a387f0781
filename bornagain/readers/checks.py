"""Check a reading: a forest must decide as its model does, before anything is proven about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bornagain.model.arithmetic import Cutoff
from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.matching import prediction_column
from bornagain.model.origin import Origin
from bornagain.model.outputs import is_regressor
from bornagain.model.rows import as_frame, class_indices, decode, feature_columns
from bornagain.model.unnamed import is_unnamed
from bornagain.readers.cutoffs import with_cutoff
from bornagain.readers.dummies import Categories, with_dummies
from bornagain.readers.live import CutModel, as_fitted, own_predictions
from bornagain.readers.probes import probe_rows
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

Types = Mapping[str, np.dtype]  # of the features that do not come as float64
_Answers = Callable[[slice], np.ndarray | None]  # the model's classes for some of the rows

_FIRST_ROWS = 256
_MOST_WORK = 1_000_000  # rows times (trees + features) between two looks at the clock
_SHOWN = 30  # values of a row


def linked(
    forest: Forest, model: Any = None, reread: Callable[[Types], Forest] | None = None
) -> Forest:
    """The forest with its way back to the model. A fitted object is compared with it at once."""
    link = _Link(forest, model, reread if forest.domain.intake.scaled else None)
    if model is not None and not (is_regressor(forest) and forest.cutoff is None) and link.probe():
        forest = forest.restated(origin=Origin.MODEL)
    return forest.restated(link=link)


def cut_and_checked(forest: Forest, cutoff: Cutoff) -> Forest:
    """The forest under a user's cut-off. A fitted object's own output, so cut, is compared."""
    cut, link = with_cutoff(forest, cutoff), forest.link
    if not isinstance(link, _Link) or link.model is None:
        return cut  # a column of predictions is still the model's own
    if link._changed():
        return cut.restated(link=None, origin=Origin.UNCHECKED)
    whole, reread = with_cutoff(link.forest, cutoff), link.reread
    model = link.model.model if isinstance(link.model, CutModel) else link.model
    whole = linked(
        whole.restated(origin=Origin.UNCHECKED),
        CutModel(model, whole.cutoff or cutoff, whole.classes),
        None if reread is None else lambda types: with_cutoff(reread(types), cutoff),
    )
    return cut.restated(link=whole.link, origin=whole.origin, checked_rows=0)


def grouped_and_checked(forest: Forest, declared: Categories) -> Forest:
    """The forest with some columns declared to be dummies. A fitted object is compared again."""
    grouped, link = with_dummies(forest, declared), forest.link
    if not isinstance(link, _Link):
        return grouped
    if link._changed():
        return grouped.restated(origin=Origin.UNCHECKED)
    whole, reread = grouped if link.forest.members is forest.members else None, link.reread
    if whole is None or link.forest.arithmetic != forest.arithmetic:
        whole = with_dummies(link.forest, declared)
    truths = dict.fromkeys(forest.domain.names, np.dtype(bool))  # as get_dummies makes them
    whole = linked(
        whole,
        link.model,
        None
        if reread is None
        else lambda types: with_dummies(reread({**truths, **types}), declared),
    )
    return grouped.restated(link=whole.link, checked_rows=0)


@dataclass(eq=False)
class _Link:
    """`forest` is the whole model with its own vote, whatever is done to the forest later.

    `reread` reads it for other number types, where those matter, and `variants` keeps the results.
    `probed` are rows with the model's answers when it was read, to notice a later change to it.
    """

    forest: Forest
    model: Any
    reread: Callable[[Types], Forest] | None
    probed: tuple[Any, np.ndarray] | None = None
    variants: dict[tuple[np.dtype, ...], Forest] = field(default_factory=dict)

    def probe(self) -> bool:
        """Compare on rows of our own making. False if the model takes none."""
        forest, rows = self.forest, probe_rows(self.forest)
        for some in (rows, rows[~np.isnan(rows).any(axis=1)]):
            columns = decode(forest.domain, some).infer_objects()
            given = as_fitted(self.model, forest.domain, columns)
            if (theirs := own_predictions(self.model, given)) is not None:
                self.probed = given, theirs
                if (at := _first_difference(forest, some, theirs)) is not None:
                    raise _misread(forest, some[at], theirs[at], "a row built on its thresholds")
                return True
        return False

    def for_types(self, columns: pd.DataFrame) -> Forest | None:
        types = tuple(map(_number_type, columns.dtypes))
        domain = self.forest.domain
        curved = dict(domain.intake.floors)
        narrow = tuple(i for i, _ in domain.intake.scaled if _is_narrow(types[i], i in curved))
        if self.reread is None or not narrow:
            return None
        if types not in self.variants:
            if self._changed():
                raise BornAgainError("The model has changed since it was read. Load it again.")
            forest = self.reread(dict(zip(domain.names, types, strict=True)))
            intake = replace(domain.intake, narrow=narrow)
            forest = replace(forest, domain=replace(domain, intake=intake))
            self.variants[types] = replace(forest, link=replace(self, forest=forest))
        return self.variants[types]

    def check(self, domain: Domain, data: Any, budget: Budget | None) -> int:
        columns = feature_columns(domain, data)
        hashed = columns.iloc[:, [feature.has_unnamed for feature in domain.features]]
        if any(is_unnamed(value) for _, column in hashed.items() for value in column.unique()):
            return 0  # rows of our own making, with a stand-in that the model would not know
        typed = self.for_types(columns)
        if typed is None and domain.intake.narrow:
            return 0  # the forest was read for float32, and these rows are not of that kind
        forest = (typed or self.forest).restated(domain=domain)
        if self.model is not None:
            answers = self._asking(data, columns)
        elif (listed := _listed(domain, forest.classes, data)) is None:
            return 0
        else:
            answers = listed
        start, size, checked = 0, _FIRST_ROWS, 0
        width = forest.n_trees + len(domain)
        while start < len(columns) and not (start and budget is not None and budget.spent()):
            part = slice(start, start + size)
            if (theirs := answers(part)) is None:
                break
            rows = forest.encode(columns.iloc[part])
            if (at := _first_difference(forest, rows, theirs)) is not None:
                if self._changed():
                    return 0
                if self.model is None:
                    raise _not_as_listed(forest, data, start + at, rows[at], theirs[at])
                raise _misread(forest, rows[at], theirs[at], f"row {start + at + 1}")
            checked += int(pd.notna(theirs).sum())
            start, size = start + size, max(size, min(4 * size, _MOST_WORK // width))
        return checked

    def _asking(self, data: Any, columns: pd.DataFrame) -> _Answers:
        """Arrays go to the model as they are. A table may have spare columns, or another order."""
        is_array = sparse.issparse(data) or isinstance(data, np.ndarray)
        if is_array and not self.forest.domain.intake.dummies:
            array = data.tocsr() if sparse.issparse(data) else data
            return lambda part: own_predictions(self.model, array[part])
        table = as_fitted(self.model, self.forest.domain, columns.infer_objects())
        return lambda part: own_predictions(self.model, table.iloc[part])

    def _changed(self) -> bool:
        """Whether the model was fitted again since it was read, and so is another model."""
        if self.probed is None:
            return False
        now = own_predictions(self.model, self.probed[0])
        return now is None or not np.array_equal(now, self.probed[1])


def _listed(domain: Domain, classes: tuple[Label, ...], data: Any) -> _Answers | None:
    """The predictions that came with the rows, if there is such a column and it holds classes."""
    frame = as_frame(data)
    if (name := prediction_column(domain, frame.columns)) is None:
        return None
    column = frame.iloc[:, list(frame.columns).index(name)]
    indices, filled = class_indices(column, classes), column.notna().to_numpy()
    if (indices[filled] < 0).any():
        # XGBoost's and LightGBM's own files number the classes, in the order of their labels.
        indices, labels = pd.factorize(column, sort=True)
        if classes != tuple(range(len(labels))):
            return None
    return np.array([*classes, None], object)[indices].__getitem__


def _number_type(dtype: Any) -> np.dtype:
    is_number = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
    return dtype if is_number else np.dtype(np.float64)


def _is_narrow(dtype: np.dtype, curved: bool) -> bool:
    """NumPy's functions turn small integers into small floats."""
    dtype = np.result_type(dtype, np.float16) if curved else dtype
    return dtype.kind == "f" and dtype.itemsize < 8


def _first_difference(forest: Forest, rows: np.ndarray, theirs: np.ndarray) -> int | None:
    if len(theirs) != len(rows):
        raise BornAgainError(
            "The model's predict does not give one class per row, so it cannot be converted."
        )
    differs = (class_indices(theirs, forest.classes) != forest.decide(rows)) & pd.notna(theirs)
    return int(differs.argmax()) if differs.any() else None


def _misread(forest: Forest, row: np.ndarray, theirs: Any, where: str) -> BornAgainError:
    return BornAgainError(
        f"This model cannot be read exactly. For {where}, its own predict gives "
        f"{_plain(theirs)!r}, and its trees as they were read give {_decision(forest, row)!r}: "
        f"{_shown(forest.domain, row)}. If it was changed after fitting, or loaded under another "
        "version of its library, fit it again. Otherwise please report this, with the model."
    )


def _not_as_listed(
    forest: Forest, data: Any, index: int, row: np.ndarray, theirs: Any
) -> BornAgainError:
    name = prediction_column(forest.domain, as_frame(data).columns)
    return BornAgainError(
        f"The column {name!r} was taken for the model's own predictions, but in row {index + 1} "
        f"it says {_plain(theirs)!r}, and the model as read from the file says "
        f"{_decision(forest, row)!r}: {_shown(forest.domain, row)}. If the column is from this "
        "model, the file is misread or lacks a setting, so give the fitted object or its joblib "
        "file. If not, rename the column."
    )


def _decision(forest: Forest, row: np.ndarray) -> Label:
    return forest.classes[forest.decide(row[None])[0]]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _shown(domain: Domain, row: np.ndarray) -> str:
    pairs = zip(domain.features[:_SHOWN], row, strict=False)
    values = {feature.name: feature.decode(value) for feature, value in pairs}
    return f"{values}" + (f" and {len(row) - _SHOWN:,} more" if len(row) > _SHOWN else "")
