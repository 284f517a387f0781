import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bornagain import convert
from bornagain.model.rows import decode
from bornagain.questions.conversion import approximate
from tests.oracles import all_cells, class_table, forest_class
from tests.strategies import LEVELS, forests, numbers, random_forest, withins


@settings(max_examples=30)
@given(st.data(), st.sampled_from([6, 3, 12, 1]), st.sampled_from([None, 2]))
def test_every_leaf_verdict_is_true(data, max_leaves, max_depth):
    forest = data.draw(forests(categories=True))
    within = data.draw(withins(forest))
    forest, region = forest.within(within)
    cells = all_cells(region, LEVELS)
    table = decode(forest.domain, cells[::3])
    tree = convert(
        forest, "approximate", data=table, within=within, max_leaves=max_leaves, max_depth=max_depth
    ).tree
    assert tree.n_leaves <= max_leaves and tree.depth <= (max_depth or max_leaves)
    assert sorted(tree.leaf_proofs) == np.flatnonzero(tree.nodes.is_leaf).tolist()
    wrong = tree.decide(cells) != class_table(forest, region, LEVELS).ravel()
    for leaf, proof in tree.leaf_proofs.items():
        assert proof.verdict == (
            "disproven" if wrong[tree.apply(cells) == leaf].any() else "proven"
        )
        if proof.counterexample:
            row = np.array([proof.counterexample])
            assert region.contains(row) and tree.apply(row) == leaf
            assert forest_class(forest, row[0]) != tree.labels[leaf]


def test_agreement_is_measured_on_rows_that_the_tree_never_saw(monkeypatch):
    forest = random_forest(1, numbers(6), 9, 3)
    rows = np.random.default_rng(0).uniform(0, 3, (200, 6))
    seen, graded = [], approximate.with_grades
    monkeypatch.setattr(
        approximate, "with_grades", lambda *given: seen.append(given[1].rows) or graded(*given)
    )
    result = convert(forest, "approximate", data=rows, max_leaves=4)
    unseen = rows[~np.isin(rows, seen[0]).any(axis=1)]
    assert len(unseen) == result.tree.claim.agreement.n_rows == 40
    assert result.agreement == (result.tree.predict(unseen) == forest.predict(unseen)).mean() < 1


def test_a_leaf_whose_proof_runs_out_is_undecided(monkeypatch):
    monkeypatch.setattr(approximate, "_PROOF_STEPS", 1)
    rows = np.zeros((10, 6))
    tree = convert(random_forest(1, numbers(6), 9, 3), "approximate", data=rows).tree
    assert [proof.verdict for proof in tree.leaf_proofs.values()] == ["undecided"]
