"""Step 3: the dynamic program, one step at a time."""

from functools import lru_cache, partial

import streamlit as st
from jinja2 import Template

from bornagain.lesson.grid import CellTable
from bornagain.lesson.program import (
    MOST_CALLS,
    EventKind,
    ProgramState,
    Switches,
    Trace,
    count_calls,
    trace,
)
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import GridBoard, describe
from bornagain.ui.learn.narration import bound, narrate, pseudocode
from bornagain.ui.learn.player import Player
from bornagain.ui.learn.slide import ROW, Slide, asset, controls, lead, remarks, size
from bornagain.ui.viewer import tree_viewer

_LISTING = Template(asset("listing.html"), autoescape=True)
_CALLERS_SHOWN = 6

_trace = lru_cache(maxsize=8)(trace)
_count_calls = lru_cache(maxsize=512)(count_calls)


def show_search(slide: Slide) -> None:
    grid = slide.example.grid
    switches = Switches(*(st.session_state.get(f"learn-{on}", True) for on in Switches._fields))
    run = _trace(grid, switches)
    player = Player(slide, "search", switches, len(run.steps))
    player.play(partial(_show_step, slide, player, run, switches))
    with controls():
        for name in Switches._fields:
            label = f"{name.replace('_', ' ').capitalize()} :gray[{_saving(grid, switches, name)}]"
            st.toggle(label, True, key=f"learn-{name}")
        st.space("stretch")
        plain = _count_calls(grid, Switches(False, False, False, False))
        total = _calls(run.calls if run.finished else None)
        st.markdown(f"**{total}** :gray[({_calls(plain)} without these)]", width="content")


def _show_step(slide: Slide, player: Player, run: Trace, switches: Switches, at: int) -> None:
    step, height = run.steps[at], slide.height - ROW
    lead(narrate(step, run.grid) if at < len(run.steps) - 1 else _ending(run))
    player.show_controls({"Step over": run.after_call(at), "Read out": run.read_out_start})
    left, middle, right = st.columns([10, 10, 11])
    with left:
        _board(run, at).show("The current region", key="learn-search", height=height)
    middle.html(_LISTING.render(lines=pseudocode(step, switches)))
    with right:
        if at < run.read_out_start:
            _show_state(step, run.grid)
        else:
            plan = run.plan(at)
            read = {each.region for each in run.steps[run.read_out_start : at + 1]}
            tree = plan.tree(undecided=[region for region in plan.leaves if region not in read])
            lit = plan.node_of(step.region) if at < len(run.steps) - 1 else None
            tree_viewer(tree, key="learn-read", highlight=lit, height=height, graded=False)


def _board(run: Trace, at: int) -> GridBoard:
    step, board = run.steps[at], GridBoard(run.grid)
    if run.finished and at == len(run.steps) - 1:
        board.plan(run.plan())
        board.letters(run.plan().leaves)
        return board
    board.hyperplanes()
    if step.event is EventKind.BEGIN:
        board.dropped_hyperplanes()
    if step.event is EventKind.MEMO_HIT:
        board.region(step.region, "hatched")
    if not step.sides:
        board.letters()
    board.focus(step.region)
    board.plan(run.plan(at))
    for cut in step.ruled_out:
        board.cut(step.region, cut, "ruled-out")
    if step.cut:
        board.cut(step.region, step.cut, "trying")
    if step.cut and step.sides:
        for name, side, depth in zip("ab", step.region.split(step.cut), step.sides, strict=True):
            board.label(side, f"{name}={depth}", "note")
    return board


def _show_state(step: ProgramState, grid: CellTable) -> None:
    known = step.depth if step.lower is None else None
    with st.container(horizontal=True, key="state"):
        st.metric("Lower bound", bound(step.lower if known is None else known))
        st.metric("Upper bound", bound(step.upper if known is None else known))
        st.metric("Calls", f"{step.calls:,}")
        st.metric("Memo hits", f"{step.memo_hits:,}")
    calls = [describe(grid, region) for region in step.stack]
    if len(calls) > _CALLERS_SHOWN:
        calls[1 : 2 - _CALLERS_SHOWN] = ["…"]
    st.markdown("Open calls")
    remarks("  \n↳ ".join([*calls[:-1], f"**{calls[-1]}**"]))


def _ending(run: Trace) -> str:
    if not run.finished:
        return f"**Stopped** after {MOST_CALLS:,} calls, with no answer yet. Switch a saving on."
    tree = run.plan().tree(smallest="depth")
    return f"The born-again tree has {size(tree)}. **{tree.guarantee}**: none is shallower."


def _saving(grid: CellTable, switches: Switches, name: str) -> str:
    """What one switch does to the calls, with the others as they are."""
    on, off = (_count_calls(grid, switches._replace(**{name: value})) for value in (True, False))
    if on is None:
        return "(too many calls to tell)" if off is None else f"costs over {MOST_CALLS - off:,}"
    if off is None:
        return f"saves over {MOST_CALLS - on:,}"
    return f"saves {off - on:,}" if off >= on else f"costs {on - off:,}"


def _calls(count: int | None) -> str:
    return f"over {MOST_CALLS:,} calls" if count is None else counted(count, "call")
