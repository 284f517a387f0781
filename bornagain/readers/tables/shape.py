"""Count a file's rows and columns without keeping its cells, to refuse a large table early.

Files are scanned in blocks, so memory does not grow with them. Where a count is too low, the reader
still checks the limits as it collects the rows.
"""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from bornagain.readers.tables.limits import check_shape

_BLOCK = 1 << 16  # characters
_QUOTE, _NEWLINE = b'"\n'
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,18})"[^<>/]*><(?:v|is><t)>[^<]')


def check_text_shape(text: IO[str], separator: str, name: str) -> None:
    """Refuse delimited text that is past the limits. `text` must translate its line ends."""
    n_rows, width, unfinished = 0, 1, 0  # `unfinished` counts the cells so far in the last row
    for ends in _cell_ends(text, separator):
        line_ends = np.flatnonzero(ends == _NEWLINE)
        lengths = np.diff(line_ends, prepend=-1 - unfinished, append=len(ends) - 1)
        n_rows, width = n_rows + len(line_ends), max(width, int(lengths.max()))
        unfinished = int(lengths[-1])
        check_shape(n_rows, width, name)


def _cell_ends(text: IO[str], separator: str) -> Iterator[np.ndarray]:
    """For each block, the codes of the separators and line ends that are outside quotes."""
    # The group is the rest of a quoted cell. Any other quote, as in `5" pipe`, is plain text.
    quotes = re.compile(f'"((?<![^{separator}\n]")(?:[^"]++|"")*+"?)?')
    padding = re.compile(f' (?<![^{separator}\n] ) *+"')  # the reader skips these spaces
    # `context` is a short text that leaves a parser in the state in which the last block ended.
    context, block = "", text.read(_BLOCK).removeprefix("\ufeff")
    while block:
        block = padding.sub('"', context + block)
        codes, is_end, in_quotes = _marked(block, separator)
        may_open = is_end | (codes == _QUOTE)
        if ((codes == _QUOTE) & in_quotes)[1:][~may_open[:-1]].any():
            # Each quoted cell and stray quote becomes a letter, but for a cell that may go on.
            pieces = quotes.split(block)
            block = "x".join(pieces[::2])
            if pieces[-2] is not None and not pieces[-1]:
                block = f'{block[:-1]}"{pieces[-2]}'
            codes, is_end, in_quotes = _marked(block, separator)
        yield np.compress(is_end & ~in_quotes, codes)
        if in_quotes[-1]:
            context = '"'
        elif codes[-1] == _QUOTE:
            context = '""'
        else:
            context = "" if block.rstrip(" ")[-1:] in (separator, "\n", "") else "x"
        block = text.read(_BLOCK)


def _marked(block: str, separator: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A block's bytes, which of them may end a cell, and which follow an odd number of quotes."""
    codes = np.frombuffer(block.encode(errors="replace"), np.uint8)
    is_end = (codes == ord(separator)) | (codes == _NEWLINE)
    if '"' not in block:
        return codes, is_end, np.zeros_like(is_end)
    return codes, is_end, np.logical_xor.accumulate(codes == _QUOTE)


def check_sheet_shape(xml: IO[bytes], name: str) -> None:
    """Refuse a worksheet whose cells with values span more than the limits."""
    from openpyxl.utils import column_index_from_string  # slow to import

    width = 1
    while block := xml.read(_BLOCK):
        if cells := _FILLED_CELL.findall(block):
            letters = {column.decode() for column, _ in cells}
            width = max(width, *map(column_index_from_string, letters))
            check_shape(int(cells[-1][1]), width, name)
