"""Telling a row of names from a row of values. Rows are lists of trimmed cells, of one length."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, filterfalse, pairwise

from bornagain.readers.tables.numbers import MISSING

# How strongly a cell says that it is a name (above 0) or a value (below 0).
WORD_OVER_NUMBERS, STRANGER, ODD_NUMBER, LOOKALIKE, REPEATED = 4, 3, 2, -1, -3

_NUMBER = re.compile(r"[-+\u2212]?[.,]?[0-9][0-9., ]*([eE][-+]?[0-9]+)?")
_NO_VALUE = re.compile(f"$|{MISSING}")
_ENOUGH = 5  # cells, to tell what is usual in a column


def votes(row: list[str], below: list[list[str]]) -> list[float]:
    """What each cell of a row says, given the column under it."""
    body = [each for each in below if each != row]
    usual = _numbering([cell for cell in row if _NUMBER.fullmatch(cell)])
    return [
        _vote(top, list(filterfalse(_NO_VALUE.match, cells)), usual)
        for top, *cells in zip(row, *body, strict=True)
        if not _NO_VALUE.match(top)
    ]


def one_name_each(upper: list[str], lower: list[str]) -> list[str]:
    """The names from a header of two rows: one row's if it names every column, or else both."""
    wanted = sum(map(any, zip(upper, lower, strict=True)))
    for row in (upper, lower):
        if len(set(row) - {""}) == wanted:
            return row
    groups: Iterable[str] = accumulate(upper, lambda left, cell: cell or left)  # merged cells
    return [
        f"{group} {cell}".strip() if cell else own
        for group, own, cell in zip(groups, upper, lower, strict=True)
    ]


def _vote(top: str, cells: list[str], usual: float) -> float:
    if not cells:
        return 0
    if all(map(_NUMBER.fullmatch, set(cells[2:] or cells))):  # the first may be the header's too
        if not _NUMBER.fullmatch(top):
            return WORD_OVER_NUMBERS
        odd = all(abs(_whole_digits(top) - _whole_digits(cell)) > 1 for cell in cells)
        return ODD_NUMBER if odd and len(cells) >= _ENOUGH else usual
    counts = Counter(cells)
    if top in counts:
        return REPEATED
    if re.search("[0-9]", top) and _shape(top) in map(_shape, cells):
        return LOOKALIKE
    # The share of values that occur once estimates the chance of yet another new one.
    once = sum(counts[cell] == 1 for cell in cells[1:])
    chance = once / len(cells) if len(cells) >= _ENOUGH else 1
    numeric = sum(map(bool, map(_NUMBER.fullmatch, cells))) > len(cells) / 2
    return STRANGER if numeric or chance < 0.03 else (1 - chance) * 0.75


def _numbering(numbers: list[str]) -> float:
    """The vote of a number that fits its column. Columns are often named 0, 1, 2 or by years."""
    if len(numbers) < 2 or not all(re.fullmatch("[0-9]{1,9}", each) for each in numbers):
        return LOOKALIKE
    steps = {int(right) - int(left) for left, right in pairwise(numbers)}
    years = all(re.fullmatch("(19|20)[0-9]{2}", each) for each in numbers)
    if (numbers[0] == "0" and steps == {1}) or (years and min(steps) > 0 and len(numbers) > 2):
        return -LOOKALIKE
    return LOOKALIKE / len(numbers) if len(steps) == 1 and 0 not in steps else LOOKALIKE


def _whole_digits(number: str) -> int:
    return len(re.split("[., eE]", number.lstrip("-+\u2212"))[0])


def _shape(cell: str) -> str:
    return re.sub("[0-9]+", "0", cell)
