"""Two versions of a model: identical or not, and which decisions change on the data."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.arithmetic import Cutoff
from bornagain.model.features import Label
from bornagain.model.forest import Forest, Member
from bornagain.model.guarantee import Claim
from bornagain.model.matching import prediction_column
from bornagain.model.outputs import is_lone_tree
from bornagain.model.region import Region
from bornagain.model.rows import as_frame, decode
from bornagain.model.shares import RowKind
from bornagain.proof.alignment import Alignment
from bornagain.proof.pair_prover import Disagreement, PairProver, add_alike
from bornagain.questions.audit.search import limit_reached
from bornagain.questions.audit.survey import Auditor
from bornagain.questions.audit.values import as_table, row_in
from bornagain.questions.examples import confirmed_as, data_ranges, dummy_groups, set_together
from bornagain.questions.versions.result import ModelVerdict
from bornagain.questions.versions.scores import why_unscored, with_scores
from bornagain.questions.versions.shared_rows import (
    SharedRows,
    Version,
    aligned,
    read_both,
    spelled_apart,
)
from bornagain.questions.versions.shifts import count_shifts
from bornagain.readers.checks import final_check
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

_RANDOM_ROWS = 2000


def compare_models(
    old: Any, new: Any, old_data: Any, new_data: Any, y: Any, budget: Budget
) -> ModelVerdict:
    """Compare any two models that `load_forest` takes, each with its form of the rows or None.

    A model or a file decides by the cut-off that was chosen for the other. A `Forest` is taken as
    it is.
    """
    versions = []
    for model, other, data in ((old, new, old_data), (new, old, new_data)):
        cutoff = other.cutoff if isinstance(other, Forest) else None
        forest = (
            model if isinstance(model, Forest) else with_same_rule(read_model(model, data), cutoff)
        )
        versions.append(Version(forest, _name_of(model), data))
    if y is not None and (why := why_unscored(versions[0].forest, versions[1].forest)):
        raise BornAgainError(f"{why} Leave `y` out.")
    return _compare(versions[0], versions[1], y, budget)


def with_same_rule(whole: Forest, cutoff: Cutoff | None, **options: Any) -> Forest:
    """A model as it was read, under the cut-off or bands that were chosen for its other version.

    A cut-off that came with that version is its own, and a saved tree has no probability to cut.
    `options` are for `load_forest`.
    """
    if cutoff is None or cutoff.own or is_lone_tree(whole):
        return load_forest(whole, **options)
    threshold, bands = cutoff.threshold, cutoff.bands or None
    return load_forest(whole, threshold=threshold, bands=bands, positive=cutoff.positive, **options)


def shared_dummies(declared: Iterable[str], forest: Forest) -> list[str]:
    """Those of the other version's dummies that this one takes as dummy columns too."""
    names = forest.feature_names if not forest.domain.input_types.dummies else ()
    return [
        name
        for name in declared
        if forest.domain.find(name) is None and any(each.startswith(f"{name}_") for each in names)
    ]


def _name_of(model: Any) -> str:
    if isinstance(model, str | os.PathLike):
        return Path(model).name
    return "" if isinstance(model, Forest) else type(model).__name__


def _compare(old: Version, new: Version, y: Any, budget: Budget) -> ModelVerdict:
    """Both versions have the same rows, each in its own form, or else neither has any.

    `y` holds the true class of each of those rows, with None where it is not known.
    """
    budget.report(phase="comparing the rows")
    old, new = _without_listed(old), _without_listed(new)
    verdict, shared = ModelVerdict(None, names=(old.name, new.name)), None
    if old.data is None:
        both = aligned(old.forest, new.forest)
        apart = spelled_apart(old.forest, new.forest, both)
    else:
        if new.data is not old.data and (ours := _n_rows(old)) != (theirs := _n_rows(new)):
            raise BornAgainError(
                f"`data` has {ours:,} rows and `new_data` has {theirs:,}. They must be the same."
            )
        first, second, takes = read_both(old, new, budget)
        old, new = first.version, second.version
        both = aligned(old.forest, new.forest)
        shared = SharedRows.of(both, first, second)
        apart = spelled_apart(old.forest, new.forest, both)
        apart.update(np.flatnonzero(shared.apart.any(axis=0)).tolist())
        shifts = count_shifts(both, shared, RowKind.GIVEN, int((~takes).sum()), budget.part(0.3))
        at = shared.best_change()
        position = None if at is None else int(np.flatnonzero(takes)[at])
        verdict = replace(verdict, shifts=shifts, position=position)
        if y is not None:
            verdict = with_scores(verdict, first, second, y, takes)
    verdict = replace(
        verdict,
        region=Region.whole(both.old.domain),
        classes=(old.forest.classes, new.forest.classes),
        unshared=both.unshared,
        read_apart=tuple(both.old.domain.names[place] for place in sorted(apart)),
    )
    verdict = _decided(verdict, (old, new), both, shared, budget)
    if verdict.equivalent and verdict.accuracy_gap is not None:
        verdict = replace(verdict, accuracy_gap=(0.0, 0.0, 0.0))  # proven, not estimated
    checked = (final_check(each.forest, each.data, budget=budget) for each in (old, new))
    return replace(verdict, about=tuple(map(Claim.about, checked)))


