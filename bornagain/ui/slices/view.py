"""Which slice a visitor is looking at, and what they have selected in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from bornagain.model.rules import Rule
from bornagain.questions.importance import features_by_importance
from bornagain.questions.scales import Scale, bulk_scales
from bornagain.questions.slices.cells import CellBlock, case_at
from bornagain.questions.slices.plane import Plane
from bornagain.ui.explain.case import Case

Corners = tuple[float, float, float, float]  # left, right, bottom and top on the plot

_FEATURES_TRIED = 6
_POINTS_TRIED = 100
_LEAST_SHARE = 0.05  # of the points, which a second answer needs to be seen


def _shows_border(case: Case, features: Sequence[int]) -> bool:
    """Whether the decision changes as these features take values from the data."""
    if case.data is None:
        return True
    random, points = np.random.default_rng(0), np.tile(case.row, (_POINTS_TRIED, 1))
    for index in features:
        points[:, index] = random.choice(case.data.X[:, index], _POINTS_TRIED)
    return bool(np.bincount(case.forest.decide(points)).max() <= (1 - _LEAST_SHARE) * _POINTS_TRIED)


@dataclass(eq=False)
class View:
    """`y` is None for a strip. `tree` is the one chosen for the viewer, if any was."""

    case: Case
    x: int
    y: int | None
    window: Corners | None = None
    dragged: Corners | None = None
    shaded: bool = True
    points: bool = True
    outliers: bool = False
    hidden: set[str] = field(default_factory=set)
    tree: str | None = None
    outlined: tuple[str, Rule] | None = None  # a rule with its title

    @classmethod
    def current(cls, case: Case) -> "View":
        """At first, the two most important numeric features, unless they show only one answer."""

        def first() -> View:
            features = case.forest.domain.features
            telling = features_by_importance(case.forest, case.data.X if case.data else None)
            ranked = sorted(telling, key=lambda index: bool(features[index].categories))
            if len(ranked) < 2:
                return cls(case, 0, None)
            pairs = [ranked[:2], *combinations(telling[:_FEATURES_TRIED], 2)]
            x, y = sorted(next((each for each in pairs if _shows_border(case, each)), pairs[0]))
            return cls(case, x, y)

        return case.memo("view", case, first)

    @cached_property
    def _bulk(self) -> tuple[Scale, ...]:
        case = self.case
        return bulk_scales(case.forest, case.scales, case.data.X if case.data else None)

    @property
    def with_outliers(self) -> list[int]:
        """The features of the axes that have far outliers, in sight or not."""
        free = [index for index in (self.x, self.y) if index is not None]
        return [index for index in free if self._bulk[index] != self.case.scales[index]]

    @property
    def whole_plane(self) -> Plane:
        case, scales = self.case, self.case.scales if self.outliers else self._bulk
        return Plane.through(case.forest, self.x, self.y, case=case.row, scales=scales)

    @property
    def plane(self) -> Plane:
        return self.whole_plane if self.window is None else self.whole_plane.zoomed(*self.window)

    @property
    def key(self) -> tuple[object, ...]:
        """All that the slice depends on, apart from the window."""
        free = [index for index in (self.x, self.y) if index is not None]
        gaps = np.isnan(self.case.row) & ~self.case.forest.domain.missing
        pins = np.delete(self.case.row, free)
        return self.case.study.key, self.x, self.y, pins.tobytes(), gaps.tobytes()

    def selected(self, plane: Plane) -> CellBlock | None:
        return None if self.dragged is None else CellBlock.covering(plane, *self.dragged)

    def set_x(self, x: int) -> None:
        self._turn(x, self.x if x == self.y else self.y)

    def set_y(self, y: int | None) -> None:
        others = (index for index in (self.x, self.y, *self.case.ranking) if index != y)
        self._turn(next(index for index in others if index is not None), y)

    def show(self, panel: str, shown: bool) -> None:
        self.hidden = self.hidden - {panel} if shown else self.hidden | {panel}

    def choose(self, tree: str) -> None:
        self.tree = tree

    def outline(self, title: str, rule: Rule) -> None:
        """Turn to two of a rule's features, numeric ones first, and mark it."""
        features, own = self.case.forest.domain.features, rule.region.narrowed
        ranked = sorted(
            self.case.ranking, key=lambda i: (i not in own, bool(features[i].categories))
        )
        self._turn(ranked[0], ranked[1] if len(ranked) > 1 else None)
        self.outlined = title, rule

    def click(self, x: float, y: float) -> None:
        self.case.move_to(case_at(self.plane, self.case.scales, x, y))
        self.dragged = None

    def drag(self, x: float, y: float, x_end: float, y_end: float) -> None:
        self.dragged = min(x, x_end), max(x, x_end), min(y, y_end), max(y, y_end)

    @property
    def can_zoom_in(self) -> bool:
        plane = self.plane
        return self.dragged is not None and plane.zoomed(*self.dragged).extent != plane.extent

    def show_outliers(self, shown: bool) -> None:
        self.outliers, self.window, self.dragged = shown, None, None

    def zoom_in(self) -> None:
        self.window, self.dragged = self.dragged, None

    def zoom_out(self) -> None:
        self.window = None

    def clear(self) -> None:
        self.dragged = None

    def _turn(self, x: int, y: int | None) -> None:
        self.x, self.y, self.window, self.dragged = x, y, None, None
