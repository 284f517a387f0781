import itertools

from hypothesis import given, settings
from hypothesis import strategies as st

from bornagain.lesson.effort import FORESTS_PER_SIZE, growth, measure_effort
from bornagain.lesson.grid import CellTable
from bornagain.lesson.hardness import FORMULA, formula_forest, spell
from bornagain.lesson.optimum import Optimum

LITERALS = st.sampled_from([-4, -3, -2, -1, 1, 2, 3, 4])
ASSIGNMENTS = list(itertools.product([0, 1], repeat=4))


@settings(max_examples=40)
@given(st.lists(st.tuples(LITERALS, LITERALS, LITERALS), min_size=1, max_size=12))
def test_the_forest_says_true_exactly_where_the_formula_holds(clauses):
    holds = [
        all(any(values[abs(n) - 1] == (n > 0) for n in clause) for clause in clauses)
        for values in ASSIGNMENTS
    ]
    assert (formula_forest(clauses).predict(ASSIGNMENTS) == "true").tolist() == holds


def test_only_the_last_clause_shrinks_the_tree_to_the_leaf_false():
    grids = [CellTable.of(formula_forest(FORMULA[:n])) for n in range(1, len(FORMULA) + 1)]
    *before, last = [Optimum(grid).with_least_depth().tree() for grid in grids]
    assert all(tree.n_leaves > 1 for tree in before)
    assert (last.n_leaves, last.predict([[0, 0, 0, 0]])[0]) == (1, "false")


def test_a_clause_is_spelled_with_its_negations():
    assert spell((1, -2, 4)) == "a or ¬b or d"


def test_the_grid_grows_with_trees_and_with_features():
    two, six = growth(0, 2), growth(0, 6)
    assert two == sorted(two)
    assert two[0].regions < two[-1].regions < six[-1].regions


def test_effort_grows_with_features_and_a_stopped_run_has_no_count():
    whole, capped = (measure_effort(0, most_features=4, most_calls=n) for n in (10**6, 100))
    totals = [sum(e.calls for e in whole if e.n_features == n) for n in (1, 2, 3, 4)]
    assert len(whole) == 4 * FORESTS_PER_SIZE
    assert all(more > 2 * fewer for fewer, more in itertools.pairwise(totals))
    assert [e.calls for e in capped] == [e.calls if e.calls <= 100 else None for e in whole]
    assert capped != whole
