"""How a table's columns were matched to a model's features, and what was checked with them."""

from bornagain.model.matching import Matching
from bornagain.runtime.phrases import counted

_PAIRS_SHOWN = 12


def matching_text(matching: Matching) -> str:
    """Which way, and the first pairs that are not obvious."""
    pairs = [
        f"{column!r} as {feature}" if matching.by == "position" else f"{column!r} as {feature!r}"
        for column, feature in zip(matching.columns, matching.features, strict=True)
        if matching.by == "position" or column != feature
    ]
    listed = ", ".join(pairs[:_PAIRS_SHOWN])
    if len(pairs) > _PAIRS_SHOWN:
        listed += f" and {len(pairs) - _PAIRS_SHOWN:,} more"
    if matching.by == "name":
        return f"Columns were matched by name{f', with {listed}' if listed else ''}."
    return f"Columns were matched by position, not by name, so check their order: {listed}."


def checked_text(column: str, n_rows: int) -> str:
    """For a column that is named like the model's predictions. `n_rows` of it were compared."""
    if not n_rows:
        return f"{column!r} does not hold the model's classes, so it was not checked."
    return (
        f"The model as read from the file gives the class in {column!r} on all "
        f"{counted(n_rows, 'row')} that have one."
    )
