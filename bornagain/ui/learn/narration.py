"""The dynamic program in words: its pseudocode, and a sentence for each step."""

import math
from typing import NamedTuple

from bornagain.lesson.grid import CellTable, size_of
from bornagain.lesson.program import EventKind, ProgramState, Switches
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import describe, describe_cut

# Each line, with the event that highlights it and the switch that it needs.
_PSEUDOCODE = (
    ("drop hyperplanes that separate nothing", EventKind.BEGIN, "filtering"),
    ("depth(region):", None, None),
    ("  if it is one cell: return 0", EventKind.CELL, None),
    ("  if it is in the memo: return that", EventKind.MEMO_HIT, "memoisation"),
    ("  lower, upper = 0, ∞", EventKind.START, None),
    ("  for each cut that is left:", None, None),
    ("    a, b = the depth of each side", EventKind.TRY, None),
    ("    if a = b = 0: return 0 or 1", EventKind.FLAT, None),
    ("    upper = min(upper, 1 + max(a, b))", EventKind.UPDATE, None),
    ("    lower = max(lower, a, b)", EventKind.UPDATE, None),
    ("    if lower = upper: return upper", EventKind.BOUNDS_MEET, "bounds"),
    ("    keep only cuts in the deeper side", EventKind.NARROW, "binary_search"),
    ("  return upper", EventKind.RETURN, None),
    ("read(region):", None, None),
    ("  if its depth is 0: make a leaf", EventKind.READ_LEAF, None),
    ("  else: make its best cut, read both", EventKind.READ_CUT, None),
)


class Line(NamedTuple):
    text: str
    look: str


def pseudocode(step: ProgramState, switches: Switches) -> list[Line]:
    return [
        Line(
            text,
            "off" if needs and not getattr(switches, needs) else "active" * (lit is step.event),
        )
        for text, lit, needs in _PSEUDOCODE
    ]


def bound(value: float | None) -> str:
    return "\N{EN DASH}" if value is None else "∞" if value == math.inf else f"{value:g}"


def narrate(step: ProgramState, grid: CellTable) -> str:
    """What has just happened on `grid`, the one that the program runs on."""
    cut = f"**{describe_cut(grid, step.cut)}**" if step.cut else ""
    sides = "Its sides need depth {} and {}".format(*step.sides) if step.sides else ""
    match step.event:
        case EventKind.BEGIN:
            dropped = size_of(grid.forest).hyperplanes - len(grid.whole.cuts())
            rule = "A mixed region needs one more level than the deeper side of its best cut."
            return rule + f" Filtering first drops {counted(dropped, 'dotted hyperplane')}." * bool(
                dropped
            )
        case EventKind.CELL:
            return "One cell has one class, so it needs **depth 0**."
        case EventKind.MEMO_HIT:
            return f"**Memo hit.** This region was solved before: it needs depth {step.depth}."
        case EventKind.START:
            return f"A new call: how deep must a tree be for **{describe(grid, step.region)}**?"
        case EventKind.TRY:
            return f"Try the cut {cut}, and solve each of its sides."
        case EventKind.FLAT if step.depth:
            return f"Each side of {cut} has one class, and the corners differ: **depth 1**."
        case EventKind.FLAT:
            return f"Each side of {cut} has one class, and the corners agree: **depth 0**."
        case EventKind.UPDATE:
            return (
                f"Back at the cut {cut}. {sides}, so the region needs "
                f"**at least {step.lower}** and **at most {bound(step.upper)}**."
            )
        case EventKind.BOUNDS_MEET:
            return f"**The bounds meet** at depth {step.depth}. No other cut can do better."
        case EventKind.NARROW:
            even = step.sides is not None and step.sides[0] == step.sides[1]
            widened = "one of two equally deep sides" if even else "the deeper side"
            cuts = counted(len(step.ruled_out), "dashed cut")
            return f"**Binary search** rules out {cuts}: moving there would only widen {widened}."
        case EventKind.RETURN:
            return f"No cut is left. The best was {cut}, with **depth {step.depth}**."
        case EventKind.READ_CUT:
            return f"Read the tree out: this region needs depth {step.depth}, by the cut {cut}."
        case EventKind.READ_LEAF:
            label = grid.forest.classes[grid.classes[step.region.low]]
            return f"Read the tree out: this region is all {label}, so it is a **leaf**."
