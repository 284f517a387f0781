"""Rows in which one feature is spread over 0/1 columns, as `pandas.get_dummies` makes them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import ANY_OTHER, Domain, Feature, Label, list_some
from bornagain.model.input_types import Dummies
from bornagain.runtime.errors import BornAgainError


def dummy_positions(domain: Domain, titles: Iterable[Any]) -> dict[int, list[int]]:
    """For each feature that a table holds in this form only, where its columns are."""
    places = {_spelling(title): at for at, title in enumerate(titles)}
    return {
        group.feature: [places[_spelling(name)] for name in group.columns]
        for group in domain.input_types.dummies
        if _spelling(domain.names[group.feature]) not in places
        and all(_spelling(name) in places for name in group.columns)
    }


def is_dummy(domain: Domain, title: Any) -> bool:
    names = (name for group in domain.input_types.dummies for name in group.columns)
    return _spelling(title) in map(_spelling, names)


def is_dummy_of(name: str, title: str) -> bool:
    """Whether a column has a title such as get_dummies would make from that name."""
    return _spelling(title).startswith(f"{_spelling(name)}_")


def gathered(domain: Domain, frame: pd.DataFrame, only: list[int] | None = None) -> pd.DataFrame:
    """The table, with a column of categories added for each set of dummies that it has."""
    frame = _titled(domain, frame)
    positions, added = dummy_positions(domain, frame.columns), {}
    for group in domain.input_types.dummies:
        if only is not None and group.feature not in only:
            continue
        feature = domain.features[group.feature]
        if group.feature in positions:
            columns = frame.iloc[:, positions[group.feature]]
            added[feature.name] = _categories(feature, group, columns)
        elif list(frame.columns).count(feature.name) == 1:
            _refuse_other_spelling(feature, frame[feature.name])
            _refuse_false_dummies(domain, group, frame)
    return frame.assign(**added) if added else frame


def with_text_dummies(domain: Domain, columns: pd.DataFrame) -> Domain:
    """The column `n_1` does not say whether its category was 1 or "1". The features' columns do."""
    for group in domain.input_types.dummies:
        feature, column = domain.features[group.feature], columns.iloc[:, group.feature]
        if feature.other and feature.holds_numbers:
            values = column.dropna().unique().tolist()
            if values and all(isinstance(each, str) and each != ANY_OTHER for each in values):
                texts = tuple(map(str, feature.categories))
                domain = domain.changed([group.feature], categories=texts)
    return domain


def learn_dummies(
    domain: Domain, table: pd.DataFrame, columns: pd.DataFrame, rows: np.ndarray
) -> Domain:
    """What a table shows of the dummies: their spelling, and the category without a column.

    `columns` are its features' columns, and `rows` those encoded. No code changes.
    """
    titles = _titled(domain, table).columns
    positions = dummy_positions(domain, titles)
    for group in domain.input_types.dummies:
        index, feature = group.feature, domain.features[group.feature]
        codes = rows[:, index]
        found, first = np.unique(codes, return_index=True)
        values = columns.iloc[first, index].tolist()
        shown = {int(code): value for code, value in zip(found, values, strict=True) if code >= 0}
        if index in positions:
            named = zip(feature.categories, positions[index], strict=False)
            seen = {code: _as_in(str(titles[at]), each) for code, (each, at) in enumerate(named)}
        else:
            seen = shown
        categories = _respelled(feature, seen)
        left_out = feature.left_out
        if left_out == ANY_OTHER and feature.other_code not in shown:
            # Only rows that show every category can tell that there is no further one.
            left_out = None if len(shown) == len(categories) else left_out
        elif left_out == ANY_OTHER and index not in positions:
            others = columns.iloc[codes == feature.other_code, index].drop_duplicates().tolist()
            left_out = _first_label(others, feature)
        domain = domain.changed([index], categories=categories, left_out=left_out)
    groups = tuple(
        replace(group, columns=tuple(str(titles[at]) for at in positions[group.feature]))
        if group.feature in positions
        else group
        for group in domain.input_types.dummies
    )
    return replace(domain, input_types=replace(domain.input_types, dummies=groups))


def _as_in(title: str, category: Label) -> Label:
    """A category as the end of its column's title spells it."""
    ending = title[-len(str(category)) :]
    return ending if isinstance(category, str) and _spelling(ending) == category else category


