"""Two versions of a model: identical or not, and which decisions change on the data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd

from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.member import Member
from bornagain.model.region import Region
from bornagain.model.rows import decode
from bornagain.model.shares import RowKind
from bornagain.proof.alignment import Alignment, align
from bornagain.proof.pair_prover import PairProver, Parting, add_alike
from bornagain.proof.verifier import Verdict
from bornagain.questions.audit.claims import is_whole, limit_reached
from bornagain.questions.audit.shifts import Shifts, count_shifts, shared_rows
from bornagain.questions.audit.survey import Auditor
from bornagain.questions.audit.values import as_table, row_in
from bornagain.runtime.attached import Attached
from bornagain.runtime.budget import Budget

_RANDOM_ROWS = 2000


@dataclass(frozen=True, repr=False, eq=False)
class ModelVerdict(Verdict):
    """What `verify` found of two models, on the `region` of inputs that both take.

    `row` is the counterexample as a table, which they decide as `old_class` and `new_class`. It is
    `confirmed` if both models themselves were asked. `shifts` says what changes on the data.

    `unshared` names the values that only one model takes, as (feature, category), with None for a
    missing value. With any, the two are never called equivalent: at best they `agree` on the rest.
    """

    region: Region | None = None
    about: tuple[Claim, ...] = ()
    row: pd.DataFrame | None = None
    encoded: np.ndarray | None = None
    is_real: bool = False
    confirmed: bool = False
    agree: bool | None = None
    unshared: tuple[tuple[str, Label | None], ...] = ()
    shifts: Shifts | None = None
    stopped: Literal["time", "memory", "cancelled"] | None = None

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def old_class(self) -> Label | None:
        return self.forest_class

    @property
    def new_class(self) -> Label | None:
        return self.tree_class

    __repr__ = Attached[Callable[[], str]]()
    _repr_html_ = Attached[Callable[[], str]]()


def compare_models(
    old: Forest, new: Forest, data: Any, budget: Budget, kind: RowKind = RowKind.GIVEN
) -> ModelVerdict:
    """`data` is rows as the user gave them, or None."""
    budget.report(phase="comparing the rows")
    both, shifts, n_left_out = align(old, new), None, 0
    rows = np.empty((0, len(both.old.domain)))
    if data is not None:
        data, n_left_out = shared_rows(both.old, data)
        old, new = (_with_data(forest, data, budget.part(0.1)) for forest in (old, new))
        both = align(old, new)
        rows = both.old.encode(data)
        shifts = count_shifts(both.old, both.new, rows, kind, n_left_out, budget.part(0.3))
    region = Region.whole(both.old.domain)
    row = _first_parting(both, rows)
    verdict = ModelVerdict(
        None,
        region=region,
        about=(Claim.about(old), Claim.about(new)),
        is_real=row is not None,
        unshared=both.unshared,
        shifts=shifts,
    )
    if row is None:
        budget.report(phase="proving")
        agree, row = _prove(both, region, rows, budget)
        if row is None:
            stopped = None if agree else limit_reached(budget)
            equivalent = None if both.unshared else agree
            return replace(verdict, equivalent=equivalent, agree=agree, stopped=stopped)
    return _refuted(verdict, (old, new), both, row[None], data)


def _with_data(forest: Forest, data: Any, budget: Budget) -> Forest:
    """A column of predictions cannot be both models', so a file is not checked against one."""
    is_file = Claim.about(forest).from_file
    return (forest.restated(link=None) if is_file else forest).with_data(data, budget)[0]


def _first_parting(both: Alignment, rows: np.ndarray) -> np.ndarray | None:
    old, new = (np.array(f.classes, object)[f.decide(rows)] for f in (both.old, both.new))
    return rows[(old != new).argmax()] if (old != new).any() else None


def _prove(
    both: Alignment, region: Region, rows: np.ndarray, budget: Budget
) -> tuple[bool | None, np.ndarray | None]:
    """Whether the two agree on the region, and an encoded row if not."""
    old, new = both.old, both.new
    differs = np.ones(max(old.n_trees, new.n_trees), bool)
    if old.classes == new.classes:
        pairs = zip(old.members, new.members, strict=False)
        differs[: min(old.n_trees, new.n_trees)] = [not _same(*pair) for pair in pairs]
    if add_alike(old, new) and not differs.any():
        return True, None
    row = _first_parting(both, Auditor(old, region, rows).random_rows(_RANDOM_ROWS))
    if row is not None:
        return False, row
    if budget.spent():
        return None, None
    outcome = PairProver(old, new, region).find(_partings(old, new, region, differs), budget)
    return outcome.holds, None if outcome.cell is None else row_in(outcome.cell, rows)


def _partings(old: Forest, new: Forest, region: Region, differs: np.ndarray) -> Iterator[Parting]:
    for (one, before), (other, after) in product(enumerate(old.classes), enumerate(new.classes)):
        if before != after:
            yield Parting(region, (one, other), differs)


def _same(one: Member, other: Member) -> bool:
    fields = ("feature", "threshold", "missing_left", "right", "codes")
    if not all(np.array_equal(getattr(one.nodes, n), getattr(other.nodes, n)) for n in fields):
        return False
    return np.array_equal(one.scores[one.nodes.is_leaf], other.scores[other.nodes.is_leaf])


def _refuted(
    verdict: ModelVerdict,
    models: tuple[Forest, Forest],
    both: Alignment,
    row: np.ndarray,
    data: Any,
) -> ModelVerdict:
    """The verdict for a row on which the two part, which is first put to the models themselves."""
    domain = both.old.domain
    table = as_table(domain, row, data)
    n_asked = 0
    for model, places in zip(models, both.places, strict=True):
        names = model.domain.names if model.domain.named else range(len(places))
        n_asked += model.check_rows(table.iloc[:, places].set_axis(names, axis=1))
    old_class, new_class = (f.classes[f.decide(row)[0]] for f in (both.old, both.new))
    if old_class == new_class:
        raise RuntimeError("Internal error: a refutation did not hold. Please report this.")
    return replace(
        verdict,
        equivalent=False,
        agree=False,
        counterexample=decode(domain, row).to_numpy()[0],
        forest_class=old_class,
        tree_class=new_class,
        row=table,
        encoded=row[0],
        confirmed=n_asked == len(models) and all(map(is_whole, models)),
    )
