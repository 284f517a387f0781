"""The columns of the user's table, which a query or a function has to read as they are."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from bornagain.model.dummies import dummy_positions
from bornagain.model.features import BY_POSITION, Domain, Feature, Label
from bornagain.model.hashed_categories import is_unnamed
from bornagain.model.input_types import Dummies
from bornagain.model.matching import has_names
from bornagain.model.rows import as_frame, feature_columns
from bornagain.runtime.errors import BornAgainError


def as_in_table(domain: Domain, data: Any, given: list[int]) -> Domain:
    """The domain with the `given` features named and typed as in some rows. No code changes."""
    frame, features = feature_columns(domain, data, given), list(domain.features)
    named = has_names(frame.columns)
    for index, (title, column) in zip(given, frame.items(), strict=True):
        feature = _as_in_column(features[index], column)
        features[index] = replace(feature, name=str(title)) if named else feature
    titles = as_frame(data).columns if domain.input_types.dummies else ()
    places = dummy_positions(domain, titles)
    groups = tuple(
        replace(group, columns=tuple(str(titles[at]) for at in places[group.feature]))
        if group.feature in places
        else group
        for group in domain.input_types.dummies
    )
    input_types = domain.input_types
    if named:
        input_types = replace(
            input_types, dummies=groups, given_as_dummies=tuple(sorted(places)), labels=()
        )
    elif isinstance(data, pd.DataFrame) and len(given) == len(domain):
        input_types = replace(input_types, labels=tuple(map(str, frame.columns)))
    return Domain(tuple(features), domain.named or named, input_types)


def _as_in_column(feature: Feature, column: pd.Series) -> Feature:
    if not feature.categories:
        truths = pd.api.types.infer_dtype(column) == "boolean"
        return replace(feature, boolean=feature.boolean or truths)
    names = list(feature.categories)
    if feature.held_as == BY_POSITION:
        if not isinstance(column.dtype, pd.CategoricalDtype):  # it holds the codes themselves
            return replace(feature, held_as=None)
        listed = column.cat.categories.tolist()
        if max(map(int, names)) < len(listed):
            categories = tuple(listed[int(code)] for code in names)
            return replace(feature, categories=categories, held_as="category")
    for value in column.dropna().unique().tolist() if feature.has_unnamed else ():
        code = feature.find(value)
        if code is not None and code != feature.other_code and is_unnamed(names[code]):
            # As CatBoost spells it. A feature of true and false would lose the code of "any other".
            names[code] = str(int(value)) if isinstance(value, bool) else value
    return replace(feature, categories=tuple(names), hashed=feature.hashed or feature.has_unnamed)


def column_name(domain: Domain, index: int) -> str:
    return domain.input_types.labels[index] if domain.input_types.labels else domain.names[index]


def dummy_values(feature: Feature, group: Dummies) -> list[Label | None]:
    """What a 1 in each column stands for, and lastly what no 1 does. None is the missing value."""
    missing = [None] * group.for_missing
    return [*feature.categories[: group.n_named], *missing, [*feature.values, None][group.n_named]]


def needs_a_one(feature: Feature, group: Dummies) -> bool:
    """Whether every value has a column, so that a row without a 1 stands for none."""
    return group.for_missing and group.n_named == feature.n_codes


def doubtful_categories(domain: Domain, index: int) -> list[str]:
    """Categories of dummies whose underscores may have been spaces. The tree refuses those."""
    feature = domain.features[index]
    if feature.spaces_lost or all(group.feature != index for group in domain.input_types.dummies):
        return []
    return [name for name in feature.categories if isinstance(name, str) and "_" in name]


def check_categories_known(domain: Domain, tested: Iterable[int]) -> None:
    """A program sees a category's name, and cannot know its position in a pandas column."""
    for index in tested:
        if domain.features[index].held_as == BY_POSITION:
            raise BornAgainError(
                f"The model knows the categories of {domain.names[index]!r} only by their "
                "positions, and a program needs their names. Save with `data=` in which that "
                "column has the category type that the model was trained on."
            )
