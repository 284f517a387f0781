"""Names fitted to the room that a picture has, so that no two read alike and none is left out."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bornagain.text.direction import isolated, plain

CHARACTER = 6.2  # pixels across, in a font of 11 to 12 pixels
LINE = 13  # pixels from one label to the next
LEAST_ROOM = 11  # pixels for each category, below which their names would overprint

_GAP = "\N{HORIZONTAL ELLIPSIS}"
_LONGEST = 26
_MOST_LINES = 3
_SLANT = 0.71  # the sine of 45 degrees


@dataclass(frozen=True)
class AxisLabels:
    """Each category's lines of text, turned anticlockwise by `angle` degrees.

    `depth` is how many pixels they reach out from the axis.
    """

    lines: list[list[str]]
    angle: int
    depth: float


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Names of at most `most` characters (8 or more). Each keeps what tells it from the others."""
    names = [plain(name) for name in names]
    texts = [_cut(name, most) for name in names]
    for text in _repeated(texts):
        alike = [at for at, each in enumerate(texts) if each == text]
        for at in alike:
            shared = max(_shared(names[at], names[i]) for i in alike if i != at)
            texts[at] = _around(names[at], shared, most)
    if _repeated(texts):  # numbers settle it
        texts = [_cut(f"{number}. {text}", most) for number, text in enumerate(texts, 1)]
    return [isolated(text) for text in texts]


def labels_across(names: Sequence[str], room: float) -> AxisLabels:
    """For a horizontal axis with `room` pixels for each name: level if they fit, or else turned."""
    width = max(1, int(room / CHARACTER) - 1)
    lines = [textwrap.wrap(plain(name), width, break_long_words=False) or [name] for name in names]
    if all(len(each) <= _MOST_LINES and max(map(len, each)) <= width for each in lines):
        lines = [[isolated(line) for line in each] for each in lines]
        return AxisLabels(lines, 0, LINE * max(map(len, lines)))
    texts = shortened(names, _LONGEST)
    length, slanted = CHARACTER * max(map(len, texts)), room * _SLANT >= LINE
    angle, depth = (45, (length + LINE) * _SLANT) if slanted else (90, length)
    return AxisLabels([[text] for text in texts], angle, depth)


def labels_up(names: Sequence[str]) -> AxisLabels:
    """For a vertical axis, which needs LINE pixels for each name."""
    texts = shortened(names, _LONGEST)
    return AxisLabels([[text] for text in texts], 0, CHARACTER * max(map(len, texts)))


def _repeated(texts: list[str]) -> list[str]:
    return [text for text, times in Counter(texts).items() if times > 1]


def _shared(one: str, other: str) -> int:
    """How many characters both begin with."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _cut(name: str, most: int) -> str:
    return name if len(name) <= most else name[: most - 1] + _GAP


def _around(name: str, place: int, most: int) -> str:
    """The name's start, and then the part round the character at `place`."""
    head = most // 3
    room = most - head - 1
    start = min(place - room // 2, len(name) - room)
    return _cut(name if start <= head else name[:head] + _GAP + name[start:], most)
