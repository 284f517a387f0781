"""The ways in which people write numbers and missing values in a column of text."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_WORDS = ("NA", "N/A", "NaN", "Null", "None", "Nil", "<NA>", "n.a.", "Missing", "\\N")
_SPELLINGS = sorted({spell(word) for word in _WORDS for spell in (str, str.lower, str.upper)})
# What spreadsheets in many languages write where a formula failed, such as #NAME? and #NV.
_ERRORS = "#[¡¿]?[A-ZÀ-ÝА-Я][A-ZÀ-ÝА-Я/0.]+[!?]|#[Nn]/?[AaVDB]|#{3,}|Err:5[0-9][0-9]"
ERROR = f"^({_ERRORS})$"
MISSING = f"^({_ERRORS}|{'|'.join(map(re.escape, _SPELLINGS))}|--|[-?.\u2013\u2014])$"

_PEEK = 200
_GROUP_MARKS = " \xa0\u202f'\u2019"  # between thousands
_OTHER_MARK = {".": ",", ",": "."}
_CURRENCIES = "$€£¥₹"
_DRESSED = f"^[-+\u2212(]?[{_CURRENCIES}]?[-+0-9.,{_GROUP_MARKS}]+[{_CURRENCIES}%]?[-)]?$"
_TO_PLAIN_NUMBER = (  # a pattern and its replacement
    (f"[{_GROUP_MARKS}]*[{_CURRENCIES}][{_GROUP_MARKS}]*", ""),
    (r"^\((.*)\)$|^(.*)-$", r"-\1\2"),
    (f"[{_GROUP_MARKS}]*%$", "e-2"),
)


def all_match(cells: pa.Array, pattern: str) -> bool:
    """Most columns that fail do so at once, so the first cells are tried first."""
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (cells[:_PEEK], cells[_PEEK:])
    )


def may_hold(cells: pa.Array, characters: str) -> bool:
    """False if no cell has any of them. One scan of all the bytes spares a pattern on each cell."""
    text = bytes(cells.buffers()[2] or b"")
    return any(character.encode() in text for character in characters)


def number_pattern(mark: str, leading_zeros: bool) -> str:
    """A number with this decimal mark. Without `leading_zeros`, a code such as 007 is none."""
    whole = "[0-9]+" if leading_zeros else "0|[1-9][0-9]*"
    grouped = f"[1-9][0-9]{{0,2}}(([{_OTHER_MARK[mark]}][0-9]{{3}})+|([{_GROUP_MARKS}][0-9]{{3}})+)"
    digits = f"({whole}|{grouped})([{mark}][0-9]*)?|[{mark}][0-9]+"
    return f"^[-+\u2212]?(({digits})([eE][-+]?[0-9]+)?|(?i:inf|infinity))$"


def amounts(cells: pa.Array, leading_zeros: bool) -> tuple[pa.Array, str]:
    """The cells with $5, 5% and (5) as plain numbers, and the decimal marks that fit them all."""

    def marks() -> str:
        return "".join(m for m in ".," if all_match(cells, number_pattern(m, leading_zeros)))

    if (fitting := marks()) or not all_match(cells, _DRESSED):
        return cells, fitting
    if sum(not all_match(cells, f"^[^{sign}]*$") for sign in _CURRENCIES + "%") <= 1:  # one unit
        for pattern, replacement in _TO_PLAIN_NUMBER:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells, marks()


def parse(cells: pa.Array, mark: str, keep_digits: bool) -> pd.Series | None:
    """With `keep_digits`, None for whole numbers with more digits than their type would keep."""
    if may_hold(cells, f"+\u2212{_OTHER_MARK[mark]}{_GROUP_MARKS}"):
        cells = pc.replace_substring_regex(cells, f"^[+]|[{_OTHER_MARK[mark]}{_GROUP_MARKS}]", "")
        cells = pc.replace_substring(cells, "\u2212", "-")
    if not cells.null_count and all_match(cells, "^-?[0-9]{1,18}$"):
        return cells.cast(pa.int64()).to_pandas()
    if keep_digits and all_match(cells, "^-?[0-9]+$") and not all_match(cells, "^-?[0-9]{1,15}$"):
        return None
    pointed = cells if mark == "." else pc.replace_substring(cells, mark, ".")
    return pointed.cast(pa.float64()).to_pandas()
