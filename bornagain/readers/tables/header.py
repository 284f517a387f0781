"""Finding the header below titles and comments, and naming the columns."""

import re
from collections import Counter
from itertools import pairwise, zip_longest

import numpy as np

from bornagain.readers.tables.cells import Cells
from bornagain.runtime.errors import BornAgainError

HEAD_ROWS = 200
_NUMBER = re.compile(r"[-+\u2212]?[.,]?[0-9][0-9., ]*([eE][-+]?[0-9]+)?")


def find_start(cells: Cells) -> tuple[int, bool]:
    """The first row of the table, and whether that row holds names and not values."""
    head = {int(index): cells.row(index) for index in np.flatnonzero(cells.extents)[:HEAD_ROWS]}
    filled = {index: sum(map(bool, row)) for index, row in head.items()}
    usual = np.median(list(filled.values()))
    wide = [index for index in head if filled[index] > usual / 2 or _opens_blank(head[index])]
    start = wide[0]
    for index, below in pairwise(wide):
        # A title or a row of group names has a fuller row of names under it.
        is_title = filled[index] < filled[below] and not any(map(_is_number, head[below]))
        if not (is_title or _is_comment(cells, index, wide[-1])) or _opens_blank(
            head[index], usual
        ):
            break
        start = below
    body = [row for index, row in head.items() if index > start]
    return start, not _looks_like_values(head[start], body)


def column_names(header: list[str], width: int, name: str) -> list[str]:
    """A column without a name gets the one that pandas would give it."""
    cells = header + [""] * (width - len(header))
    names = [cell or f"Unnamed: {index}" for index, cell in enumerate(cells)]
    refuse_repeated(names, name)
    return names


def refuse_repeated(names: list[str], name: str) -> None:
    for title, count in Counter(names).items():
        if count > 1:
            places = " and ".join(str(i + 1) for i, each in enumerate(names) if each == title)
            raise BornAgainError(
                f"{name} has more than one column named {title!r}: columns {places[:60]}. "
                "Rename one, or choose another header row."
            )


def _opens_blank(row: list[str], width: float = 2) -> bool:
    """Whether a row names all of `width` columns but the first, as pandas and R write it."""
    return len(row) == width and not row[0] and all(row[1:])


def _is_comment(cells: Cells, index: int, data_row: int) -> bool:
    """Whether a line is a remark that happens to hold separators."""
    return cells.row(index)[0].startswith("#") and cells.lengths[index] != cells.lengths[data_row]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _looks_like_values(row: list[str], body: list[list[str]]) -> bool:
    """Whether a row has a number on top of each column of numbers, other than 0, 1, 2..."""
    tops = [
        top
        for top, *below in zip_longest(row, *body, fillvalue="")
        if top and any(below) and all(map(_is_number, filter(None, below)))
    ]
    numbers = [cell for cell in row if _is_number(cell)]
    counts = len(numbers) > 1 and numbers == list(map(str, range(len(numbers))))
    return bool(tops) and all(map(_is_number, tops)) and not counts
