"""The public call `size_curve`: a small tree of each size, and how good each one is."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from bornagain.approximate.surrogate import Labelled
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.record import Provenance
from bornagain.model.refusals import Refusals
from bornagain.model.region import Within
from bornagain.model.rows import as_frame
from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import Tree
from bornagain.questions.arguments import check_count, label_indices, seed_of
from bornagain.questions.assessment import curve_text
from bornagain.questions.assessment.metrics import Answers, paired
from bornagain.questions.assessment.result import tree_answers
from bornagain.questions.conversion.approximate import small_trees
from bornagain.questions.conversion.result import Result
from bornagain.questions.conversion.task import Task, make_task
from bornagain.questions.conversion.text import summarise
from bornagain.readers.checks import checked_result, early_check, final_check
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.pickling import Pickled
from bornagain.text.conditions import region_text
from bornagain.text.cutoffs import same_class_text

if TYPE_CHECKING:
    import plotly.graph_objects as go

_ROWS_PER_CHECK = 500  # for each tree, once the forest has been checked on all rows


@dataclass(frozen=True, eq=False, repr=False)
class SizeCurve(Pickled):
    """Small trees of one model, as `results` in rising order of their leaves.

    `suggested` is the fewest leaves that follow the model about as well as any size does. It is
    chosen without the test rows. `accuracies` and `aucs` have a value for each result, or are
    empty. They and the model's own are counted on the `n_labelled` test rows whose class is known.
    """

    results: tuple[Result, ...]
    suggested: int
    accuracies: tuple[float, ...] = ()
    aucs: tuple[float, ...] = ()
    forest_accuracy: float | None = None
    forest_auc: float | None = None
    n_labelled: int = 0

    @property
    def table(self) -> pd.DataFrame:
        """A row for each size: leaves, agreement, accuracy and auc. NaN where one is unknown."""
        figures = {
            "agreement": [result.agreement for result in self.results],
            "accuracy": self.accuracies or np.nan,
            "auc": self.aucs or np.nan,
        }
        table = pd.DataFrame(figures, dtype=float)
        table.insert(0, "leaves", [result.tree.n_leaves for result in self.results])
        return table

    @property
    def share(self) -> Share | None:
        """The suggested tree's agreement, which names the rows that every size was counted on."""
        claim = self.tree().claim
        if claim.agreement and claim.record and claim.record.data == claim.record.test_data:
            is_test = claim.agreement.rows is RowKind.TEST  # the training rows were given twice
            return replace(claim.agreement, rows=RowKind.TRAINING) if is_test else claim.agreement
        return claim.agreement

    def result(self, n_leaves: int | None = None) -> Result:
        """The result with the largest tree of at most so many leaves, by default `suggested`."""
        most = self.suggested if n_leaves is None else n_leaves
        check_count("n_leaves", most, 1)
        return [result for result in self.results if result.tree.n_leaves <= most][-1]

    def tree(self, n_leaves: int | None = None) -> Tree:
        """The largest tree of at most so many leaves, by default the suggested one."""
        return self.result(n_leaves).tree

    def figure(self, selected: int | None = None) -> "go.Figure":
        """A Plotly figure, with a ring round the `selected` size or else the suggested one."""
        from bornagain.questions.assessment.curve_figure import curve_figure  # Plotly loads slowly

        return curve_figure(self, self.tree(selected).n_leaves)

    def __repr__(self) -> str:
        return curve_text.short_text(self)

    def __str__(self) -> str:
        return curve_text.brief_text(self)

    def _repr_html_(self) -> str:
        return str(curve_text.curve_html(self))


