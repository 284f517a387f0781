"""Which of a table's columns holds each of a model's features."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from bornagain.model.dummies import dummy_positions, is_dummy_of
from bornagain.model.features import Domain, list_some
from bornagain.runtime.errors import BornAgainError

PREDICTION_NAMES = (
    "prediction",
    "predictions",
    "predicted",
    "predicted_class",
    "predicted_label",
    "model_prediction",
    "y_pred",
    "pred",
)


@dataclass(frozen=True)
class Matching:
    """The model's `features[i]` is the table's `columns[i]`, which stands at `positions[i]`."""

    by: Literal["name", "position"]
    features: tuple[str, ...]
    columns: tuple[str, ...]
    positions: tuple[int, ...]


def match_columns(
    domain: Domain, columns: Iterable[Any], only: list[int] | None = None
) -> Matching:
    """Match all features, or `only` some: by name where both sides have names, else by position."""
    wanted = list(range(len(domain))) if only is None else only
    columns = list(columns)
    titles = list(map(str, columns))
    if len(columns) == len(domain.input_types.spread_names) != len(domain) and not has_names(
        columns
    ):
        titles = list(domain.input_types.spread_names)
    found = _by_name(domain, titles)
    found |= {index: at[:1] for index, at in dummy_positions(domain, titles).items()}
    by_name = len(found) == len(domain) or (
        has_names(columns) and (domain.named or all(index in found for index in wanted))
    )
    if by_name:
        positions = _complete(domain, titles, found, wanted)
    else:
        in_order = _in_order(domain, columns)
        positions = [in_order[index] for index in wanted]
    names = tuple(domain.names[index] for index in wanted)
    chosen = tuple(titles[position] for position in positions)
    return Matching("name" if by_name else "position", names, chosen, tuple(positions))


def has_names(columns: Iterable[Any]) -> bool:
    return any(isinstance(column, str) for column in columns)


def prediction_column(domain: Domain, columns: Iterable[Any]) -> str | None:
    """The column whose name says that it holds the model's own predictions, if there is one."""
    columns = list(columns)
    if not domain.named and len(columns) <= len(domain):
        return None
    for column in columns:
        spelled = str(column).strip().lower().replace(" ", "_")
        if spelled in PREDICTION_NAMES and domain.find(column) is None:
            return str(column)
    return None


def _by_name(domain: Domain, titles: list[str]) -> dict[int, list[int]]:
    """For each feature that has any, the columns of its name. An exact spelling comes first."""
    exact: dict[int, list[int]] = {}
    alike: dict[int, list[int]] = {}
    for position, title in enumerate(titles):
        if (index := domain.find(title)) is not None:
            found = exact if domain.names[index] == title else alike
            found.setdefault(index, []).append(position)
    return alike | exact


def _complete(
    domain: Domain, titles: list[str], found: dict[int, list[int]], wanted: list[int]
) -> list[int]:
    if absent := [domain.names[index] for index in wanted if index not in found]:
        spare = [title for title in titles if domain.find(title) is None]
        raw = [title for title in spare if any(is_dummy_of(title, name) for name in absent)]
        advice = (
            f" If pandas.get_dummies made the model's columns, declare that with dummies={raw!r} "
            f"in load_forest, or --dummies {raw[0]}."
            if raw
            else ""
        )
        raise BornAgainError(
            f"The data has no column {list_some(absent)}. Its columns are {list_some(titles)}."
            + advice
        )
    if repeated := sorted(domain.names[index] for index in wanted if len(found[index]) > 1):
        raise BornAgainError(
            f"The data has more than one column named {list_some(repeated)}. Rename one."
        )
    return [found[index][0] for index in wanted]


def _in_order(domain: Domain, columns: list[Any]) -> list[int]:
    spare = prediction_column(domain, columns)
    positions = [position for position, column in enumerate(columns) if column != spare]
    if len(positions) != len(domain):
        raise BornAgainError(
            f"The model has {len(domain)} features, but the data has {len(positions)} columns. "
            "Without names to match, give just the features, in the model's order."
        )
    return positions
