"""Cut-offs, bands and voting through every method, question and file."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBRegressor

import bornagain
from bornagain.questions.slices.cells import tree_votes
from bornagain.text.cutoffs import value_text
from tests.readers.test_cutoffs import calibrated, extra, forest, voting, xgb

GRID = pd.DataFrame(itertools.product(range(5), repeat=3), columns=["a", "b", "c"], dtype=float)
AMOUNT = GRID.a + GRID.b * GRID.c / 4 + np.random.default_rng(0).normal(size=len(GRID))
y = (AMOUNT > 3).astype(int)
CASES = {
    "ties": (RandomForestClassifier(10, random_state=0), {"threshold": 0.3}),
    "tied bands": (RandomForestClassifier(10, random_state=0), {"bands": [0, 0.2, 0.21, 0.6, 1]}),
    "calibrated": (calibrated(xgb(), "isotonic"), {"threshold": 0.3}),
    "voting": (voting(forest(), extra(), xgb(), weights=[1, 2, 3]), {"bands": [0.4, 0.6]}),
    "regressor": (XGBRegressor(n_estimators=4, max_depth=2), {"bands": [2.5, 3.5, 99]}),
}


@pytest.fixture(scope="module", params=CASES)
def case(request):
    """A model, its forest, and the model's own answer in every cell."""
    model, cut = CASES[request.param]
    regresses = request.param == "regressor"
    model.fit(GRID, AMOUNT if regresses else y)
    values = model.predict(GRID) if regresses else model.predict_proba(GRID)[:, 1]
    read = bornagain.load_forest(model, **cut)
    ranks = np.digitize(values, cut.get("bands") or [cut["threshold"]])
    return model, read, np.array(read.classes)[ranks]


@pytest.mark.parametrize("method", ["exact", "sampling"])
def test_trees_are_identical_and_carry_their_cut(case, method, tmp_path):
    model, read, answers = case
    result = bornagain.convert(read, method, data=GRID, time_limit=None)
    assert result.faithful and (result.tree.predict(GRID) == answers).all()
    result.tree.save(tmp_path / "tree.json")
    tree = bornagain.load_tree(tmp_path / "tree.json")
    assert "cut-off 0.3" in tree.guarantee or "bands at" in tree.guarantee
    assert bornagain.verify(model, tree).equivalent
    assert bornagain.assess(model, tree, GRID).agreement == 1
    for ending in ("html", "py", "sql", "svg"):
        tree.save(tmp_path / f"tree.{ending}", forest=model)
    assert ("cut-off 0.3" if read.cutoff.threshold else "bands at") in (
        tmp_path / "tree.sql"
    ).read_text()


@pytest.mark.slow
def test_rules_changes_and_pickles(case, tmp_path):
    model, read, answers = case
    assert (pickle.loads(pickle.dumps(read)).predict(GRID) == answers).all()
    assert bornagain.convert(read, "approximate", data=GRID, time_limit=2).agreement > 0.5
    bornagain.find_rules(read, GRID, 3, time_limit=None).save(tmp_path / "rules.json")
    rules = bornagain.load_rules(tmp_path / "rules.json")
    covered = pd.notna(said := rules.predict(GRID))
    assert covered.any() and (said[covered] == answers[covered]).all()
    assert bornagain.verify(model, rules).equivalent
    [change] = bornagain.find_changes(read, GRID[:1], data=GRID, time_limit=None)
    assert read.predict(change.row)[0] != answers[0]


def test_audits_agree_with_every_cell(case):
    _, read, answers = case
    ranks = np.array([read.classes.index(answer) for answer in answers]).reshape(5, 5, 5)
    for axis, finding in enumerate(bornagain.audit(read, ["a", "b", "c"], time_limit=None)):
        assert finding.holds == (not np.diff(ranks, axis=axis).any())


def test_two_cutoffs_of_one_model_differ():
    model = forest().fit(GRID, y)
    low, high = (bornagain.load_forest(model, threshold=at) for at in (0.3, 0.7))
    assert bornagain.verify(low, high).equivalent is False
    assert bornagain.verify(low, low).equivalent is True


def test_ties_of_whole_votes_are_settled_from_bounds():
    model = RandomForestClassifier(100, random_state=0).fit(GRID, y)
    scoring = bornagain.load_forest(model, threshold=0.3).scoring
    assert (scoring.tolerance, scoring.last_wins, scoring.base.tolist()) == (0, True, [0, -30])


def test_a_case_shows_the_models_own_probability():
    model = forest().fit(GRID, y)
    probability = model.predict_proba(GRID[:1])[0, 1]
    read = bornagain.load_forest(model, threshold=probability + 1e-9)
    cast = tree_votes(read, GRID.to_numpy()[0])
    assert cast.value == probability == pytest.approx(cast.scores[:, 1].mean())
    assert float(value_text(read, cast.value).split()[5]) < read.cutoff.threshold


def test_training_takes_a_numeric_target_in_bands():
    trained = bornagain.train_forest(GRID.assign(amount=AMOUNT), "amount", bands=[3, 99])
    assert trained.forest.classes == ("below 3", "3 to below 99", "99 or more")
    assert ((trained.y_test == "below 3") == (AMOUNT[trained.y_test.index] < 3)).all()
    tree = bornagain.convert(trained.forest).tree
    accuracy = np.mean((tree.predict(GRID) == "below 3") == (AMOUNT < 3))
    assert bornagain.assess(trained.forest, tree, GRID, AMOUNT).accuracy == accuracy > 0.7
