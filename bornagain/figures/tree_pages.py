"""A tree on A4 pages. One that is too large for a page is cut into numbered parts."""

from collections import deque
from collections.abc import Sequence

from msgspec.structs import replace

from bornagain.figures.pictures import PAGE_BREAK
from bornagain.figures.templates import templates
from bornagain.figures.tree import Card, Drawing
from bornagain.figures.tree_svg import TreePicture
from bornagain.text.conditions import one_line

PRINTED_LEAVES = 500

_PAGE = 842, 595  # in points, lying on its side
_MARGIN = 30
_ROOM = _PAGE[0] - 2 * _MARGIN, _PAGE[1] - 2 * _MARGIN
_SCALE = 0.6  # a card's text is then 8.4 points high
_LARGEST_SCALE = 0.9
_WIDEST_NUMBER = 888


def tree_pages(drawing: Drawing, heading: Sequence[str] = ()) -> str:
    """An SVG picture for each page, with `PAGE_BREAK` between them."""
    parts = _Parts(drawing, heading).pictures()
    pages = _filled(parts, _LARGEST_SCALE if len(parts) == 1 else _SCALE)
    template = templates().get_template("page.svg")
    return PAGE_BREAK.join(
        template.render(size=_PAGE, margin=_MARGIN, parts=page, number=number, n_pages=len(pages))
        for number, page in enumerate(pages, 1)
    )


class _Parts:
    """Each part starts at a split, and holds as many splits below it as fit, level by level.

    Cards are named by their positions in the whole drawing.
    """

    def __init__(self, drawing: Drawing, heading: Sequence[str]) -> None:
        self.drawing, self.heading, self.children = drawing, heading, drawing.children()
        self.numbers = {0: 1}  # of the parts, by their first cards
        self.above: dict[int, int] = {}  # likewise, the number of the part that leads there

    def pictures(self) -> list[TreePicture]:
        if _scale(whole := TreePicture(self.drawing, self.heading)) >= _SCALE:
            return [whole]
        pictures, waiting = [], deque([0])
        while waiting:
            top = waiting.popleft()
            opened = self._opened(top)
            for end in self._shown(top, opened):
                if self.children[end] and end not in opened:
                    self.numbers[end], self.above[end] = len(self.numbers) + 1, self.numbers[top]
                    waiting.append(end)
            pictures.append(self._picture(top, opened))
        return pictures

    def _opened(self, top: int) -> set[int]:
        opened, waiting = {top}, deque(self.children[top])
        while waiting:
            at = waiting.popleft()
            if self.children[at] and _scale(self._picture(top, opened | {at})) >= _SCALE:
                opened.add(at)
                waiting += self.children[at]
        return opened

    def _shown(self, top: int, opened: set[int]) -> list[int]:
        return sorted({top, *(child for at in opened for child in self.children[at])})

    def _picture(self, top: int, opened: set[int]) -> TreePicture:
        places = {at: place for place, at in enumerate(self._shown(top, opened))}
        cards: list[Card] = []
        for at in places:
            card, is_cut = self.drawing.cards[at], self.children[at] and at not in opened
            continued = f"see part {self.numbers.get(at, _WIDEST_NUMBER)}" if is_cut else ""
            cards.append(replace(card, parent=places.get(card.parent, -1), continued=continued))
        return TreePicture(replace(self.drawing, cards=cards), self._heading(top), legend=not top)

    def _heading(self, top: int) -> list[str]:
        if not top:
            return [*self.heading, "Part 1. The tree is too large for one page."]
        conditions: dict[str, str] = {}  # the last one on a feature includes those before it
        card = self.drawing.cards[top]
        while card.parent >= 0:
            parent = self.drawing.cards[card.parent]
            conditions.setdefault(parent.title, card.condition)
            card = parent
        where = " and ".join(reversed(conditions.values()))
        return [f"Part {self.numbers[top]}, from part {self.above[top]}", one_line(f"If {where}:")]


def _scale(picture: TreePicture) -> float:
    """The largest at which it fits on a page."""
    return min(_ROOM[0] / picture.width, _ROOM[1] / picture.height)


def _filled(parts: list[TreePicture], most: float) -> list[list[dict[str, object]]]:
    """The parts in their order, in rows on as many pages as they need."""
    pages: list[list[dict[str, object]]] = [[]]
    x = y = bottom = 0.0
    for part in parts:
        scale = min(most, _scale(part))
        width, height = part.width * scale, part.height * scale
        if x and x + width > _ROOM[0]:
            x, y = 0.0, bottom
        if pages[-1] and y + height > _ROOM[1]:
            pages.append([])
            x = y = bottom = 0.0
        pages[-1].append({"picture": part, "x": x, "y": y, "scale": scale})
        x, bottom = x + width, max(bottom, y + height)
    return pages
