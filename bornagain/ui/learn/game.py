"""Step 4: the student picks the cuts."""

from functools import partial

import streamlit as st

from bornagain.lesson.game import Game
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import GridBoard, as_regions, describe, describe_cut
from bornagain.ui.learn.slide import Slide, controls, lead, size
from bornagain.ui.viewer import tree_viewer


def show_game(slide: Slide) -> None:
    start = Game.start(slide.example.optimum)
    game, keep = slide.recall("game", start), partial(slide.keep, "game")
    plan, grid = game.plan, game.plan.grid
    lead(_verdict(game, start) if not game.moves else _progress(game))
    with controls():
        hinted = game.play(*game.hint()) if game.moves else game
        for label, icon, after in (
            ("Undo", ":material/undo:", game.undo()),
            ("Start again", ":material/restart_alt:", start),
            ("Cut for me", ":material/lightbulb:", hinted),
        ):
            useless = after.plan.cuts == plan.cuts
            st.button(label, icon=icon, on_click=keep, args=(after,), disabled=useless)
        st.space("stretch")
        st.container(key="remarks", width="content").markdown(
            f"Depth **{plan.depth}** :gray[(optimum {start.reachable_depth()})] &emsp; "
            f"Leaves **{plan.n_leaves}** :gray[(optimum {start.reachable_leaves()})]"
        )

    board = GridBoard(grid)
    for region, cut in game.moves:
        board.cut(region, cut, "offer")
    for region in plan.leaves:
        board.letters([region] if grid.homogeneous(region) else as_regions(region.cells()))
    board.plan(plan)
    for region, cut in game.moves:
        board.cut(region, cut, "handle")
        name = f"Cut {describe_cut(grid, cut)} in {describe(grid, region)}"
        board.clickable(name, partial(keep, game.play(region, cut)))
    left, right = st.columns(2)
    with left:
        board.show("Your cuts", key="learn-cuts", height=slide.height)
    with right:
        tree_viewer(plan.tree(), key="learn-yours", height=slide.height, graded=False)


def _progress(game: Game) -> str:
    if not game.plan.cuts:
        return "**Click a dashed line** to cut. Go on until every region has one class."
    return (
        f"**{counted(len(game.plan.mixed), 'mixed region')}** left. From here you can still reach "
        f"depth {game.reachable_depth()}, or {game.reachable_leaves()} leaves."
    )


def _verdict(game: Game, start: Game) -> str:
    plan = game.plan
    deeper = plan.depth - start.reachable_depth()
    spare = plan.n_leaves - start.reachable_leaves()
    if not deeper and not spare:
        verdict = "No tree is shallower, and none has fewer leaves."
    elif not deeper:
        verdict = f"No tree is shallower. Can you save {counted(spare, 'leaf', 'leaves')}?"
    elif not spare:
        verdict = f"No tree has fewer leaves. Can you save {counted(deeper, 'level')}?"
    else:
        verdict = "There is a shallower one, and one with fewer leaves."
    return f"**Your tree is identical to the forest**, with {size(plan)}. {verdict}"
