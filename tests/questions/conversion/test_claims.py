"""Every figure names its rows, and every label the forest and the inputs that it is about."""

import json
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from bornagain import (
    BornAgainClassifier,
    BornAgainError,
    convert,
    load_forest,
    load_tree,
    prune,
    verify,
)
from bornagain.cli import main
from bornagain.migrations.tree_files import counts_true_labels
from bornagain.model.features import Feature
from bornagain.model.shares import RowKind, Share
from bornagain.questions.conversion.text import summarise
from bornagain.text.guarantee import domain_text, meaning
from bornagain.text.shares import counts_text
from tests.strategies import numbers, random_forest

X, Y = load_wine(return_X_y=True)
X = X[:, :3]
TRAIN, TEST = X[::2], X[1::2]
SMALL = {"method": "approximate", "max_leaves": 3, "memory_limit": 1e6}


@pytest.fixture(scope="module")
def model():
    return RandomForestClassifier(10, max_depth=2, random_state=0).fit(TRAIN, Y[::2])


def reloaded(tree, folder):
    tree.save(folder / "tree.json")
    return load_tree(folder / "tree.json")


def test_agreement_is_counted_on_the_test_rows_and_saved_with_them(model, tmp_path):
    result = convert(model, data=TRAIN, test_data=TEST, **SMALL)
    share = Share((result.tree.predict(TEST) == model.predict(TEST)).mean(), 89, RowKind.TEST)
    assert reloaded(result.tree, tmp_path).claim.agreement == share
    assert result.agreement == share.value < 1
    assert f"{share.value:.1%} agreement on 89 test rows" in result.summary
    assert f"{share.value:.1%} of 89 test rows" in meaning(result.tree)


def test_test_rows_do_not_shape_the_tree(model):
    one, other = (convert(model, data=TRAIN, test_data=t, **SMALL).tree for t in (TEST, TEST[:9]))
    assert np.array_equal(one.nodes.threshold, other.nodes.threshold)


def test_the_estimator_takes_test_rows(model):
    fitted = BornAgainClassifier(model, **SMALL).fit(TRAIN, Y[::2], test_data=TEST)
    assert fitted.result_.agreement == (fitted.predict(TEST) == model.predict(TEST)).mean()


@pytest.mark.parametrize(
    ("test_data", "low", "kind", "n_rows"),
    [
        (None, 0, RowKind.HELD_BACK, 17),
        (TEST, 14, RowKind.TEST, (TEST[:, 0] >= 14).sum()),
        (TEST, 20, RowKind.MOVED, 17),
    ],
)
def test_only_test_rows_in_the_region_count(model, test_data, low, kind, n_rows):
    result = convert(model, data=TRAIN, test_data=test_data, within={0: (low, None)}, **SMALL)
    share = result.tree.claim.agreement
    assert (share.rows, share.n_rows) == (kind, n_rows)
    assert ("training rows" in result.summary.split(". ")[0]) == (kind is not RowKind.TEST)
    assert "held" not in result.summary


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize(("unknown", "n_rows"), [("error", 2), ("ignore", 3)])
def test_a_test_row_with_an_unseen_category_counts_if_the_model_takes_it(unknown, n_rows):
    train = pd.DataFrame({"colour": list("abc") * 10})
    steps = OneHotEncoder(handle_unknown=unknown, sparse_output=False), RandomForestClassifier(3)
    model = make_pipeline(*steps).fit(train, train["colour"] == "a")
    test = pd.DataFrame({"colour": list("abz")})
    assert convert(model, data=train, test_data=test, **SMALL).tree.claim.agreement.n_rows == n_rows
    assert convert(model, data=train, test_data=test).faithful


@pytest.mark.parametrize("test_data", [TEST[:, :2], TEST[:0]])
def test_unusable_test_rows_are_named(model, test_data):
    with pytest.raises(BornAgainError, match="The test"):
        convert(model, data=TRAIN, test_data=test_data)


