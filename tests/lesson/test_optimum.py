import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bornagain
from bornagain.lesson.examples import example
from bornagain.lesson.game import Game
from bornagain.lesson.grid import CellTable
from bornagain.lesson.optimum import Optimum
from tests.lesson.forests import forests


@settings(max_examples=50)
@given(forests())
def test_both_objectives_equal_the_fast_engine(forest):
    optimum = Optimum(CellTable.of(forest))
    shallowest, fewest = optimum.with_least_depth(), optimum.with_fewest_leaves()
    by_depth = bornagain.convert(forest, "exact", "depth-leaves", time_limit=None).tree
    by_leaves = bornagain.convert(forest, "exact", "leaves", time_limit=None).tree
    assert (shallowest.depth, shallowest.n_leaves) == (by_depth.depth, by_depth.n_leaves)
    assert fewest.n_leaves == by_leaves.n_leaves
    assert fewest.depth <= by_leaves.depth
    assert optimum.objectives_disagree() == (by_depth.n_leaves > by_leaves.n_leaves)
    assert all(bornagain.verify(forest, plan.tree()).equivalent for plan in (shallowest, fewest))


@settings(max_examples=30)
@given(forests(), st.randoms(use_true_random=False))
def test_any_game_ends_in_a_faithful_tree_and_never_beats_what_was_reachable(forest, random):
    game = Game.start(Optimum(CellTable.of(forest)))
    while game.moves:
        before, game = game, game.play(*random.choice(game.moves))
        assert game.reachable_depth() >= before.reachable_depth()
        assert game.reachable_leaves() >= before.reachable_leaves()
        assert game.undo().plan.cuts == before.plan.cuts
    assert (game.plan.depth, game.plan.n_leaves) == (
        game.reachable_depth(),
        game.reachable_leaves(),
    )
    assert bornagain.verify(forest, game.plan.tree()).equivalent


@settings(max_examples=30)
@given(forests())
def test_following_the_hints_gives_the_least_depth_and_then_the_fewest_leaves(forest):
    game = Game.start(Optimum(CellTable.of(forest)))
    while game.moves:
        game = game.play(*game.hint())
    best = game.optimum.with_least_depth()
    assert (game.plan.depth, game.plan.n_leaves) == (best.depth, best.n_leaves)


def test_a_cut_cannot_be_made_twice():
    game = Game.start(example("first").optimum)
    with pytest.raises(bornagain.BornAgainError, match="Pick a hyperplane"):
        game.play(*game.moves[0]).play(*game.moves[0])
