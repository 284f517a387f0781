"""Declare the 0/1 columns that `pandas.get_dummies` made to be one feature."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.dummies import is_dummy_of
from bornagain.model.features import ANY_OTHER, Domain, Feature, Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.input_types import Dummies
from bornagain.readers.columns import Column, Step
from bornagain.readers.rewriting import on_features
from bornagain.runtime.errors import BornAgainError

# The features' names, or for each its categories or its columns (None: find them by that name).
Declared = str | Iterable[str] | Mapping[str, Iterable[Label] | None]
Categories = Mapping[str, tuple[Label, ...] | None]
_Members = dict[Label | None, int | None]  # each category's column. The key None is "missing".

_BLANKS = ("nan", "<NA>", "NaT")  # how the column of `dummy_na` ends
_TRUTHS = {"False": False, "True": True}


def as_mapping(declared: Declared) -> Categories:
    if not isinstance(declared, Iterable):
        raise BornAgainError(f"The dummies must be a list of features' names, not {declared!r}.")
    if not isinstance(declared, Mapping):
        return dict.fromkeys([declared] if isinstance(declared, str) else map(str, declared))
    return {str(key): None if each is None else tuple(each) for key, each in declared.items()}


def declared_in(domain: Domain) -> Categories:
    """The `dummies` argument that gives this domain's dummies again."""
    declared = {}
    for group in domain.input_types.dummies:
        feature, columns = domain.features[group.feature], group.columns[: group.n_named]
        pairs = zip_longest(feature.categories, columns)
        declared[feature.name] = tuple(
            category if column is None or is_dummy_of(feature.name, column) else column
            for category, column in pairs
        )
    return declared


def likely_dummies(forest: Forest) -> list[str]:
    """The prefixes shared by neighbouring columns that the trees split like 0/1 columns."""
    starts: dict[str, list[int]] = {}
    for at in np.flatnonzero(_may_be_dummies(forest)).tolist():
        parts = forest.domain.names[at].split("_")
        for count in range(1, len(parts)):
            starts.setdefault("_".join(parts[:count]), []).append(at)
    return [
        start
        for start, places in starts.items()
        if len(places) > 1 and _side_by_side(places) and start not in forest.domain.names
    ]


def _may_be_dummies(forest: Forest) -> np.ndarray:
    """Which columns are cut only as a column of 0 and 1 would be: at either, or halfway.

    A scaler in front, or a model that draws its cuts, may put them anywhere between.
    """
    input_types, fits = forest.domain.input_types, []
    moved = dict(input_types.scaled) | dict(input_types.floors)
    for at, cuts in enumerate(forest.hyperplanes()):
        halfway = np.abs(2 * cuts - np.round(2 * cuts)) < 1e-3
        inside = (cuts >= 0) & (cuts < 1) & (halfway | forest.random_cuts | (at in moved))
        fits.append(inside.all() and not forest.domain.features[at].categories)
    return np.array(fits)


def _side_by_side(places: list[int]) -> bool:
    return max(places) - min(places) < len(places)


def with_dummies(forest: Forest, declared: Categories) -> Forest:
    """The forest with one feature of categories in place of each set of columns."""
    old = forest.domain
    if not old.named or old.input_types.dummies:
        raise BornAgainError(
            "This model's dummies are declared already. Declare them all at once."
            if old.named
            else "Dummies are found by their columns' names, and this model has none. "
            "Fit it on the DataFrame that get_dummies gives."
        )
    fits = _may_be_dummies(forest)
    groups = {name: _members(old, name, each, declared, fits) for name, each in declared.items()}
    owners = _owners(old, groups)
    names = list(dict.fromkeys(owners.get(at, name) for at, name in enumerate(old.names)))
    place = {name: index for index, name in enumerate(names)}
    kept = {at: place[name] for at, name in enumerate(old.names) if at not in owners}
    features = {kept[at]: old.features[at] for at in kept}
    columns: dict[int, Column | int] = dict(kept)
    described = []
    for name, members in groups.items():
        features[place[name]] = _feature(old, name, members)
        made = {at: category for category, at in members.items() if at is not None}
        columns |= {at: Column(place[name], (Step(partial(_is, c)),)) for at, c in made.items()}
        described.append(Dummies(place[name], tuple(old.names[at] for at in made), None in members))
    input_types = replace(
        old.input_types,
        scaled=tuple((kept[at], size) for at, size in old.input_types.scaled if at in kept),
        floors=tuple((kept[at], floor) for at, floor in old.input_types.floors if at in kept),
        narrow=tuple(kept[at] for at in old.input_types.narrow if at in kept),
        dummies=tuple(described),
        spread_names=old.names,
    )
    domain = Domain(tuple(features[index] for index in range(len(names))), input_types=input_types)
    routes = tuple(name in groups or forest.routes_missing[old.index(name)] for name in names)
    forest = replace(forest, matching=None, link=None)
    return on_features(forest, [columns[at] for at in range(len(old))], domain, routes)