def _respelled(feature: Feature, seen: dict[int, Any]) -> tuple[Label, ...]:
    """The categories with the spaces of the values that were `seen` for some codes."""
    texts = {_spelling(value): value for value in seen.values() if isinstance(value, str)}
    return tuple(
        texts.get(each, each) if isinstance(each, str) else each for each in feature.categories
    )


def _first_label(values: list[Any], feature: Feature) -> Label:
    """`drop_first` leaves out the category that sorts first."""
    labels = [each if isinstance(each, Label) else str(each) for each in values]
    first = min(labels, key=lambda each: (isinstance(each, str), each))
    return int(first) if feature.holds_whole_numbers and isinstance(first, float) else first


def _titled(domain: Domain, frame: pd.DataFrame) -> pd.DataFrame:
    names = domain.input_types.spread_names
    if len(names) == frame.shape[1] != len(domain) and frame.columns.inferred_type == "integer":
        return frame.set_axis(list(names), axis=1)
    return frame


def spread(domain: Domain, columns: pd.DataFrame) -> pd.DataFrame:
    """The features' columns, as the model takes them."""
    parts = {name: columns.iloc[:, index] for index, name in enumerate(domain.names)}
    for group in domain.input_types.dummies:
        feature = domain.features[group.feature]
        which, seen = pd.factorize(parts.pop(feature.name))
        blank = len(group.columns) - 1 if group.for_missing else -1
        found = map(feature.find, seen)  # a value that is no category sets no column
        codes = [-1 if code is None or code >= group.n_named else code for code in found]
        hot = np.array([*codes, blank])[which]
        parts |= {name: hot == at for at, name in enumerate(group.columns)}
    spelled = {_spelling(name): part for name, part in parts.items()}
    return pd.DataFrame(
        {name: spelled[_spelling(name)] for name in domain.input_types.spread_names}
    )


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
            f"but the columns of {feature.name!r} hold 0 or 1, and at most one 1. If "
            "some are features of their own, list the categories in `dummies`."
        )
    # With no 1, it is the category whose column was dropped, or else any other, or else missing.
    values = [*feature.categories[: group.n_named], *[np.nan] * group.for_missing]
    if group.for_missing and group.n_named == feature.n_codes and cold.all(axis=1).any():
        raise BornAgainError(
            f"Row {cold.all(axis=1).argmax() + 1} has no 1 in {list_some(columns)}, but "
            f"{feature.name!r} is true, false or missing."
        )
    values.append([*feature.values, np.nan][group.n_named])
    return np.array(values, object)[np.where(hot.any(axis=1), hot.argmax(axis=1), -1)]


def _refuse_other_spelling(feature: Feature, column: pd.Series) -> None:
    """Where the columns' spaces were replaced before the fit, a category would pass for unseen."""
    for value in column.dropna().astype(str).unique():
        if feature.find(value) == feature.other_code != feature.find(_spelling(value)):
            raise BornAgainError(
                f"{feature.name!r} is {value!r}, but the model's column spells it "
                f"{_spelling(value)!r}. List the categories as the data spells them when you "
                "declare the dummies."
            )


def _refuse_false_dummies(domain: Domain, group: Dummies, frame: pd.DataFrame) -> None:
    """Refuse a table which shows that a column was taken for a dummy only because of its name."""
    feature, own = domain.features[group.feature], list(map(_spelling, group.columns))
    codes = {_spelling(name): code for code, name in enumerate(group.columns[: group.n_named])}
    for position, title in enumerate(map(str, frame.columns)):
        if domain.find(title) is not None or not is_dummy_of(feature.name, title):
            continue
        if _spelling(title) in codes:
            which, seen = pd.factorize(frame[feature.name])
            hot = [feature.find(each) == codes[_spelling(title)] for each in seen]
            agrees = frame.iloc[:, position] == np.array([*hot, False])[which]
            if not agrees.fillna(False).all():
                raise BornAgainError(
                    f"{title!r} was taken for a dummy of {feature.name!r}, but in row "
                    f"{agrees.fillna(False).argmin() + 1} the two disagree. If it is a feature of "
                    f"its own, list the categories: dummies={{{feature.name!r}: [...]}}."
                )
        elif _spelling(title) not in own and (theirs := [c for c in own if is_dummy_of(title, c)]):
            raise BornAgainError(
                f"{list_some(theirs)} may be dummies of {feature.name!r} or of the "
                f"table's {title!r}. Declare both as dummies, or leave {title!r} out of the table."
            )


def _spelling(title: Any) -> str:
    return str(title).replace(" ", "_")
