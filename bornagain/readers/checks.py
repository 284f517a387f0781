"""Compare a forest, and last of all each result, with what the user's own model answers.

The prover shows that a result agrees with the forest as it was read. These checks cover the
reading itself, and the path from a user's rows to the result's answers.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from bornagain.model.arithmetic import Cutoff
from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.hashed_categories import is_unnamed
from bornagain.model.matching import prediction_column
from bornagain.model.origin import Compared, Origin
from bornagain.model.outputs import is_regressor
from bornagain.model.rows import as_frame, class_indices, decode, feature_columns
from bornagain.model.rules import Rules
from bornagain.model.tree import Tree
from bornagain.readers.check_errors import (
    misread_error,
    prediction_column_error,
    wrong_result_error,
)
from bornagain.readers.cutoffs import with_cutoff
from bornagain.readers.dummies import Categories, with_dummies
from bornagain.readers.live import (
    CutModel,
    PredictError,
    as_fitted,
    asking,
    made_up_predictions,
    with_types,
)
from bornagain.readers.probes import empty_cells, made_up_table, probe_rows, with_gaps
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

Types = Mapping[str, np.dtype]  # of the features that do not come as float64
Checkable = TypeVar("Checkable", Tree, Rules)
_Answers = Callable[[slice], np.ndarray]  # the model's classes for some of the rows

_FIRST_ROWS = 256
_MOST_WORK = 1_000_000  # rows times (trees + features) between two looks at the clock
_REFITTED = "the model was fitted again after it was read"


def final_check(
    forest: Forest,
    *tables: Any,
    budget: Budget | None = None,
    result: Tree | Rules | None = None,
) -> Forest:
    """Compare a forest, and a `result` that was proven on it, with the model itself.

    A fitted object is asked about each of `tables` as the user gave it, as far as `budget` allows,
    and about made-up rows. For a file, a table may have a column of the model's predictions.
    A difference raises an error. If `predict` fails, the forest that is returned says so.
    """
    link, given = forest.link, [table for table in tables if table is not None]
    if not isinstance(link, _Link):
        return forest
    budget = budget and budget.with_grace()
    if link.model is not None:
        form = feature_columns(forest.domain, given[0]) if given else None
        compared = link.check_made_up(forest, form, result)
        if forest.origin is Origin.UNCHECKED and compared.n_rows and not compared.failure:
            # It refused the rows that were made when it was read, before the user's form was known.
            forest = forest.restated(origin=Origin.MODEL, why_unchecked=None)
        forest = forest.after(compared._replace(n_rows=0))
    for table in given:
        forest = forest.after(link.check(forest, table, budget, result))
    return forest


def early_check(forest: Forest, *tables: Any, budget: Budget) -> Forest | None:
    """`final_check` ahead of its turn, while other threads work. None if time was too short."""
    checked = final_check(forest, *tables, budget=budget)
    return None if budget.spent() else checked


def checked_result(
    result: Checkable, forest: Forest, *tables: Any, budget: Budget | None = None
) -> Checkable:
    """A tree or rules after `final_check`, with a claim that says if the model was not asked."""
    about = Claim.about(final_check(forest, *tables, budget=budget, result=result))
    claim = replace(result.claim, unchecked=about.unchecked, why_unchecked=about.why_unchecked)
    return replace(result, claim=claim)


def confirms(forest: Forest, table: Any) -> bool:
    """Whether the model itself gives the forest's classes on rows of our own making.

    It is false if the model cannot be asked, or has other trees or another vote than `forest`.
    A difference raises an error.
    """
    link = forest.link
    if not isinstance(link, _Link) or link.model is None:
        return False
    n_asked = link.check(forest, table, None, made_up=True).n_rows
    return n_asked == len(as_frame(table)) > 0 and _is_whole(forest)


def linked(
    forest: Forest, model: Any = None, reread: Callable[[Types], Forest] | None = None
) -> Forest:
    """Link a forest to the model it was read from. A fitted object is compared at once."""
    link = _Link(forest, model, reread if forest.domain.input_types.scaled else None)
    if model is not None and not (is_regressor(forest) and forest.cutoff is None):
        failure = link.probe()
        origin = forest.origin if failure else Origin.MODEL
        forest = forest.restated(origin=origin, why_unchecked=failure)
    return forest.restated(link=link)


def cut_and_checked(forest: Forest, cutoff: Cutoff) -> Forest:
    """Apply a user's cut-off, and compare with a fitted object's output at that cut-off."""
    cut, link = with_cutoff(forest, cutoff), forest.link
    if not isinstance(link, _Link):
        return cut
    if link.model is None:
        return cut.restated(link=replace(link, cutoff=cutoff))
    if link.changed():
        return cut.restated(link=None, origin=Origin.UNCHECKED, why_unchecked=_REFITTED)
    whole, reread = with_cutoff(link.forest, cutoff), link.reread
    model = link.model.model if isinstance(link.model, CutModel) else link.model
    whole = linked(
        whole.restated(origin=Origin.UNCHECKED),
        CutModel(model, whole.cutoff or cutoff, whole.classes),
        None if reread is None else lambda types: with_cutoff(reread(types), cutoff),
    )
    return cut.restated(
        link=whole.link, origin=whole.origin, checked_rows=0, why_unchecked=whole.why_unchecked
    )


def grouped_and_checked(forest: Forest, declared: Categories) -> Forest:
    """The forest with some columns declared to be dummies. A fitted object is compared again."""
    grouped, link = with_dummies(forest, declared), forest.link
    if not isinstance(link, _Link):
        return grouped
    if link.changed():
        return grouped.restated(origin=Origin.UNCHECKED, why_unchecked=_REFITTED)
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
    assert isinstance(whole.link, _Link)
    whole.link.cutoff = link.cutoff
    return grouped.restated(link=whole.link, checked_rows=0, why_unchecked=whole.why_unchecked)


@dataclass(eq=False)
class _Link:
    """`forest` is the whole model with its own vote, whatever is done to the forest later.

    `reread` reads it for other number types, where those matter, and `variants` keeps the results.
    `probed` are rows with the model's answers when it was read, to notice a later change to it.
    A file has no `model`, and `cutoff` is the one that the user has put on it, if any.
    """

    forest: Forest
    model: Any
    reread: Callable[[Types], Forest] | None
    probed: tuple[Any, np.ndarray] | None = None
    variants: dict[tuple[np.dtype, ...], Forest] = field(default_factory=dict)
    cutoff: Cutoff | None = None

    def probe(self) -> str | None:
        """Compare on rows beside the thresholds. If the model takes none, this says why."""
        forest, rows, failure = self.forest, probe_rows(self.forest), None
        for some in (rows, rows[~np.isnan(rows).any(axis=1)]):
            columns = with_types(forest.domain, decode(forest.domain, some))
            given = as_fitted(self.model, forest.domain, columns)
            try:
                theirs = made_up_predictions(self.model, forest.domain, given)
            except PredictError as error:
                failure = str(error)
                continue
            self.probed = given, theirs
            if (at := _first_difference(forest, some, theirs)) is not None:
                where = "a row built on its thresholds"
                raise misread_error(forest, columns.iloc[at : at + 1], some[at], theirs[at], where)
            return None
        return failure

    def for_types(self, columns: pd.DataFrame) -> Forest | None:
        types = tuple(map(_number_type, columns.dtypes))
        domain = self.forest.domain
        curved = dict(domain.input_types.floors)
        narrow = tuple(i for i, _ in domain.input_types.scaled if _is_narrow(types[i], i in curved))
        if self.reread is None or not narrow:
            return None
        if types not in self.variants:
            if self.changed():
                raise BornAgainError("The model has changed since it was read. Load it again.")
            forest = self.reread(dict(zip(domain.names, types, strict=True)))
            input_types = replace(domain.input_types, narrow=narrow)
            self.variants[types] = replace(forest, domain=replace(domain, input_types=input_types))
        variant = self.variants[types]
        return variant.restated(link=replace(self, forest=variant))

    def check(
        self,
        forest: Forest,
        data: Any,
        budget: Budget | None,
        result: Tree | Rules | None = None,
        made_up: bool = False,
    ) -> Compared:
        """Compare on a table, of which the first rows are always compared."""
        if self.model is None and prediction_column(forest.domain, _titles(data)) is None:
            return Compared()
        columns = feature_columns(forest.domain, data)
        if _has_unnamed_category(forest.domain, columns).any() or not len(columns):
            return Compared()
        if (whole := self._whole(forest, columns)) is None:
            return Compared()
        if self.model is None:
            return self._check_prediction_column(forest, whole, data, columns, budget, result)
        answers = asking(self.model, self._own_domain(forest), data, columns)
        return self._check_live(forest, whole, columns, answers, budget, result, made_up)

    def check_made_up(
        self, forest: Forest, form: pd.DataFrame | None, result: Tree | Rules | None
    ) -> Compared:
        """Compare on rows with every category and each kind of empty cell, typed like `form`."""
        domain, regions = forest.domain, [] if result is None else [result.region]
        regions += [rule.region for rule in result] if isinstance(result, Rules) else []
        table = made_up_table(forest, form if form is not None and len(form) else None, regions)
        table = table[~_has_unnamed_category(domain, table)].reset_index(drop=True)
        if not len(table):
            return Compared()
        compared = self._check_table(forest, table, result)
        if compared.failure:
            return compared
        # A model may refuse one kind of empty cell, but must take some kind where it is claimed to.
        failures: dict[int, list[str | None]] = {}
        for empty, features in empty_cells(domain, table).items():
            for index, failure in self._check_empty_cells(
                forest, table, features, empty, result
            ).items():
                failures.setdefault(index, []).append(failure)
        failure = next((each[0] for each in failures.values() if all(each)), None)
        return compared._replace(failure=failure or self._check_examples(forest, form, result))

    def _check_empty_cells(
        self,
        forest: Forest,
        table: pd.DataFrame,
        features: Sequence[int],
        empty: Any,
        result: Tree | Rules | None,
    ) -> dict[int, str | None]:
        """For each feature, why the model refuses such an empty cell in it, or None."""
        compared = self._check_table(forest, with_gaps(table, features, empty), result)
        has_categories = any(forest.domain.features[index].categories for index in features)
        if compared.n_rows or len(features) == 1 or not has_categories:
            return dict.fromkeys(features, compared.failure)
        first, second = features[: len(features) // 2], features[len(features) // 2 :]
        failures = self._check_empty_cells(forest, table, first, empty, result)
        return failures | self._check_empty_cells(forest, table, second, empty, result)

    def _check_examples(
        self, forest: Forest, form: pd.DataFrame | None, result: Tree | Rules | None
    ) -> str | None:
        """The model must give the forest's class on each counterexample that a leaf keeps."""
        proofs = (result.leaf_proofs or {}).values() if isinstance(result, Tree) else ()
        if not (rows := [proof.counterexample for proof in proofs if proof.counterexample]):
            return None
        table = with_types(forest.domain, decode(forest.domain, np.array(rows)))
        for index in forest.domain.input_types.narrow if form is not None else ():
            table.isetitem(index, table.iloc[:, index].astype(np.float32))
        table = table[~_has_unnamed_category(forest.domain, table)]
        return self.check(forest, table, None, made_up=True).failure

    def _check_table(
        self, forest: Forest, table: pd.DataFrame, result: Tree | Rules | None
    ) -> Compared:
        """Made-up rows go to the model with their empty cells as they are, or not at all."""
        try:
            forest.encode(table)
        except BornAgainError:
            return Compared()  # the result refuses these rows, so it answers none wrongly
        if (whole := self._whole(forest, table)) is None:
            return Compared()
        given = as_fitted(self.model, self._own_domain(forest), table)

        def answers(part: slice) -> np.ndarray:
            return made_up_predictions(self.model, self._own_domain(forest), given.iloc[part])

        return self._check_live(forest, whole, table, answers, None, result, True)

    def _check_live(
        self,
        forest: Forest,
        whole: Forest,
        columns: pd.DataFrame,
        answers: _Answers,
        budget: Budget | None,
        result: Tree | Rules | None,
        made_up: bool,
    ) -> Compared:
        checked = 0
        for part in _batches(whole, len(columns), budget):
            try:
                theirs = answers(part)
            except PredictError as error:
                return Compared(checked, _REFITTED if self.changed() else str(error))
            some = columns.iloc[part]
            rows = whole.encode(some)
            if (at := _first_difference(whole, rows, theirs)) is not None:
                if self.changed():
                    return Compared(0, _REFITTED)
                where = "a made-up row" if made_up else f"row {part.start + at + 1}"
                raise misread_error(whole, some.iloc[at : at + 1], rows[at], theirs[at], where)
            if (
                result is not None
                and whole.domain.input_types.narrow == forest.domain.input_types.narrow
            ):
                _check_result(result, forest, some, theirs if _is_whole(forest) else None)
            checked += len(some)
        return Compared(checked)

    def _check_prediction_column(
        self,
        forest: Forest,
        whole: Forest,
        data: Any,
        columns: pd.DataFrame,
        budget: Budget | None,
        result: Tree | Rules | None,
    ) -> Compared:
        """The column may have been made by the model's own rule, or at the user's cut-off."""
        readings = [whole] if self.cutoff is None else [with_cutoff(whole, self.cutoff), whole]
        error = None
        for reading in readings:
            if (listed := _given_predictions(forest.domain, reading.classes, data)) is None:
                continue
            checked = 0
            for part in _batches(reading, len(columns), budget):
                some, theirs = columns.iloc[part], listed[part]
                rows = reading.encode(some)
                if (at := _first_difference(reading, rows, theirs)) is not None:
                    index = part.start + at
                    error = error or prediction_column_error(
                        reading, data, index, rows[at], theirs[at]
                    )
                    break
                if result is not None:
                    _check_result(result, forest, some, None)
                checked += int(pd.notna(theirs).sum())
            else:
                return Compared(checked)
        if error is not None:
            raise error
        return Compared()

    def _own_domain(self, forest: Forest) -> Domain:
        """The model's own features. Only rows can show how dummies' categories are spelled."""
        return forest.domain if forest.domain.input_types.dummies else self.forest.domain

    def _whole(self, forest: Forest, columns: pd.DataFrame) -> Forest | None:
        """The whole model on a forest's domain. None if the forest is for other number types."""
        typed = self.for_types(columns)
        if typed is None and forest.domain.input_types.narrow:
            return None
        if typed is None and self.model is not None and _is_whole(forest):
            return forest
        whole = typed or self.forest
        return whole.restated(domain=replace(forest.domain, input_types=whole.domain.input_types))

    def changed(self) -> bool:
        """Whether the model was fitted again since it was read, and so is another model."""
        if self.probed is None:
            return False
        with suppress(PredictError):
            again = made_up_predictions(self.model, self.forest.domain, self.probed[0])
            return not np.array_equal(again, self.probed[1])
        return True


