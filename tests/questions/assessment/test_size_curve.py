import pickle

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, roc_auc_score

from bornagain import BornAgainError, assess, load_tree, size_curve
from bornagain.model.shares import RowKind

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
X, y = X.iloc[:, :5], y.map({0: "malignant", 1: "benign"})
TRAIN, TEST, TRUTH = X[::2], X[1::2], y[1::2]


@pytest.fixture(scope="module")
def model():
    return RandomForestClassifier(9, max_depth=3, random_state=0).fit(TRAIN, y[::2])


@pytest.fixture(scope="module")
def curve(model):
    return size_curve(model, TRAIN, test_data=TEST, y=TRUTH, max_leaves=5)


def test_the_figures_are_scikit_learns(model, curve):
    table = curve.table
    assert list(table) == ["leaves", "agreement", "accuracy", "auc"]
    assert table["leaves"].tolist() == [1, 2, 3, 4, 5]
    for line in table.itertuples():
        tree = curve.tree(line.leaves)
        assert tree.n_leaves == line.leaves
        assert line.agreement == accuracy_score(model.predict(TEST), tree.predict(TEST))
        assert line.accuracy == accuracy_score(TRUTH, tree.predict(TEST))
        assert line.auc == pytest.approx(roc_auc_score(TRUTH, tree.predict_proba(TEST)[:, 1]))
    assert curve.forest_accuracy == model.score(TEST, TRUTH)
    assert curve.forest_auc == pytest.approx(roc_auc_score(TRUTH, model.predict_proba(TEST)[:, 1]))
    assert curve.tree().n_leaves == curve.suggested and curve.tree(1000).n_leaves == 5


def test_it_prints_draws_and_pickles(curve):
    copy = pickle.loads(pickle.dumps(curve))
    assert copy.table.equals(curve.table) and f"{curve.suggested} suggested" in repr(copy)
    for text in (str(copy), copy._repr_html_()):
        assert "All figures are on 284 test rows." in text and f"{curve.forest_auc:.3f}" in text
    assert copy._repr_html_().count("<svg") == 3 and "<script" not in copy._repr_html_()
    figure = curve.figure(selected=2)
    assert [list(trace.customdata) for trace in figure.data] == [[1, 2, 3, 4, 5]] * 3
    assert np.argmax(figure.data[0].marker.size) == 1
    assert [line.y0 for line in figure.layout.shapes] == [curve.forest_accuracy, curve.forest_auc]


def test_the_trees_are_finished_as_a_conversion_finishes_them(model, curve, tmp_path):
    result = curve.result(3)
    assert result.summary.startswith("9 trees became an approximate one") and result.seconds > 0
    result.tree.save(tmp_path / "tree.json")
    tree = load_tree(tmp_path / "tree.json")
    assert tree.claim.record == result.tree.claim.record is not None
    assert assess(model, tree, TEST).agreement == result.agreement


def test_other_test_rows_change_neither_the_trees_nor_the_suggestion(model, curve):
    blanks = TRUTH[:60].where(np.arange(60) >= 10)
    other = size_curve(model, TRAIN, test_data=TEST[:60], y=blanks, max_leaves=5)
    assert other.suggested == curve.suggested
    for ours, theirs in zip(other.results, curve.results, strict=True):
        assert np.array_equal(ours.tree.predict_proba(X), theirs.tree.predict_proba(X))
        assert np.array_equal(ours.tree.is_clear(X), theirs.tree.is_clear(X))
    assert other.forest_accuracy == model.score(TEST[10:60], TRUTH[10:60])
    assert "on the 50 of them whose class is known" in str(other)


def test_without_test_rows_there_is_no_accuracy(model):
    curve = size_curve(model, TRAIN, max_leaves=2)
    assert curve.share.rows is RowKind.HELD_BACK and curve.forest_accuracy is None
    assert curve.table[["accuracy", "auc"]].isna().all(axis=None) and len(curve.figure().data) == 1
    assert "57 training rows that the tree was not grown on" in str(curve)


def test_training_rows_that_are_given_as_test_rows_are_called_what_they_are(model):
    curve = size_curve(model, TRAIN, TRAIN, y[::2], max_leaves=1)
    assert curve.share.rows is RowKind.TRAINING and "do not hold for new rows" in str(curve)
    assert "agreement on 285 training rows" in str(curve)


def test_only_the_test_rows_in_the_region_count(model):
    inside, phases = TEST["mean radius"] >= 13, []
    within = {"mean radius": (13, None)}
    curve = size_curve(model, TRAIN, TEST, TRUTH, 2, within=within, progress=phases.append)
    assert curve.share.n_rows == curve.n_labelled == inside.sum() and phases[-1].phase == "done"
    assert curve.forest_accuracy == model.score(TEST[inside], TRUTH[inside])


def test_cancelling_during_the_search_keeps_the_trees_so_far(model):
    phases = []
    curve = size_curve(
        model,
        TRAIN,
        max_leaves=2,
        progress=lambda progress: phases.append(progress.phase),
        cancel=lambda: "checking each leaf" in phases,
    )
    assert curve.result().stopped == "cancelled" and "Cancelling cut the work" in str(curve)


def test_bad_arguments_are_named(model, curve):
    for options, words in [
        ({"data": None}, "needs data"),
        ({"y": y[::2]}, "true classes of `test_data`, which was not given"),
        ({"test_data": TEST, "y": y}, "for each row of `test_data`"),
        ({"test_data": TEST, "y": TRUTH.str[:3]}, "`y` holds 'mal' in row 1"),
        ({"max_leaves": 0}, "max_leaves must be a whole number"),
    ]:
        with pytest.raises(BornAgainError, match=words):
            size_curve(model, **{"data": TRAIN} | options)
    with pytest.raises(BornAgainError, match="n_leaves must be a whole number"):
        curve.tree(0)