def test_version_1_called_training_rows_held_out(model, tmp_path):
    reloaded(convert(model, data=TRAIN, **SMALL).tree, tmp_path)
    saved = json.loads((tmp_path / "tree.json").read_text())
    saved["claim"] = {"status": "approximate", "agreement": 0.75, "held_out": 40}
    del saved["counting"]
    (tmp_path / "old.json").write_text(json.dumps(saved | {"version": 1}))
    tree = load_tree(tmp_path / "old.json")
    assert "75.0% of 40 training rows that the tree was not grown on" in meaning(tree)
    assert counts_text(tree) == "89 rows, by the tree's class"


def test_one_disagreement_in_thousands_is_not_worded_as_full_agreement(model):
    result = convert(model, data=TRAIN, **SMALL)
    claim = replace(result.tree.claim, agreement=Share(4999 / 5000, 5000, RowKind.TEST))
    result = replace(result, tree=replace(result.tree, claim=claim))
    assert "99.98% of 5,000 test rows" in meaning(result.tree)
    assert "99.98% agreement" in summarise(result)


def test_counts_say_what_they_count(model, tmp_path):
    tree = convert(model, data=TRAIN).tree
    assert counts_text(tree) == "89 training rows, by the tree's class"
    tested = reloaded(tree.counted(TEST, Y[1::2], RowKind.TEST), tmp_path)
    assert counts_text(tested) == "89 test rows, by their true class"
    assert counts_true_labels(tested.labels, tested.counts)


def test_a_tree_of_the_first_trees_says_so_wherever_it_goes(model, tmp_path):
    result = convert(load_forest(load_forest(model, n_trees=5), n_trees=2), "sampling")
    tree = reloaded(result.tree, tmp_path)
    assert tree.guarantee == "Identical (first 2 of 10 trees)"
    assert "the first 2 of the forest's 10 trees" in meaning(tree)
    assert result.summary.startswith("The first 2 of 10 trees became")
    assert prune(tree, TRAIN[:3]).guarantee == "Identical on the data (first 2 of 10 trees)"
    assert convert(load_forest(model, n_trees=10)).tree.guarantee == "Identical, proven smallest"


def test_a_file_is_said_to_be_as_read_and_keeps_its_label(model, tmp_path):
    joblib.dump(model, tmp_path / "model.joblib")
    read, live = convert(tmp_path / "model.joblib"), convert(model)
    assert "as read from the file" in read.summary and "as read" not in live.summary
    assert "as read from the file" in meaning(reloaded(read.tree, tmp_path))
    assert read.tree.guarantee == live.tree.guarantee


@pytest.mark.parametrize(
    ("features", "text"),
    [
        (numbers(2), "every input with no missing value"),
        ([Feature("age", missing=True)], "every input"),
        (
            [Feature("age", missing=True), Feature("job", "categorical", ("a", "b"))],
            "every input with no unseen category and no missing value except in age",
        ),
    ],
)
def test_the_domain_is_stated(features, text):
    tree = convert(random_forest(1, features, 3, 2)).tree
    assert domain_text(tree) == text and f"on {text}." in meaning(tree)


def test_python_and_the_command_line_verify_a_hard_vote_alike(model, tmp_path):
    tree = reloaded(convert(load_forest(model, vote="hard")).tree, tmp_path)
    joblib.dump(model, tmp_path / "model.joblib")
    command = ["verify", str(tmp_path / "model.joblib"), str(tmp_path / "tree.json")]
    assert (verify(model, tree).equivalent, main(command)) == (True, 0)
    assert verify(model, tree).vote == "hard"
    soft = load_forest(model, vote="soft")
    assert (verify(soft, tree).equivalent, main([*command, "--vote", "soft"])) == (False, 1)


@pytest.mark.parametrize("where", ["data", "test_data"])
def test_a_misreading_in_the_last_row_is_found_before_identical_is_said(where):
    rows = np.random.default_rng(0).random((3000, 2))
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(rows, rows[:, 0] > 0.5)
    forest, predict = load_forest(model), model.predict
    model.predict = lambda some: predict(some) ^ (np.asarray(some)[:, 1] == rows[-1, 1])
    with pytest.raises(BornAgainError, match="row 3000"):
        convert(forest, **{where: rows})