def _is_whole(forest: Forest) -> bool:
    return forest.own_vote and forest.all_trees is None


def _titles(data: Any) -> Sequence[Any]:
    return () if hasattr(data, "tocsr") else list(as_frame(data).columns)


def _batches(forest: Forest, n_rows: int, budget: Budget | None) -> Iterator[slice]:
    most = max(_FIRST_ROWS, _MOST_WORK // (forest.n_trees + len(forest.domain)))
    start, size = 0, _FIRST_ROWS if budget is not None and budget.spent() else most
    while start < n_rows and not (start and budget is not None and budget.spent()):
        yield slice(start, start + size)
        start += size


def _has_unnamed_category(domain: Domain, columns: pd.DataFrame) -> np.ndarray:
    """Which rows hold our own name for a hashed category, which the model would not know."""
    found = np.zeros(len(columns), bool)
    for index, feature in enumerate(domain.features):
        if feature.has_unnamed:
            found |= columns.iloc[:, index].isin([*filter(is_unnamed, feature.values)]).to_numpy()
    return found


def _check_result(
    result: Tree | Rules, forest: Forest, columns: pd.DataFrame, theirs: np.ndarray | None
) -> None:
    """Wherever a result is proven, its `predict` must give `theirs`, or else the forest's class."""
    rows = forest.encode(columns)
    proven = result.region.contains(rows) & ~np.isnan(rows[:, ~result.domain.missing]).any(axis=1)
    if isinstance(result, Tree) and result.claim.status is not Status.IDENTICAL:
        proofs = (result.leaf_proofs or {}).items()
        leaves = [leaf for leaf, proof in proofs if proof.verdict == "proven"]
        proven &= np.isin(result.apply(rows), leaves)
    if not proven.any():
        return
    try:
        ours = result.predict(columns[proven])
    except BornAgainError:
        return  # it refuses such rows, so it answers none wrongly
    wanted = forest.decide(rows) if theirs is None else class_indices(theirs, forest.classes)
    differs = (class_indices(ours, forest.classes) != wanted[proven]) & pd.notna(ours)
    if differs.any():
        at, what = int(differs.argmax()), "tree" if isinstance(result, Tree) else "rules"
        given, expected = columns[proven].iloc[at : at + 1], forest.classes[wanted[proven][at]]
        raise wrong_result_error(what, forest.domain, given, ours[at], expected)


def _given_predictions(domain: Domain, classes: tuple[Label, ...], data: Any) -> np.ndarray | None:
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
    return np.array([*classes, None], object)[indices]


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