def _n_rows(version: Version) -> int:
    return len(as_frame(version.data))


def _without_listed(version: Version) -> Version:
    """A column of predictions cannot be both models', so a file is not checked against one."""
    if not Claim.about(version.forest).from_file or version.data is None:
        return version
    frame, domain = version.data, version.forest.domain
    listed = prediction_column(domain, frame.columns) if hasattr(frame, "columns") else None
    return (
        version if listed is None else version._replace(data=as_frame(frame).drop(columns=listed))
    )


def _decided(
    verdict: ModelVerdict,
    versions: tuple[Version, Version],
    both: Alignment,
    shared: SharedRows | None,
    budget: Budget,
) -> ModelVerdict:
    """Refuted by a row of the data if possible, and otherwise decided by the prover."""
    if shared is not None and (at := shared.best_change()) is not None:
        verdict = _refuted(
            verdict, versions, both, shared.rows[at], shared.before[at], shared.after[at]
        )
        confirmed = not shared.apart[at].any() and _confirmed(verdict, versions, both)
        return replace(verdict, is_real=True, confirmed=confirmed)
    budget.report(phase="proving")
    region = Region.whole(both.old.domain)
    rows = np.empty((0, len(region.domain))) if shared is None else shared.rows
    agree, row = _prove(both, region, rows, budget)
    if row is None:
        stopped = None if agree else limit_reached(budget)
        equivalent = None if verdict.unshared or verdict.read_apart else agree
        return replace(verdict, equivalent=equivalent, agree=agree, stopped=stopped)
    ranges = data_ranges(region, rows)
    if not ranges.contains(row[None])[0]:
        nearer = _prove(both, ranges, rows, budget)[1]
        row = row if nearer is None else nearer
    before, after = (f.classes[f.decide(row[None])[0]] for f in (both.old, both.new))
    verdict = _refuted(verdict, versions, both, row, before, after)
    return replace(
        verdict,
        confirmed=_confirmed(verdict, versions, both),
        outside=not ranges.contains(row[None])[0],
        set_together=set_together(region.domain.names, dummy_groups(both.old, rows), row),
    )


def _first_disagreement(both: Alignment, rows: np.ndarray) -> np.ndarray | None:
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
    row = _first_disagreement(both, Auditor(old, region, rows).random_rows(_RANDOM_ROWS))
    if row is not None:
        return False, row
    if budget.spent():
        return None, None
    outcome = PairProver(old, new, region).find(_disagreements(old, new, region, differs), budget)
    return outcome.holds, None if outcome.cell is None else row_in(outcome.cell, rows)


def _disagreements(
    old: Forest, new: Forest, region: Region, differs: np.ndarray
) -> Iterator[Disagreement]:
    for (one, before), (other, after) in product(enumerate(old.classes), enumerate(new.classes)):
        if before != after:
            yield Disagreement(region, (one, other), differs)


def _same(one: Member, other: Member) -> bool:
    fields = ("feature", "threshold", "missing_left", "right", "codes")
    if not all(np.array_equal(getattr(one.nodes, n), getattr(other.nodes, n)) for n in fields):
        return False
    return np.array_equal(one.scores[one.nodes.is_leaf], other.scores[other.nodes.is_leaf])


def _refuted(
    verdict: ModelVerdict,
    versions: tuple[Version, Version],
    both: Alignment,
    row: np.ndarray,
    old_class: Label,
    new_class: Label,
) -> ModelVerdict:
    """The verdict for an encoded row on which the two differ. Its table has the data's types."""
    if old_class == new_class:
        raise RuntimeError("Internal error: a refutation did not hold. Please report this.")
    domain = both.old.domain
    table = as_table(domain, row[None])
    for version, places in zip(versions[::-1], both.places[::-1], strict=True):
        own = _own_table(version, both, places, row)
        for column, place in enumerate(places.tolist()):
            if not domain.features[place].categories:
                table.isetitem(place, own.iloc[:, column].array)
    return replace(
        verdict,
        equivalent=False,
        agree=False,
        counterexample=decode(domain, row[None]).to_numpy()[0],
        forest_class=old_class,
        tree_class=new_class,
        row=table,
        encoded=row,
    )


def _own_table(
    version: Version, both: Alignment, places: np.ndarray, row: np.ndarray
) -> pd.DataFrame:
    """An encoded row of the common domain in one model's own columns, categories and types."""
    domain, values = version.forest.domain, row[places]
    for index, (own, place) in enumerate(zip(domain.features, places, strict=True)):
        if own.categories and not np.isnan(values[index]):
            values[index] = own.code(both.old.domain.features[place].values[int(values[index])])
    return as_table(domain, values[None], version.data)


def _confirmed(verdict: ModelVerdict, versions: tuple[Version, Version], both: Alignment) -> bool:
    """Put the counterexample to each model itself, and say whether both could be asked."""
    assert verdict.encoded is not None
    labels = verdict.old_class, verdict.new_class
    asked = [
        confirmed_as(
            version.forest,
            _own_table(version, both, places, verdict.encoded),
            [version.forest.classes.index(label)],
        )
        for version, places, label in zip(versions, both.places, labels, strict=True)
    ]
    return all(asked)
