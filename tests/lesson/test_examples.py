import numpy as np
import pytest

import bornagain
from bornagain.lesson.examples import N_SEEDS, PRESETS, example, find_example
from bornagain.lesson.pruning import prune_plan


def _engine_sizes(forest):
    objectives = ("depth-leaves", "leaves")
    results = [bornagain.convert(forest, "exact", each, time_limit=None) for each in objectives]
    assert all(result.optimal for result in results)
    return [(result.tree.depth, result.tree.n_leaves) for result in results]


@pytest.mark.parametrize(
    ("name", "hyperplanes"),
    [
        ("first", ((3, 5, 7), (4, 6, 8))),
        ("tiny", ((6, 7), (2, 6))),
        ("three-classes", ((1, 3, 4, 5, 6), (4, 6))),
        ("five-trees", ((3, 4, 5, 6, 7), (2, 3, 4, 7, 8))),
        ("35", ((3, 6, 7, 8), (5,))),
    ],
)
def test_a_link_keeps_showing_the_same_forest(name, hyperplanes):
    assert example(name).grid.hyperplanes == hyperplanes


@pytest.mark.parametrize("name", ["", "First", "-1", "1.5", "٣", "1\n", str(N_SEEDS), "9" * 5000])
def test_other_names_are_no_example(name):
    assert example(name) is None


def test_the_objectives_disagree_on_the_first_example():
    (least_depth, more_leaves), (more_depth, fewest_leaves) = _engine_sizes(example("first").forest)
    assert least_depth < more_depth
    assert fewest_leaves < more_leaves


@pytest.mark.parametrize("start", [0, 500, N_SEEDS - 1])
def test_the_search_finds_an_example_on_which_the_objectives_disagree(start):
    found = find_example(start, disagreeing=True)
    (_, more_leaves), (_, fewest_leaves) = _engine_sizes(found.forest)
    assert fewest_leaves < more_leaves
    assert np.array_equal(example(found.name).grid.classes, found.grid.classes)


@pytest.mark.parametrize("name", PRESETS)
def test_pruning_a_preset_changes_only_cells_without_rows(name):
    shown = example(name)
    pruning = prune_plan(shown.optimum.with_least_depth(), shown.rows)
    assert pruning.after.guarantee == "Identical on the data"
    assert pruning.rows_changed == 0
    assert (pruning.after.predict(shown.rows) == shown.forest.predict(shown.rows)).all()
    verdict = bornagain.verify(shown.forest, pruning.after)
    assert shown.grid.cell_at(verdict.counterexample) in pruning.changed
    assert set(pruning.changed) <= {cell for box in pruning.empty for cell in box.cells()}
    assert pruning.removed[pruning.before.nodes.is_leaf].sum() == len(pruning.empty)
