"""Check a reading: a forest must decide as its model does, before anything is proven about it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.matching import prediction_column
from bornagain.model.origin import Origin
from bornagain.model.rows import as_frame, class_indices, decode, encode, feature_columns
from bornagain.readers.live import as_fitted, own_predictions
from bornagain.readers.probes import probe_rows
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

Types = tuple[np.dtype, ...]  # of each feature's column

_FIRST_ROWS = 256
_MOST_WORK = 1_000_000  # rows times trees between two looks at the clock
_SHOWN = 30  # values of a row


def linked(
    forest: Forest, model: Any = None, reread: Callable[[Types], Forest] | None = None
) -> Forest:
    """The forest with its way back to the model. A fitted object is compared with it at once.

    `reread` gives the forest for rows of other number types, where those matter.
    """
    link = _Link(forest, model, reread)
    if model is not None and link.probe():
        forest = replace(forest, origin=Origin.MODEL)
    return replace(forest, link=link)


@dataclass(eq=False)
class _Link:
    """`forest` is the whole model with its own vote, whatever is done to the forest later.

    `probed` are rows with the model's answers when it was read, to notice a later change to it.
    """

    forest: Forest
    model: Any
    reread: Callable[[Types], Forest] | None
    probed: tuple[Any, np.ndarray] | None = None
    variants: dict[Types, Forest] = field(default_factory=dict)

    def probe(self) -> bool:
        """Compare on rows of our own making. False if the model takes none."""
        forest = replace(self.forest)  # a copy, whose cached arrays go with it
        rows = probe_rows(forest)
        if forest.domain.intake.narrow:
            return False  # these rows are float64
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
        if self.reread is None:
            return None
        types = tuple(map(_number_type, columns.dtypes))
        # Other rows say nothing: they may be typed in, or be float32 rows that were decoded.
        if not any(each.kind == "f" and each.itemsize < 8 for each in types):
            return None
        if types not in self.variants:
            forest = self.reread(types)
            link = replace(self, forest=forest)
            self.variants[types] = replace(forest, link=link)
        return self.variants[types]

    def check(self, domain: Domain, data: Any, budget: Budget | None) -> int:
        columns = feature_columns(domain, data)
        if self.model is not None:
            answers = self._asking(data, columns)
        elif (answers := _listed(domain, self.forest.classes, data)) is None:
            return 0
        forest = self.for_types(columns) if self.forest.domain.intake.scaled else None
        forest, routes = replace(forest or self.forest), np.array(self.forest.routes_missing)
        rows = encode(replace(domain, intake=forest.domain.intake), columns, routes)
        start, size, checked = 0, _FIRST_ROWS, 0
        while start < len(rows) and not (start and budget is not None and budget.spent()):
            part = slice(start, start + size)
            if (theirs := answers(part)) is None:
                break
            if (at := _first_difference(forest, rows[part], theirs)) is not None:
                if self._changed():
                    return 0
                raise self._differs(domain, data, start + at, rows[start + at], theirs[at])
            checked += int(pd.notna(theirs).sum())
            start, size = start + size, max(size, min(4 * size, _MOST_WORK // forest.n_trees))
        return checked

    def _asking(self, data: Any, columns: pd.DataFrame) -> Callable[[slice], np.ndarray | None]:
        """Arrays go to the model as they are. A table may have spare columns, or another order."""
        domain = self.forest.domain
        if sparse.issparse(data) or isinstance(data, np.ndarray):
            array = data.tocsr() if sparse.issparse(data) else data
            return lambda part: own_predictions(self.model, array[part])
        narrow = domain.intake.narrow
        columns = columns.infer_objects()
        if narrow and self.for_types(columns) is None:
            return lambda part: None

        def ask(part: slice) -> np.ndarray | None:
            return own_predictions(self.model, as_fitted(self.model, domain, columns.iloc[part]))

        return ask

    def _changed(self) -> bool:
        """Whether the model was fitted again since it was read, and so is another model."""
        if self.probed is None:
            return False
        now = own_predictions(self.model, self.probed[0])
        return now is None or not np.array_equal(now, self.probed[1])

    def _differs(
        self, domain: Domain, data: Any, index: int, row: np.ndarray, theirs: Any
    ) -> BornAgainError:
        forest = replace(self.forest, domain=domain)
        if self.model is not None:
            return _misread(forest, row, theirs, f"row {index + 1}")
        name = prediction_column(domain, as_frame(data).columns)
        return BornAgainError(
            f"The column {name!r} was taken for the model's own predictions, but in row "
            f"{index + 1} it says {_plain(theirs)!r}, and the model as read from the file says "
            f"{_decision(forest, row)!r}: {_shown(domain, row)}. If the column is from this model, "
            "the file is misread or lacks a setting, so give the fitted object or its joblib file. "
            "If not, rename the column."
        )


def _listed(
    domain: Domain, classes: tuple[Label, ...], data: Any
) -> Callable[[slice], np.ndarray] | None:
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


def _decision(forest: Forest, row: np.ndarray) -> Label:
    return forest.classes[forest.decide(row[None])[0]]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _shown(domain: Domain, row: np.ndarray) -> str:
    pairs = zip(domain.features[:_SHOWN], row, strict=False)
    values = {feature.name: feature.decode(value) for feature, value in pairs}
    return f"{values}" + (f" and {len(row) - _SHOWN:,} more" if len(row) > _SHOWN else "")