def _feature(domain: Domain, name: str, members: _Members) -> Feature:
    categories = tuple(each for each in members if each is not None)
    has_all = None in members.values() or all(isinstance(each, bool) for each in categories)
    is_lightgbm = domain.input_types.integers == "float32"
    return Feature(
        name,
        "categorical",
        categories,
        missing=None in members,
        other=True,
        left_out=None if has_all else ANY_OTHER,
        spaces_lost=is_lightgbm
        and any("_" in str(each) or " " in str(each) for each in categories),
    )


def _is(category: Any, values: np.ndarray) -> np.ndarray:
    return pd.isna(values) if category is None else values == category


def _members(
    domain: Domain,
    name: str,
    listed: tuple[Label, ...] | None,
    declared: Iterable[str],
    fits: np.ndarray,
) -> _Members:
    """Those with a column come first, and "missing" is the last of them."""
    start = f"{name}_"
    longer = [other for other in declared if is_dummy_of(name, other)]
    found = {
        title[len(start) :]: at
        for at, title in enumerate(domain.names)
        if fits[at] and is_dummy_of(name, title) and not any(is_dummy_of(o, title) for o in longer)
    }
    if listed is None and found and not _side_by_side(list(found.values())):
        raise BornAgainError(
            f"The columns {list_some(start + each for each in found)} do not stand side by side, "
            f"as get_dummies leaves them, so some may not be dummies of {name!r}. List its "
            f"categories: dummies={{{name!r}: [...]}}, or --dummies {name}=A,B,C."
        )
    members: _Members = dict(zip(_typed(list(found)), found.values(), strict=True))
    if listed is not None:
        members = _listed(domain, name, listed) | ({None: members[None]} if None in members else {})
    truths = {each for each in members if isinstance(each, bool)}
    if len(truths) == len(members.keys() - {None}) == 1:
        members[not truths.pop()] = None
    without = [category for category, at in members.items() if at is None]
    if not members.keys() - {None, *without} or len(without) > 1:
        wanted = [f"{start}{each}" for each in without] or [f"{start}..."]
        raise BornAgainError(
            f"The model has no columns {list_some(wanted)} of 0 and 1 to make {name!r} of. "
            f"Its columns are {list_some(domain.names, 30)}."
        )
    if domain.find(name) is not None:
        raise BornAgainError(f"The model has a column {name!r} already. Choose another name.")
    return dict(sorted(members.items(), key=lambda pair: (pair[1] is None, pair[0] is None)))


def _listed(domain: Domain, name: str, listed: tuple[Label, ...]) -> _Members:
    """Each entry is a category, or else a column's whole name."""
    members: _Members = {}
    for entry in listed:
        if (at := domain.find(f"{name}_{entry}")) is None:
            at = domain.find(str(entry))
            entry = entry if at is None else str(entry).removeprefix(f"{name}_")
        members[entry] = at
    if all(isinstance(each, str) for each in members):
        return dict(zip(_typed(list(map(str, members))), members.values(), strict=True))
    return members


def _typed(endings: list[str]) -> list[Label | None]:
    """The texts as numbers or booleans, if all of them are spelled as in Python."""
    texts = [each for each in endings if each not in _BLANKS]
    typed: dict[str, Label] = {text: text for text in texts}
    for kind in (float, int, _TRUTHS.__getitem__):
        with suppress(ValueError, KeyError):
            if all(str(kind(text)) == text and math.isfinite(kind(text)) for text in texts):
                typed = {text: kind(text) for text in texts}
    return [typed.get(each) for each in endings]


def _owners(domain: Domain, groups: Mapping[str, _Members]) -> dict[int, str]:
    owners: dict[int, str] = {}
    for name, members in groups.items():
        for at in (at for at in members.values() if at is not None):
            if at in owners or domain.features[at].categories:
                raise BornAgainError(
                    f"{domain.names[at]!r} cannot be a dummy of {name!r}, as it is declared twice "
                    "or the model takes it for categories. Leave it out."
                )
            owners[at] = name
    return owners
