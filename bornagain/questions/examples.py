"""Made-up rows: keeping them believable, and putting them to the model itself."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.region import Region, Span
from bornagain.readers.checks import confirms

Groups = tuple[tuple[int, ...], ...]

_SEPARATOR = re.compile(r"[_=.:\- ]")


def data_ranges(region: Region, rows: np.ndarray | None) -> Region:
    """The part of a region between the encoded rows' extremes, and with their categories.

    A feature on which the region lies wholly outside the data stays as it is.
    """
    if rows is None or not len(rows):
        return region
    return replace(region, spans=tuple(map(_seen_part, region.spans, rows.T)))


def _seen_part(span: Span, column: np.ndarray) -> Span:
    values = column[~np.isnan(column)]
    seen = replace(span, missing=span.missing and len(values) < len(column))
    if span.codes is not None:
        seen = replace(seen, codes=span.codes & frozenset(np.unique(values).astype(int).tolist()))
    elif len(values):
        low, high = max(span.low, float(values.min())), min(span.high, float(values.max()))
        seen = replace(seen, low=low, high=high)
    return span if seen.empty else seen


def dummy_groups(forest: Forest, rows: np.ndarray | None) -> Groups:
    """Sets of 0/1 features that look like the undeclared dummies of one category column.

    Their names begin alike or, as the encoded `rows` show, they stand side by side and exactly one
    is set at a time. No row may have two of a group set. Groups can overlap.
    """
    rows = np.empty((0, len(forest.domain))) if rows is None else rows
    columns = zip(forest.domain.features, forest.hyperplanes(), rows.T, strict=True)
    binary = [
        index
        for index, (feature, cuts, values) in enumerate(columns)
        if not feature.categories
        and ((cuts >= 0) & (cuts < 1)).all()
        and np.isin(values, (0, 1)).all()
    ]
    by_start = defaultdict(list)
    for index in binary if forest.domain.named else ():
        name = forest.domain.names[index]
        for separator in _SEPARATOR.finditer(name, 1):
            if len(rows) or separator[0] in "_=":  # a name alone is weak evidence
                by_start[name[: separator.start()]].append(index)
    named = [group for group in by_start.values() if (rows[:, group].sum(axis=1) <= 1).all()]
    groups = (tuple(group) for group in (*named, *_runs(binary, rows)) if len(group) > 1)
    return tuple(dict.fromkeys(groups))


def _runs(binary: list[int], rows: np.ndarray) -> Iterator[list[int]]:
    """Neighbouring columns that each have a 1 somewhere, but never two in one row."""
    run: list[int] = []
    n_set = np.zeros(len(rows))
    for index in (index for index in binary if rows[:, index].any()):
        if run and (index != run[-1] + 1 or (n_set + rows[:, index]).max() > 1):
            yield run
            run, n_set = [], np.zeros(len(rows))
        run.append(index)
        n_set += rows[:, index]
    yield run


def set_together(
    names: tuple[str, ...], groups: Groups, rows: np.ndarray, case: np.ndarray | None = None
) -> tuple[str, ...]:
    """The names of the columns that are set beside another of their group in some encoded row.

    A group of which the real `case` has two set is no group of dummies.
    """
    found: set[int] = set()
    for group in groups:
        if case is None or (case[list(group)] > 0).sum() < 2:
            ones = np.atleast_2d(rows)[:, group] > 0
            found.update(np.array(group)[ones[ones.sum(axis=1) > 1].any(axis=0)].tolist())
    return tuple(names[index] for index in sorted(found))


def confirmed_as(forest: Forest, table: pd.DataFrame, labels: Any) -> bool:
    """Whether the model itself gives made-up rows, as the user gets them, these class indices.

    False if it cannot be asked. Any other class, from the model or the forest, is an error.
    """
    if forest.predict(table).tolist() != [forest.classes[label] for label in labels]:
        raise RuntimeError("Internal error: an example does not get its class. Please report this.")
    return confirms(forest, table)
