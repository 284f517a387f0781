"""Declare the 0/1 columns that `pandas.get_dummies` made to be one feature."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Feature, Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.intake import Dummies
from bornagain.readers.columns import Column, Step
from bornagain.readers.rewriting import on_features
from bornagain.runtime.errors import BornAgainError

# The features' names, or for each its categories or its columns (None: find them by that name).
Declared = str | Iterable[str] | Mapping[str, Iterable[Label] | None]
Categories = Mapping[str, tuple[Label, ...] | None]
_Members = dict[Label | None, int | None]  # each category's column. The key None is "missing".


def as_mapping(declared: Declared) -> Categories:
    if not isinstance(declared, Iterable):
        raise BornAgainError(f"The dummies must be a list of features' names, not {declared!r}.")
    if not isinstance(declared, Mapping):
        return dict.fromkeys([declared] if isinstance(declared, str) else map(str, declared))
    return {str(key): None if each is None else tuple(each) for key, each in declared.items()}


def declared_in(domain: Domain) -> Categories:
    """What to declare so as to get this domain's dummies again."""
    declared = {}
    for group in domain.intake.dummies:
        feature, columns = domain.features[group.feature], group.columns[: group.n_named]
        pairs = zip_longest(feature.categories, columns)
        declared[feature.name] = tuple(
            category if column is None or column.startswith(f"{feature.name}_") else column
            for category, column in pairs
        )
    return declared


def likely_dummies(forest: Forest) -> list[str]:
    """The beginnings that several columns share, if trees cut those only between 0 and 1."""
    starts: Counter[str] = Counter()
    ruled_out = set(forest.domain.names)
    for feature, cuts in zip(forest.domain.features, forest.hyperplanes(), strict=True):
        parts = feature.name.split("_")
        own = ["_".join(parts[:count]) for count in range(1, len(parts))]
        starts.update(own)
        if feature.categories or ((cuts < 0) | (cuts >= 1)).any():
            ruled_out.update(own)
    return [start for start, count in starts.items() if count > 1 and start not in ruled_out]


def with_dummies(forest: Forest, declared: Categories) -> Forest:
    """The forest with one feature of categories in place of each set of columns."""
    old = forest.domain
    if not old.named or old.intake.dummies:
        raise BornAgainError(
            "This model's dummies are declared already. Declare them all at once."
            if old.named
            else "Dummies are found by their columns' names, and this model has none. "
            "Fit it on the DataFrame that get_dummies gives."
        )
    groups = {name: _members(old, name, listed, declared) for name, listed in declared.items()}
    owners = _owners(old, groups)
    names = list(dict.fromkeys(owners.get(at, name) for at, name in enumerate(old.names)))
    place = {name: index for index, name in enumerate(names)}
    kept = {at: place[name] for at, name in enumerate(old.names) if at not in owners}
    features = {kept[at]: old.features[at] for at in kept}
    columns: dict[int, Column | int] = dict(kept)
    described = []
    for name, members in groups.items():
        categories = tuple(each for each in members if each is not None)
        features[place[name]] = Feature(name, "categorical", categories, other=True)
        made = {at: category for category, at in members.items() if at is not None}
        columns |= {at: Column(place[name], (Step(partial(_is, c)),)) for at, c in made.items()}
        described.append(Dummies(place[name], tuple(old.names[at] for at in made), None in members))
    intake = replace(
        old.intake,
        scaled=tuple((kept[at], size) for at, size in old.intake.scaled if at in kept),
        floors=tuple((kept[at], floor) for at, floor in old.intake.floors if at in kept),
        narrow=tuple(kept[at] for at in old.intake.narrow if at in kept),
        dummies=tuple(described),
        spread_names=old.names,
    )
    domain = Domain(tuple(features[index] for index in range(len(names))), intake=intake)
    routes = tuple(name in groups or forest.routes_missing[old.index(name)] for name in names)
    forest = replace(forest, matching=None, link=None)
    return on_features(forest, [columns[at] for at in range(len(old))], domain, routes)


def _is(category: Any, values: np.ndarray) -> np.ndarray:
    return pd.isna(values) if category is None else values == category


def _members(
    domain: Domain, name: str, listed: tuple[Label, ...] | None, declared: Iterable[str]
) -> _Members:
    """Those with a column come first, and "missing" is the last of them."""
    start = f"{name}_"
    longer = tuple(f"{other}_" for other in declared if other.startswith(start))
    found = {
        title[len(start) :]: at
        for at, title in enumerate(domain.names)
        if domain.find(start + title[len(start) :]) == at and not title.startswith(longer)
    }
    members: _Members = dict(zip(_typed(list(found)), found.values(), strict=True))
    if listed is not None:
        members = _listed(domain, name, listed) | ({None: members[None]} if None in members else {})
    without = [category for category, at in members.items() if at is None]
    if not members.keys() - {None, *without} or len(without) > 1:
        wanted = [f"{start}{each}" for each in without] or [f"{start}..."]
        raise BornAgainError(
            f"The model has no columns {list_some(wanted)} to make {name!r} of. "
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
    """Numbers if all are written as Python writes numbers. "nan" is the column of `dummy_na`."""
    for kind in (int, float):
        try:
            typed = [None if each == "nan" else kind(each) for each in endings]
        except ValueError:
            continue
        if [str(each) for each in typed if each is not None] == [e for e in endings if e != "nan"]:
            return list(typed)
    return [None if each == "nan" else each for each in endings]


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
