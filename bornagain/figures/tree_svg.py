"""A tree as a still SVG picture, laid out here so that it needs no Graphviz."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.figures.tree import Card, Drawing
from bornagain.text.conditions import one_line
from bornagain.text.direction import plain, wrapped

_LINE = 17
_GAP = 12
_BETWEEN_LEVELS = 36
_MARGIN = 14
_LEAST_WIDTH = 420
_LONGEST_LINE = 48  # characters on a card


@dataclass
class _Box:
    """A card with its place: `x` is its centre, `y` its top. Some of its `lines` are bold."""

    card: Card
    lines: list[tuple[str, bool]]
    width: float
    height: float
    x: float = 0.0
    y: float = 0.0
    children: list["_Box"] = field(default_factory=list)

    def bar(self) -> list[tuple[int, float, float]]:
        """The class mix as (class, left, width), unless a leaf holds just one."""
        mix = self.card.mix if self.card.leaves > 1 or len(self.card.mix) > 1 else []
        unit = (self.width - 14) / (sum(amount for _, amount in mix) or 1)
        parts, left = [], 7 - self.width / 2
        for label, amount in mix:
            parts.append((label, round(left, 1), round(amount * unit, 1)))
            left += amount * unit
        return parts


class TreePicture:
    """A drawing laid out in dark ink on white, with `heading` and a legend above the tree."""

    def __init__(self, drawing: Drawing, heading: Sequence[str] = (), legend: bool = True) -> None:
        self._drawing = drawing
        self._boxes = boxes = _boxes(drawing)
        _place(boxes)
        left = min(box.x - box.width / 2 for box in boxes)
        breadth = max(box.x + box.width / 2 for box in boxes) - left
        names = [one_line(name) for name in drawing.classes] if legend else []
        width = max(breadth, _LEAST_WIDTH, *(text_width(name) + 30 for name in names))
        paragraphs = dict.fromkeys([*heading, *(drawing.remarks() if legend else ())])
        self._lines = [line for text in paragraphs for line in _wrapped(text, width)]
        self._legend = _legend(names, width, top=_LINE * len(self._lines) + 4)
        top = _GAP + (self._legend[-1][2] + _LINE if names else _LINE * len(self._lines))
        self._origin = round((width - breadth) / 2 - left), top
        self.width = round(width + 2 * _MARGIN)
        self.height = round(top + max(box.y + box.height for box in boxes) + 2 * _MARGIN)

    def svg(self) -> Markup:
        template = templates().get_template("tree.svg")
        return Markup(
            template.render(
                drawing=self._drawing,
                boxes=self._boxes,
                lines=self._lines,
                legend=self._legend,
                origin=self._origin,
                width=self.width,
                height=self.height,
                margin=_MARGIN,
                line_height=_LINE,
            )
        )


def tree_svg(drawing: Drawing, heading: Sequence[str] = ()) -> Markup:
    return TreePicture(drawing, heading).svg()


def _boxes(drawing: Drawing) -> list[_Box]:
    boxes: list[_Box] = []
    for card, children in zip(drawing.cards, drawing.children(), strict=True):
        lines = [
            (line, place == int(card.leaves > 1))
            for place, text in enumerate(card.lines(bool(children)))
            for line in (wrapped(text, _LONGEST_LINE) if len(text) > _LONGEST_LINE else [text])
        ]
        width = max([32, *(text_width(line) for line, _ in lines)]) + 16
        boxes.append(_Box(card, lines, round(width), _LINE * len(lines) + 14))
        if card.parent >= 0:
            boxes[card.parent].children.append(boxes[-1])
    return boxes


def _place(boxes: list[_Box]) -> None:
    """Put siblings as close as their subtrees allow, each pair centred under its parent."""
    # A contour is a shift and, deepest level first, a subtree's left and right edge per level.
    contours: list[tuple[float, list[list[float]]]] = []
    for box in reversed(boxes):
        shift = 0.0
        levels: list[list[float]] = []
        if box.children:
            (left_shift, left), (right_shift, right) = contours.pop(), contours.pop()
            shared = list(zip(reversed(left), reversed(right), strict=False))
            reach = (max(a[1] - b[0] for a, b in shared) + left_shift - right_shift + _GAP) / 2
            box.children[0].x, box.children[1].x = -reach, reach
            left_shift, right_shift = left_shift - reach, right_shift + reach
            shift, levels = (left_shift, left) if len(left) > len(right) else (right_shift, right)
            for a, b in shared:
                a[:] = b[:] = a[0] + left_shift - shift, b[1] + right_shift - shift
        levels.append([-box.width / 2 - shift, box.width / 2 - shift])
        contours.append((shift, levels))
    step = max((box.height for box in boxes if box.children), default=0) + _BETWEEN_LEVELS
    step = max(step, max(box.height for box in boxes) + _LINE + 4)  # room for "yes" under a leaf
    for box in boxes:
        for child in box.children:
            child.x, child.y = round(box.x + child.x, 1), box.y + step


def _legend(names: list[str], width: float, top: float) -> list[tuple[str, float, float]]:
    entries, x, y = [], 0.0, top
    for name in names:
        needed = text_width(name) + 30
        if x + needed > width:
            x, y = 0.0, y + _LINE
        entries.append((name, round(x, 1), y))
        x += needed
    return entries


def _wrapped(text: str, width: float) -> list[str]:
    return wrapped(text, max(20, min(150, int(len(plain(text)) * width / text_width(text)))))


@lru_cache(4096)
def text_width(text: str) -> float:
    """A generous guess in pixels, at size 14: the font is up to whoever opens the picture."""
    return sum(map(_letter_width, plain(text)))


def _letter_width(letter: str) -> float:
    if letter in "MWmw@%" or unicodedata.east_asian_width(letter) in "WF":
        return 14
    return 4.6 if letter in " fijlrt.,:;()'|" else 10 if letter.isupper() else 8.2
