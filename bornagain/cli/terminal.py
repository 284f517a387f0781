"""Results on standard output, and everything else on standard error."""

import json
import re
import sys
from collections.abc import Iterable
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(*lines: str) -> None:
    print(_harmless("\n".join(lines)))


def show_json(report: dict[str, Any]) -> None:
    print(json.dumps(report, allow_nan=False, default=str))


def tell(message: str) -> None:
    print(_harmless(message), file=sys.stderr)


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(f"Note: {note}")


def aligned(table: Any, last: str = "") -> list[str]:
    """A DataFrame of text as lines. A long column can go `last`."""
    table = table[sorted(table.columns, key=last.__eq__)]
    cells = [list(table.columns), *table.to_numpy().tolist()]
    rows = [[_harmless(cell).replace("\n", "\\n") for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _harmless(text: str) -> str:
    """Names from a file must not steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
