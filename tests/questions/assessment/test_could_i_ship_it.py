"""A tree's accuracy and AUC beside its model's, and the sentence that sums them up."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, roc_auc_score

from bornagain import BornAgainError, assess, convert, load_forest
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.text import verdict_sentence

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(4400, 3)).round(2), columns=["a", "b", "c"])
VALUE = (X.a + X.b / 2 + RANDOM.normal(0, 0.5, len(X))).to_numpy()
TWO = np.where(VALUE > 0.3, "yes", "no")
THREE = np.array(["low", "middle", "high"])[np.digitize(VALUE, [-0.5, 0.8])]
TRAIN, TEST = X[:400], X[400:]


def fitted(y, kind=RandomForestClassifier):
    return kind(7, max_depth=3, max_features=None, random_state=0).fit(TRAIN, y[:400])


def small(forest, max_leaves=4):
    return convert(forest, "approximate", data=TRAIN, max_leaves=max_leaves).tree


@pytest.fixture(scope="module")
def model():
    return fitted(TWO)


@pytest.fixture(scope="module")
def tree(model):
    return small(model, 8)


def test_the_figures_are_scikit_learns(model, tree):
    report, truth = pickle.loads(pickle.dumps(assess(model, tree, TEST, TWO[400:]))), TWO[400:]
    ours, theirs = (roc_auc_score(truth, each.predict_proba(TEST)[:, 1]) for each in (tree, model))
    assert (report.auc, report.forest_auc) == pytest.approx((ours, theirs))
    lost = accuracy_score(truth, tree.predict(TEST)) - model.score(TEST, truth)
    for (gap, low, high), expected in (
        (report.accuracy_gap, lost),
        (report.auc_gap, ours - theirs),
    ):
        assert gap == pytest.approx(expected) and gap - 0.02 < low < gap < high < gap + 0.02
    clear, same = tree.is_clear(TEST), tree.predict(TEST) == model.predict(TEST)
    assert 0 < report.clear_share == clear.mean() < 1
    assert report.clear_agreement == same[clear].mean()
    assert report.by_leaf["grade"].tolist() == tree.grades[report.by_leaf.index].tolist()
    for text in (str(report), report._repr_html_()):
        assert f"{ours:.3f}" in text and "“Clear” is an estimate" in text
    assert str(report).splitlines()[0] == verdict_sentence(report)


def test_the_sentence_follows_the_intervals(model, tree):
    report = assess(model, tree, TEST, TWO[400:])
    for accuracy, auc, words in [
        ((0, -0.01, 0.01), (0, -0.01, 0.01), r"rows and is about as accurate \([^)]*\)\.$"),
        ((0, -0.01, 0.01), (-0.02, -0.03, -0.01), r"as accurate .*, but it ranks cases worse"),
        ((-0.01, -0.015, -0.005), (-0.02, -0.03, -0.01), r"less accurate .*, and it ranks cases w"),
        ((0.01, 0.005, 0.015), (0.02, 0.01, 0.03), r"more accurate .*, and it ranks cases better"),
        ((0, -0.03, 0.03), None, r"too few rows to tell whether it is as accurate"),
        ((0, -0.03, 0.03), (-0.02, -0.03, -0.01), r"rows\. There are .*\)\. It ranks cases w"),
    ]:
        sentence = verdict_sentence(replace(report, accuracy_gap=accuracy, auc_gap=auc))
        assert pd.Series([sentence]).str.contains(words).item(), sentence


def test_the_rows_that_the_tree_was_grown_on_are_not_taken_for_test_rows(model, tree):
    report = assess(model, tree, TRAIN, TWO[:400])
    assert report.share.rows is RowKind.TRAINING and "Accuracy on 400 training rows" in str(report)
    assert "only test rows can show whether it is as accurate" in verdict_sentence(report)


def test_the_sentence_names_a_class_that_the_tree_mostly_misses(model, tree):
    report = assess(model, small(model, 1), TEST)
    assert verdict_sentence(report).endswith("it misses most of the model's “yes” answers.")
    assert "misses" not in verdict_sentence(assess(model, tree, TEST))


def test_a_tree_from_before_there_were_grades_has_no_close_calls(model, tree):
    report = assess(model, replace(tree, clear=None, leaf_proofs=None, outputs=None), TEST)
    assert set(report.by_leaf["grade"]) == {"not graded"} and "clear" not in str(report).lower()
    assert (report.clear_share, report.clear_agreement) == (0, None)


def test_the_sentence_on_real_rows(model, tree):
    assert "is about as accurate" in verdict_sentence(assess(model, tree, TEST, TWO[400:]))
    assert "less accurate" in verdict_sentence(assess(model, small(model, 1), TEST, TWO[400:]))
    assert "too few rows to tell" in verdict_sentence(assess(model, tree, TEST[:25], TWO[400:425]))
    assert "too few rows to tell" in verdict_sentence(assess(model, tree, TEST[:10]))
    report = assess(model, tree, TEST)
    assert verdict_sentence(report) == (
        f"This tree of 8 leaves gives the model's answer on {report.agreement:.1%} of 4,000 rows, "
        f"and on {report.clear_agreement:.1%} of the {report.clear_share:.0%} that reach a clear "
        "leaf."
    )
    assert report.auc is report.forest_auc is report.accuracy_gap is report.auc_gap is None


def test_only_a_proof_about_this_model_makes_the_gap_certain(model):
    identical = convert(model).tree
    report = assess(model, identical, TEST[:20], TWO[400:420])
    assert report.accuracy_gap == (0, 0, 0) and "is proven" in verdict_sentence(report)
    assert report.clear_share == report.clear_agreement == 1
    assert report.auc is report.auc_gap is None and "holds no probabilities" in str(report)
    assert report.forest_auc == roc_auc_score(TWO[400:420], model.predict_proba(TEST[:20])[:, 1])
    alike = TEST[TEST.a > 2]
    other = assess(load_forest(model, n_trees=5), identical, alike, ["yes"] * len(alike))
    assert other.agreement == 1 and other.accuracy_gap[1] < 0
    assert "proven" not in verdict_sentence(other) and set(other.by_leaf["grade"]) == {"clear"}


def test_several_classes_blank_labels_and_absent_classes():
    model = fitted(THREE)
    tree, truth = small(model), pd.Series(THREE[400:], dtype=object)
    report = assess(model, tree, TEST, truth)
    for auc, each in ((report.auc, tree), (report.forest_auc, model)):
        assert auc == pytest.approx(
            roc_auc_score(truth, each.predict_proba(TEST), multi_class="ovr")
        )

    known = (truth != "middle").to_numpy()
    report, chances = assess(model, tree, TEST, truth.where(known)), tree.predict_proba(TEST[known])
    aucs = [roc_auc_score(truth[known] == tree.classes[at], chances[:, at]) for at in (0, 1)]
    assert tree.classes[2] == "middle" and report.auc == pytest.approx(np.mean(aucs))
    assert f"on the {known.sum():,} whose class is known" in verdict_sentence(report)

    report = assess(model, tree, TEST, truth.where(truth == "low"))
    assert report.accuracy_gap and report.auc is None and "more than one true class" in str(report)
    assert assess(model, tree, TEST, [None] * len(TEST)).accuracy_gap is None


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_cut_off_changes_the_accuracy_and_not_the_models_auc(model, positive):
    tree, truth = small(load_forest(model, threshold=0.2, positive=positive)), TWO[400:]
    report, chances = assess(model, tree, TEST, truth), model.predict_proba(TEST)
    said = chances[:, list(model.classes_).index(positive)] >= 0.2
    assert report.forest_accuracy == np.mean(said == (truth == positive))
    assert report.forest_auc == pytest.approx(roc_auc_score(truth, chances[:, 1]))
    assert report.auc == pytest.approx(roc_auc_score(truth, tree.predict_proba(TEST)[:, 1]))


def test_a_regressors_auc_is_the_mean_over_the_edges_of_its_bands():
    model, edges = fitted(VALUE, RandomForestRegressor), [-0.5, 0.8]
    tree, truth = small(load_forest(model, bands=edges)), VALUE[400:]
    report = assess(model, tree, TEST, truth)
    for auc, said in (
        (report.auc, tree.predict_mean(TEST)),
        (report.forest_auc, model.predict(TEST)),
    ):
        assert auc == pytest.approx(np.mean([roc_auc_score(truth >= e, said) for e in edges]))
    bands = (np.digitize(values, edges) for values in (truth, model.predict(TEST)))
    assert report.forest_accuracy == accuracy_score(*bands)


def test_bands_of_a_probability_have_no_true_class(model):
    tree = small(load_forest(model, bands=[0.2, 0.7]))
    with pytest.raises(BornAgainError, match="Bands of a probability have no true class"):
        assess(model, tree, TEST, TWO[400:])
