"""Pointing out the columns that make poor features or a poor target."""

import re

import numpy as np
import pandas as pd

from bornagain.model.features import list_some
from bornagain.readers.tables.values import folded

_FEW_ROWS = 20  # in a smaller table, values that never repeat mean nothing
_MANY_CLASSES = 20
MAX_CATEGORIES = 1000
NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas infers them
_DATE = r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}(?:$|[ T])"
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|index|key)$|^unnamed: \d+$)|[a-z](Id|ID)$")
_TARGET_NAME = re.compile(r"(?i)target|label|outcome")
_PLACE_NAME = re.compile(r"(?i)post(al)?[\W_]?code|(^|[\W_])(zip(code)?|plz)($|[\W_])")
_NUMBER_NAME = re.compile(
    r"(?i:(^|[\W_])(no|nr|num|number|code|ref)\.?$|^id[\W_]|#$|nummer$)|[a-z](No|Nr|Num|Number)$"
)


def feature_advice(frame: pd.DataFrame) -> dict[str, str]:
    """A warning, by name, for each column that is better left out of the features."""
    faults = {str(name): _fault(str(name), column.dropna()) for name, column in frame.items()}
    return {name: f"{name!r} {fault}." for name, fault in faults.items() if fault}


def target_advice(column: pd.Series) -> str | None:
    """A warning if a column does not look like a list of classes."""
    values = column.dropna()
    distinct = values.nunique()
    numbers = values.dtype.kind in "iuf"
    fractions = numbers and bool((values % 1 != 0).any())
    seldom_repeats = distinct > len(values) / 2
    if numbers and (distinct > _MANY_CLASSES or (fractions and seldom_repeats and distinct > 2)):
        return (
            f"{column.name!r} looks continuous: it holds {distinct:,} different numbers. The "
            "target must hold classes, so choose another column or cut the numbers into bands."
        )
    if distinct > _MANY_CLASSES and seldom_repeats:
        return (
            f"{column.name!r} has {distinct:,} different values in {len(values):,} rows. "
            "The target must hold a few classes, so choose another column."
        )
    return None


def likely_target(frame: pd.DataFrame) -> str | None:
    """The column that most looks like classes: by its name, then with few values, then the last."""
    ranks = {}
    for position, (name, column) in enumerate(frame.items()):
        values = column.dropna()
        distinct = values.nunique()
        plausible = 1 < distinct < len(values) and len(values) >= len(column) / 2
        if plausible and not (
            _PLACE_NAME.search(str(name)) or target_advice(column) or _fault(str(name), values)
        ):
            named = bool(_TARGET_NAME.fullmatch(str(name)))
            ranks[str(name)] = named, distinct <= _MANY_CLASSES, position
    return max(ranks, key=ranks.__getitem__, default=None)


def spelling_advice(column: pd.Series) -> str | None:
    """A warning if some of a column's texts differ only in case or spaces."""
    texts = pd.Series([each for each in column.unique() if isinstance(each, str)], dtype=object)
    keys = texts.map(lambda text: "".join(folded(text).casefold().split()))
    if keys.is_unique:
        return None
    alike = list_some(texts[keys == keys[keys.duplicated()].iloc[0]].tolist())
    return (
        f"In {column.name!r}, {alike} differ only in case or spaces, and count as different "
        "values. If they mean the same, spell them alike."
    )


def _fault(name: str, values: pd.Series) -> str | None:
    if values.empty:
        return "is empty"
    if pd.api.types.infer_dtype(values).startswith(("date", "time", "period")):
        return "holds dates or times, which a forest cannot use as they are"
    if values.dtype.kind not in "iuf":
        return _text_fault(values) or _too_many(values)
    if (values % 1 != 0).any():
        return None
    named = _ID_NAME.search(name) or (_NUMBER_NAME.search(name) and len(values) >= _FEW_ROWS / 2)
    if named and values.nunique() > 0.9 * len(values):
        return "looks like an ID, by its name and because its values hardly ever repeat"
    if len(values) >= _FEW_ROWS and _counts_rows(values.to_numpy(float)):
        return "looks like an ID: it counts the rows"
    return None


def _too_many(values: pd.Series) -> str | None:
    """Such as surnames, which repeat too often to look like an ID."""
    if pd.api.types.infer_dtype(values) in NUMBERS:
        return None
    if (count := values.astype(str).nunique()) <= MAX_CATEGORIES:
        return None
    return f"has {count:,} different values, and the limit for categories is {MAX_CATEGORIES:,}"


def _counts_rows(values: np.ndarray) -> bool:
    """Whether whole numbers run up or down the rows, by ones or with short, uneven gaps.

    A measurement by which a file is sorted has ties, or long steps among its rare values.
    A setting that was raised step by step has even ones.
    """
    steps = np.diff(values) * np.sign(values[-1] - values[0])
    uneven = 0 < steps.min() < steps.max() < 8 * np.median(steps)
    return bool(uneven or (steps == 1).all())


def _text_fault(values: pd.Series) -> str | None:
    if pd.api.types.infer_dtype(values) != "string" and values.dtype != "category":
        return None
    texts = pd.Series(values.unique()).astype(str)
    if len(texts) < _FEW_ROWS:
        return None
    if texts.str.match(_DATE).all():
        return "holds dates, which a forest cannot use as they are"
    numbers = pd.to_numeric(texts, errors="coerce").notna()
    if 0.5 < numbers.mean() < 1:
        return f"holds numbers, but also text such as {texts[~numbers].iloc[0][:40]!r}"
    if len(texts) > len(values) / 2:
        return f"looks like an ID: it has {len(texts):,} different texts in {len(values):,} rows"
    return None
