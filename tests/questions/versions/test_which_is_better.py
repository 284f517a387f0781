"""With true classes, `verify` says whether the new version is better."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from bornagain import BornAgainError, convert, load_forest, verify
from bornagain.model.shares import RowKind
from bornagain.questions.versions.shared_rows import Version
from bornagain.study.versions import verify_versions

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(900, 2)).round(2), columns=["a", "b"])
VALUE = (X.a + X.b + RANDOM.normal(0, 0.5, len(X))).to_numpy()
TWO = np.where(VALUE > 0, "yes", "no")
TRAIN, TEST, TRUTH = X[:300], X[300:], TWO[300:]


def fitted(depth, y=TWO, kind=RandomForestClassifier):
    return kind(3, max_depth=depth, max_features=None, random_state=0).fit(TRAIN, y[:300])


@pytest.fixture(scope="module")
def old():
    return fitted(1)


@pytest.fixture(scope="module")
def new():
    return fitted(4)


def test_the_figures_are_scikit_learns(old, new):
    verdict = pickle.loads(pickle.dumps(verify(old, new, data=TEST, y=TRUTH)))
    before, after = (model.predict(TEST) == TRUTH for model in (old, new))
    aucs = [roc_auc_score(TRUTH, model.predict_proba(TEST)[:, 1]) for model in (old, new)]
    assert (verdict.old_accuracy, verdict.new_accuracy) == (before.mean(), after.mean())
    assert [verdict.old_auc, verdict.new_auc] == pytest.approx(aucs)
    assert verdict.accuracy_gap[0] == pytest.approx(after.mean() - before.mean())
    assert verdict.auc_gap[0] == pytest.approx(aucs[1] - aucs[0])
    right, wrong = (after & ~before).sum(), (before & ~after).sum()
    assert (verdict.put_right, verdict.made_wrong, verdict.still_wrong) == (right, wrong, 0)
    for text in (repr(verdict), verdict._repr_html_()):
        assert "On 600 rows, the new model is more accurate than the old one" in text
        assert f"{right} were put right and {wrong} were made wrong" in text
        assert f"{aucs[0]:.3f}" in text
    assert "less accurate" in repr(verify(new, old, data=TEST, y=TRUTH))
    assert "too few" in repr(verify(old, new, data=TEST[:20], y=TRUTH[:20]))
    assert verify(old, new, data=TEST).accuracy_gap is None


def test_training_rows_do_not_say_which_is_better(old, new):
    versions = (Version(load_forest(model), "", TRAIN) for model in (old, new))
    verdict = verify_versions(*versions, TWO[:300], RowKind.TRAINING)
    assert "only test rows can show" in repr(verdict) and "more accurate" not in repr(verdict)


def test_the_new_model_can_be_given_the_rows_in_its_own_form(old, new):
    ours = verify(old, new, data=TEST, new_data=TEST.iloc[:, ::-1])
    assert ours.shifts.n_changed == (old.predict(TEST) != new.predict(TEST)).sum() > 0
    with pytest.raises(BornAgainError, match="`new_data` has 20"):
        verify(old, new, data=TEST, new_data=TEST[:20])
    with pytest.raises(BornAgainError, match="give both"):
        verify(old, new, new_data=TEST)


def test_identical_models_have_no_gap_and_a_tree_has_no_auc(old):
    verdict = verify(old, old, data=TEST, y=TRUTH)
    assert verdict.accuracy_gap == (0, 0, 0) and "exactly as accurate" in repr(verdict)
    verdict = verify(convert(old).tree, old, data=TEST, y=TRUTH)
    assert verdict.old_auc is verdict.auc_gap is None and "none for the old one" in repr(verdict)


def test_a_class_that_only_the_new_model_has(old):
    three = np.where(VALUE > 1.5, "a lot", TWO)
    new, truth = fitted(3, three), three[300:]
    verdict, chances = verify(old, new, data=TEST, y=truth), old.predict_proba(TEST)
    before, after = old.predict(TEST), new.predict(TEST)
    assert verdict.old_accuracy == old.score(TEST, truth)
    assert verdict.new_accuracy == new.score(TEST, truth)
    padded = np.column_stack([np.zeros(len(TEST)), chances])
    for auc, each in ((verdict.old_auc, padded), (verdict.new_auc, new.predict_proba(TEST))):
        assert auc == pytest.approx(roc_auc_score(truth, each, multi_class="ovr"))
    assert (
        verdict.still_wrong == np.sum((before != after) & (before != truth) & (after != truth)) > 0
    )


def test_refused_rows_and_blank_labels_are_left_out():
    rows = X.assign(town=np.resize(["Ayr", "Ely", "Ayr"], len(X)))
    old, new = (
        make_pipeline(
            make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough"),
            RandomForestClassifier(3, max_depth=depth, random_state=0),
        ).fit(rows, TWO)
        for depth in (1, 3)
    )
    rows.loc[:4, "town"] = "Atlantis"
    verdict = verify(old, new, data=rows, y=[*TWO[:-10], *[None] * 10])
    assert verdict.n_labelled == 885 and "885 rows whose class is known" in repr(verdict)
    assert verdict.new_accuracy == new.score(rows[5:-10], TWO[5:-10])


def test_regressors_are_compared_on_their_bands():
    old, new = (fitted(depth, VALUE, RandomForestRegressor) for depth in (1, 3))
    verdict = verify(load_forest(old, bands=[0.5]), new, data=TEST, y=VALUE[300:])
    above, said = VALUE[300:] >= 0.5, new.predict(TEST)
    assert verdict.new_accuracy == np.mean((said >= 0.5) == above)
    assert verdict.new_auc == pytest.approx(roc_auc_score(above, said))
    with pytest.raises(BornAgainError, match="do not have the same bands"):
        verify(load_forest(old, bands=[0.5]), load_forest(new, bands=[0]), data=TEST, y=VALUE[300:])


def test_bad_arguments_are_named(old, new):
    for first, second, options, words in [
        (old, new, {"y": TRUTH}, "rows in `data`, so give both"),
        (old, new, {"data": TEST, "y": TRUTH[:5]}, "one true class for each row of `data`"),
        (old, new, {"data": TEST, "y": ["maybe"] * 600}, "`y` holds 'maybe' in row 1"),
        (old, convert(old).tree, {"y": TRUTH}, "use assess"),
        (old, fitted(1, VALUE > 0), {"data": TEST, "y": TRUTH}, "old model's classes are"),
        (load_forest(old, bands=[0.3]), new, {"data": TEST, "y": TRUTH}, "Bands of a probability"),
    ]:
        with pytest.raises(BornAgainError, match=words):
            verify(first, second, **options)