def size_curve(
    forest: Any,
    data: Any,
    test_data: Any = None,
    y: Any = None,
    max_leaves: int = 64,
    *,
    within: Within | None = None,
    time_limit: float | None = 60,
    memory_limit: float | None = DEFAULT_MEMORY,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
    random_state: int | None = 0,
) -> SizeCurve:
    """Approximate trees of 1 to `max_leaves` leaves, with the agreement, accuracy and AUC of each.

    data: the training rows, on which the trees are grown.
    test_data: rows that the model was not trained on. They only measure the trees. Without them,
        agreement is counted on training rows that the trees were not grown on.
    y: the true class of each row of `test_data`, for accuracy and AUC.

    The other arguments are those of `convert`. At the time limit, or if the call is cancelled
    during the search, the trees so far are returned.
    """
    budget = Budget(time_limit, memory_limit, progress, cancel)
    check_count("max_leaves", max_leaves, 1)
    seed = seed_of(random_state)
    if data is None:
        raise BornAgainError("The trees are grown on the training rows, so size_curve needs data.")
    if y is not None and test_data is None:
        raise BornAgainError(
            "`y` holds the true classes of `test_data`, which was not given. Accuracy on the "
            "training rows would flatter the model, so give test rows or leave `y` out."
        )
    task = replace(make_task(forest, data, within, test_data, budget), seed=seed)
    truth = None
    if y is not None:
        takes = Refusals.by(task.forest, test_data).takes
        classes, cutoff = task.forest.classes, task.forest.cutoff
        truth = label_indices(y, classes, cutoff, len(takes), ("y", "test_data"))[takes]

    sizes = sizes_up_to(int(max_leaves))
    checked: Forest | None = None

    def check_meanwhile() -> None:
        nonlocal checked
        checked = early_check(task.forest, *task.given, budget=budget.part(0.3))

    # The model's predict and the compiler both change the warning filters for a while. On two
    # threads at once they could leave them changed, so the filters are put back here.
    with warnings.catch_warnings():
        found = small_trees(task, sizes, budget, meanwhile=check_meanwhile)
    # Several sizes may end with as many leaves. The suggested tree is kept, or else the last.
    order = [*range(len(sizes)), found.suggested]
    kept = {found.results[at].tree.n_leaves: found.results[at] for at in order}
    settings = {"within": region_text(task.region) or None, "time_limit": time_limit}
    settings |= {"size_curve_up_to": int(max_leaves), "random_state": seed}
    budget.report(phase="checking against the model")
    checked = checked or final_check(task.forest, *task.given, budget=budget)
    results = _finished([kept[size] for size in sorted(kept)], checked, task, settings, budget)
    curve = SizeCurve(results, found.results[found.suggested].tree.n_leaves)
    curve = curve if truth is None else _scored(curve, task, found.measured_on, truth)
    budget.report(phase="done")
    return curve


def sizes_up_to(max_leaves: int) -> list[int]:
    """The sizes that are tried.

    >>> sizes_up_to(20)
    [1, 2, 3, 4, 6, 8, 12, 16, 20]
    """
    sizes = {start << power for start in (1, 3) for power in range(max_leaves.bit_length())}
    return sorted({size for size in sizes if size < max_leaves} | {max_leaves})


def _finished(
    results: list[Result],
    forest: Forest,
    task: Task,
    settings: dict[str, Any],
    budget: Budget,
) -> tuple[Result, ...]:
    """Each result checked against the model, and with its record and summary.

    The `forest` has been checked already, on all rows.
    """
    about, first_rows = Claim.about(forest), [_first_rows(table) for table in task.given]
    record = Provenance.of(
        task.forest, task.rows, task.test_rows, {"method": "approximate"} | settings
    )
    one_class = same_class_text(task.forest, task.rows, "training rows")
    finished = []
    for result in results:
        tree = result.tree
        claim = replace(tree.claim, unchecked=about.unchecked, why_unchecked=about.why_unchecked)
        tree = replace(tree, claim=replace(claim, record=record))
        proofs = (tree.leaf_proofs or {}).values()
        if result is results[-1] or any(proof.verdict == "proven" for proof in proofs):
            tree = checked_result(tree, forest, *first_rows, budget=budget)
        result = replace(result, tree=tree, seconds=budget.elapsed, n_trees=forest.n_trees)
        summary = " ".join(filter(None, (summarise(result), one_class)))
        finished.append(replace(result, summary=summary))
    return tuple(finished)


def _first_rows(table: Any) -> Any:
    """In the form that the table came in, which may matter to the model."""
    if table is None:
        return None
    if sparse.issparse(table):
        return table.tocsr()[:_ROWS_PER_CHECK]
    return (as_frame(table) if isinstance(table, dict | pd.Series) else table)[:_ROWS_PER_CHECK]


def _scored(curve: SizeCurve, task: Task, measured_on: Labelled, truth: np.ndarray) -> SizeCurve:
    """The curve with accuracy and AUC, on the test rows that its agreement was counted on."""
    share, forest = curve.tree().claim.agreement, task.forest
    if task.test_rows is None or share is None or share.rows is not RowKind.TEST:
        return curve
    rows = measured_on.rows
    truth = truth[task.region.contains(task.test_rows)][: len(rows)]
    theirs = Answers(measured_on.labels, measured_on.outputs)
    pairs = [
        pair
        for result in curve.results
        if (pair := paired(tree_answers(result.tree, rows), theirs, truth, (forest.cutoff,) * 2))
    ]
    if not pairs:
        return curve
    return replace(
        curve,
        accuracies=tuple(pair.accuracy[0] for pair in pairs),
        aucs=tuple(pair.auc[0] for pair in pairs if pair.auc[0] is not None),
        forest_accuracy=pairs[0].accuracy[1],
        forest_auc=pairs[0].auc[1],
        n_labelled=pairs[0].n_rows,
    )
