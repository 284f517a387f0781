"""The paper's dynamic program for the least depth, written to be read and watched.

`DynamicProgram.solve` is the algorithm. A `yield` reports what it has done and changes nothing.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from bornagain.lesson.grid import CellTable, Corners, Cut
from bornagain.lesson.plan import Plan

MOST_CALLS = 10_000


class Switches(NamedTuple):
    """The four savings. None of them changes the depth that is found."""

    memoisation: bool = True
    bounds: bool = True
    binary_search: bool = True
    filtering: bool = True


class EventKind(Enum):
    BEGIN = auto()  # the grid is ready, and filtered if that is switched on
    CELL = auto()  # the region is one cell
    MEMO_HIT = auto()
    START = auto()  # a new region, with the loosest bounds
    TRY = auto()  # a cut is picked, and its sides are solved next
    FLAT = auto()  # neither side needs a cut, which settles the region
    UPDATE = auto()  # the sides' depths tighten the bounds
    BOUNDS_MEET = auto()
    NARROW = auto()  # the binary search rules cuts out
    RETURN = auto()
    READ_CUT = auto()
    READ_LEAF = auto()


class ProgramState(NamedTuple):
    """The state just after an event. The last of `stack` is the current region."""

    event: EventKind
    stack: tuple[Corners, ...]
    calls: int
    memo_hits: int
    cut: Cut | None = None
    lower: int | None = None
    upper: float | None = None
    sides: tuple[int, int] | None = None  # the depths on each side of `cut`
    ruled_out: tuple[Cut, ...] = ()
    depth: int | None = None  # the region's answer, once it is known

    @property
    def region(self) -> Corners:
        return self.stack[-1]


class DynamicProgram:
    """One run on a grid. The counters can be read at any step."""

    def __init__(self, grid: CellTable, switches: Switches) -> None:
        self.grid = grid.filtered() if switches.filtering else grid
        self.switches = switches
        self.calls = self.memo_hits = 0
        self.memo: dict[Corners, int] = {}
        self.best_cut: dict[Corners, Cut] = {}

    def steps(self) -> Iterator[ProgramState]:
        root = (self.grid.whole,)
        yield self._step(EventKind.BEGIN, root)
        yield from self.solve(root)
        yield from self.read_out(root)

    def solve(self, stack: tuple[Corners, ...]) -> Generator[ProgramState, None, int]:
        """The least depth of an identical tree for the last region of the stack."""
        region = stack[-1]
        self.calls += 1
        if region.low == region.high:
            yield self._step(EventKind.CELL, stack, depth=0)
            return 0
        if self.switches.memoisation and region in self.memo:
            self.memo_hits += 1
            yield self._step(EventKind.MEMO_HIT, stack, depth=self.memo[region])
            return self.memo[region]
        self.memo[region] = yield from self._try_cuts(stack)
        return self.memo[region]

    def _try_cuts(self, stack: tuple[Corners, ...]) -> Generator[ProgramState, None, int]:
        region, lower, upper = stack[-1], 0, math.inf
        yield self._step(EventKind.START, stack, None, lower, upper)
        for feature in range(len(region.low)):
            levels = range(region.low[feature], region.high[feature])
            while levels:
                at = len(levels) // 2 if self.switches.binary_search else 0
                cut = Cut(feature, levels[at])
                yield self._step(EventKind.TRY, stack, cut, lower, upper)
                left_region, right_region = region.split(cut)
                left = yield from self.solve((*stack, left_region))
                right = yield from self.solve((*stack, right_region))
                sides = (left, right)

                if left == right == 0:
                    # Each side is of one class, so the two corners tell whether it is the same.
                    depth = int(self.grid.classes[region.low] != self.grid.classes[region.high])
                    if depth:
                        self.best_cut[region] = cut
                    yield self._step(EventKind.FLAT, stack, cut, depth, depth, sides, depth=depth)
                    return depth

                if 1 + max(sides) < upper:
                    upper, self.best_cut[region] = 1 + max(sides), cut
                lower = max(lower, *sides)  # a part never needs more depth than the whole
                yield self._step(EventKind.UPDATE, stack, cut, lower, upper, sides)
                if self.switches.bounds and lower >= upper:
                    yield self._step(EventKind.BOUNDS_MEET, stack, cut, lower, upper, depth=lower)
                    return lower

                below, above = levels[:at], levels[at + 1 :]
                if not self.switches.binary_search:
                    levels = above
                    continue
                # Moving the cut away from the deeper side cannot make that side shallower.
                levels = below if left > right else above if left < right else range(0)
                if dropped := tuple(Cut(feature, n) for n in (*below, *above) if n not in levels):
                    yield self._step(EventKind.NARROW, stack, cut, lower, upper, sides, dropped)
        yield self._step(
            EventKind.RETURN, stack, self.best_cut[region], lower, upper, depth=int(upper)
        )
        return int(upper)

    def read_out(self, stack: tuple[Corners, ...]) -> Iterator[ProgramState]:
        """Follow the best cuts down from the whole space."""
        region = stack[-1]
        if region not in self.best_cut:
            yield self._step(EventKind.READ_LEAF, stack, depth=0)
            return
        yield self._step(EventKind.READ_CUT, stack, self.best_cut[region], depth=self.memo[region])
        for side in region.split(self.best_cut[region]):
            yield from self.read_out((*stack, side))

    def _step(
        self, event: EventKind, stack: tuple[Corners, ...], *state: Any, **named: Any
    ) -> ProgramState:
        return ProgramState(event, stack, self.calls, self.memo_hits, *state, **named)


@dataclass(frozen=True, eq=False)
class Trace:
    """The steps of a run on `grid`, which is the filtered one if filtering was on."""

    grid: CellTable
    steps: list[ProgramState] = field(repr=False)
    finished: bool  # false if the run was stopped at the limit on calls

    @property
    def calls(self) -> int:
        return self.steps[-1].calls

    @property
    def read_out_start(self) -> int:
        """The position of the first step that reads the tree out, or the end if none does."""
        reading = (EventKind.READ_CUT, EventKind.READ_LEAF)
        found = (at for at, step in enumerate(self.steps) if step.event in reading)
        return next(found, len(self.steps))

    def plan(self, position: int | None = None) -> Plan:
        """The part of the tree that has been read out by a step, or by the end."""
        steps = self.steps if position is None else self.steps[: position + 1]
        cuts = {
            step.region: step.cut for step in steps if step.event is EventKind.READ_CUT and step.cut
        }
        return Plan(self.grid, cuts)

    def after_call(self, position: int) -> int:
        """The next step that is not inside a call made from the step at `position`."""
        level = len(self.steps[position].stack)
        later = range(position + 1, len(self.steps))
        return next((at for at in later if len(self.steps[at].stack) <= level), len(self.steps) - 1)


def trace(grid: CellTable, switches: Switches, most_calls: int = MOST_CALLS) -> Trace:
    """Run the program and keep its steps, up to a number of calls."""
    program = DynamicProgram(grid, switches)
    steps: list[ProgramState] = []
    for step in program.steps():
        if step.calls > most_calls:
            return Trace(program.grid, steps, finished=False)
        steps.append(step)
    return Trace(program.grid, steps, finished=True)


def count_calls(grid: CellTable, switches: Switches, most_calls: int = MOST_CALLS) -> int | None:
    """How many calls a run makes, or None if it needs more than `most_calls`."""
    program = DynamicProgram(grid, switches)
    return None if any(step.calls > most_calls for step in program.steps()) else program.calls
