"""Rows in which one feature is spread over 0/1 columns, as `pandas.get_dummies` makes them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Feature, list_some
from bornagain.model.intake import Dummies
from bornagain.runtime.errors import BornAgainError


def dummy_positions(domain: Domain, titles: Iterable[Any]) -> dict[int, list[int]]:
    """For each feature that a table holds in this form only, where its columns are."""
    places = {_spelling(title): at for at, title in enumerate(titles)}
    return {
        group.feature: [places[_spelling(name)] for name in group.columns]
        for group in domain.intake.dummies
        if _spelling(domain.names[group.feature]) not in places
        and all(_spelling(name) in places for name in group.columns)
    }


def is_dummy(domain: Domain, title: Any) -> bool:
    names = (name for group in domain.intake.dummies for name in group.columns)
    return _spelling(title) in map(_spelling, names)


def gathered(domain: Domain, frame: pd.DataFrame, only: list[int] | None = None) -> pd.DataFrame:
    """The table, with a column of categories added for each set of dummies that it has."""
    names = domain.intake.spread_names
    if len(names) == frame.shape[1] != len(domain) and frame.columns.inferred_type == "integer":
        frame = frame.set_axis(list(names), axis=1)
    positions, added = dummy_positions(domain, frame.columns), {}
    for group in domain.intake.dummies:
        if only is not None and group.feature not in only:
            continue
        feature = domain.features[group.feature]
        if group.feature in positions:
            columns = frame.iloc[:, positions[group.feature]]
            added[feature.name] = _categories(feature, group, columns)
        elif list(frame.columns).count(feature.name) == 1:
            _refuse_other_spelling(feature, frame[feature.name])
    return frame.assign(**added) if added else frame


def spread(domain: Domain, columns: pd.DataFrame) -> pd.DataFrame:
    """The features' columns, as the model takes them."""
    parts = {name: columns.iloc[:, index] for index, name in enumerate(domain.names)}
    for group in domain.intake.dummies:
        feature = domain.features[group.feature]
        which, seen = pd.factorize(parts.pop(feature.name))
        blank = len(group.columns) - 1 if group.for_missing else -1
        codes = [-1 if (code := feature.code(each)) >= group.n_named else code for each in seen]
        hot = np.array([*codes, blank])[which]
        parts |= {name: hot == at for at, name in enumerate(group.columns)}
    spelled = {_spelling(name): part for name, part in parts.items()}
    return pd.DataFrame({name: spelled[_spelling(name)] for name in domain.intake.spread_names})


def _categories(feature: Feature, group: Dummies, columns: pd.DataFrame) -> np.ndarray:
    hot = (columns == 1).fillna(False).to_numpy(bool)
    cold = (columns == 0).fillna(False).to_numpy(bool)
    if (faulty := ~(hot | cold).all(axis=1) | (hot.sum(axis=1) > 1)).any():
        row = int(faulty.argmax())
        found = {
            name: columns.iloc[row, at] for at, name in enumerate(columns) if not cold[row, at]
        }
        raise BornAgainError(
            f"Row {row + 1} has {list_some(f'{name}={value}' for name, value in found.items())}, "
            f"but the columns of {feature.name!r} hold 0 or 1, and at most one 1."
        )
    # With no 1, it is the category whose column was dropped or, failing that, any other.
    values = [*feature.categories[: group.n_named], *[np.nan] * group.for_missing]
    values.append(feature.values[group.n_named])
    return np.array(values, object)[np.where(hot.any(axis=1), hot.argmax(axis=1), -1)]


def _refuse_other_spelling(feature: Feature, column: pd.Series) -> None:
    """LightGBM stores an underscore for each space, so such a category would pass for unseen."""
    for value in column.dropna().astype(str).unique():
        if feature.find(value) == feature.other_code != feature.find(_spelling(value)):
            raise BornAgainError(
                f"{feature.name!r} is {value!r}, but the model's column spells it "
                f"{_spelling(value)!r}. List the categories as the data spells them when you "
                "declare the dummies."
            )


def _spelling(title: Any) -> str:
    return str(title).replace(" ", "_")
