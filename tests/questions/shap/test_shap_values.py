"""SHAP values against their definition, played out on the library's own model."""

import math
import pickle
from itertools import product
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain import BornAgainError, load_forest, shap_values
from bornagain.questions.shap import compute
from bornagain.runtime.batches import Interruption
from bornagain.runtime.errors import CancelledError, LimitError
from tests.strategies import build_forest, numbers

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(300, 4)), columns=["age", "debt", "income", "term"])
AMOUNT = X.age * X.debt + X.income + 0.3 * RNG.normal(size=300)
TWO, THREE = np.where(AMOUNT > 0, "yes", "no"), np.digitize(AMOUNT, [-0.6, 0.6])
TOWNS = X.assign(term=pd.Categorical(np.array(list("abcde"))[(AMOUNT * 2).astype(int) % 5]))
GAPS = TOWNS.mask(RNG.random(X.shape) < 0.15)
SMALL = {"n_estimators": 6, "max_depth": 4, "random_state": 0}


def by_definition(output, rows, background):
    """Shapley values and their base, from `output` on every mixture of a row and the background."""
    n = rows.shape[1]
    coalitions = np.array(list(product([False, True], repeat=n)))
    own, subset, other = np.indices((len(rows), 2**n, len(background))).reshape(3, -1)
    both = pd.concat([rows, background], ignore_index=True)
    mixtures = {
        name: both[name].array[np.where(coalitions[subset, at], own, len(rows) + other)]
        for at, name in enumerate(rows)
    }
    worth = np.asarray(output(pd.DataFrame(mixtures)), float).reshape(len(rows), 2**n, -1).mean(2)
    values = np.zeros(rows.shape)
    for place, at in zip(*np.nonzero(~coalitions), strict=True):
        weight = 1 / (n * math.comb(n - 1, coalitions[place].sum()))
        values[:, at] += weight * (worth[:, place + 2 ** (n - 1 - at)] - worth[:, place])
    return values, worth[0, 0]


def assert_as_defined(source, output, table=X, tolerance=1e-9, **options):
    rows, background = table[:12], table[20:90]  # more than one word of background rows
    found = shap_values(source, rows, background, **options)
    values, base = by_definition(output, rows, background)
    assert np.abs(values).max() > 0.01
    np.testing.assert_allclose(found.table, values, atol=tolerance, rtol=0)
    assert found.base == pytest.approx(base, abs=tolerance)
    assert list(found.table) == list(table)
    return found


def probability(model, column=-1):
    return lambda rows: model.predict_proba(rows)[:, column]


def log_odds(model, column=-1):
    return lambda rows: special.logit(model.predict_proba(rows)[:, column].astype(float))


def made(name, **options):
    """An estimator of XGBoost, LightGBM or CatBoost."""
    library, settings = {
        "XGB": ("xgboost", {"n_jobs": 1, "enable_categorical": True}),
        "LGB": ("lightgbm", {"n_jobs": 1, "verbose": -1, "min_data_per_group": 5}),
        "Cat": ("catboost", {"thread_count": 1, "verbose": 0, "allow_writing_files": False}),
    }[name[:3]]
    return getattr(pytest.importorskip(library), name)(**SMALL, **settings, **options)


@pytest.fixture(scope="module")
def forest():
    return ensemble.RandomForestClassifier(8, random_state=0).fit(X, TWO)


@pytest.fixture(scope="module")
def boosted():
    return ensemble.GradientBoostingClassifier(**SMALL).fit(X, TWO)


@pytest.fixture(scope="module")
def regressor():
    return ensemble.RandomForestRegressor(**SMALL).fit(X, AMOUNT)


def test_a_forest_that_votes_is_explained_in_probability(forest):
    assert assert_as_defined(forest, probability(forest)).unit == "probability of yes"
    assert assert_as_defined(forest, probability(forest, 0), toward="no").toward == "no"


def test_a_hard_vote_is_explained_in_its_share_of_votes():
    model = ensemble.RandomForestClassifier(**SMALL).fit(X, TWO)

    def votes(rows):
        return np.mean([tree.predict(rows.to_numpy()) for tree in model], axis=0)

    assert assert_as_defined(load_forest(model, "hard"), votes).unit == "share of the votes for yes"


def test_voters_count_by_their_weights(forest):
    parts = [("a", forest), ("b", ensemble.ExtraTreesClassifier(**SMALL))]
    model = ensemble.VotingClassifier(parts, voting="soft", weights=[1, 3]).fit(X, THREE)
    assert_as_defined(model, probability(model, 1), toward=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ensemble.GradientBoostingClassifier(**SMALL),
        lambda: ensemble.GradientBoostingClassifier(loss="exponential", **SMALL),
        lambda: ensemble.AdaBoostClassifier(n_estimators=8, random_state=0),
        lambda: made("LGBMClassifier", sigmoid=0.7),
        lambda: made("LGBMClassifier", boosting_type="rf", subsample=0.7, subsample_freq=1),
        lambda: made("LGBMClassifier", objective="multiclass", num_class=2),
        lambda: made("CatBoostClassifier", boost_from_average=True),
    ],
)
def test_a_boosted_model_is_explained_in_log_odds(make):
    model = make().fit(X, TWO)
    assert assert_as_defined(model, log_odds(model)).unit == "log-odds of yes"
    assert_as_defined(model, log_odds(model, 0), toward="no")


@pytest.mark.parametrize("name", ["XGBClassifier", "LGBMClassifier", "scikit-learn"])
def test_native_categories_and_missing_values(name):
    histogram = ensemble.HistGradientBoostingClassifier(max_iter=6, categorical_features=["term"])
    model = (histogram if name == "scikit-learn" else made(name)).fit(GAPS, TWO == "yes")
    found = assert_as_defined(model, log_odds(model), GAPS, 1e-5)
    assert found.importance["term"] > 0


def test_a_one_hot_feature_has_one_value_also_from_a_file(tmp_path):
    steps = make_column_transformer((OneHotEncoder(), ["term"]), remainder=StandardScaler())
    model = make_pipeline(steps, ensemble.RandomForestClassifier(**SMALL)).fit(TOWNS, TWO)
    assert_as_defined(model, probability(model), TOWNS)
    joblib.dump(model, tmp_path / "model.joblib")
    found = assert_as_defined(tmp_path / "model.joblib", probability(model), TOWNS)
    assert "as read from the file" in str(found)


def test_several_classes_have_main_factors_toward_each_rows_own_class():
    model = ensemble.GradientBoostingClassifier(**SMALL).fit(X, THREE)
    by_class = [
        assert_as_defined(model, lambda rows, k=k: model.decision_function(rows)[:, k], toward=k)
        for k in range(3)
    ]
    decisions = model.predict(X[:12])
    assert len(set(decisions)) == 3 and by_class[0].unit == "score of 0 before the softmax"
    expected = [by_class[k].table.iloc[at].idxmax() for at, k in enumerate(decisions)]
    for found in by_class:
        assert found.main_factors(1)["factor_1"].tolist() == expected


@pytest.mark.parametrize("name", ["XGBRegressor", "LGBMRegressor", "CatBoostRegressor"])
def test_a_regressor_needs_no_bands(name):
    model = made(name).fit(X, AMOUNT + 5)
    found = assert_as_defined(model, model.predict, tolerance=1e-5)
    assert (found.unit, found.toward) == ("prediction", None)
    assert "bands" not in str(found) and "prediction" not in found.to_frame()


def test_a_regressor_with_a_log_link_says_so():
    model = made("LGBMRegressor", objective="poisson").fit(X, np.exp(AMOUNT / 2))
    found = assert_as_defined(model, lambda rows: np.log(model.predict(rows)))
    assert found.unit == "logarithm of the prediction"


def strongest(table, upward):
    return np.where(upward, table.idxmax(axis=1), table.idxmin(axis=1)).tolist()


def test_a_regressors_main_factors_lead_to_its_band_or_away_from_the_base(regressor):
    found = assert_as_defined(load_forest(regressor, bands=[-1, 1]), regressor.predict)
    values = regressor.predict(X[:12])
    upward = np.select([values < -1, values >= 1], [False, True], values > found.base)
    assert found.main_factors()["factor_1"].tolist() == strongest(found.table, upward)
    plain = shap_values(regressor, X[:12], X[20:90])
    assert plain.main_factors()["factor_1"].tolist() == strongest(plain.table, values > plain.base)


@pytest.mark.parametrize(("positive", "toward"), list(product(["no", "yes"], repeat=2)))
@pytest.mark.parametrize("kind", ["forest", "boosted"])
def test_a_cut_off_changes_the_main_factors_and_not_the_values(request, kind, positive, toward):
    model = request.getfixturevalue(kind)
    found = shap_values(load_forest(model, threshold=0.4, positive=positive), X, toward=toward)
    pd.testing.assert_frame_equal(found.table, shap_values(model, X, toward=toward).table)
    is_positive = model.predict_proba(X)[:, ["no", "yes"].index(positive)] >= 0.4
    signs = np.where(is_positive == (positive == toward), 1, -1)
    for (_, pushes), factors in zip(
        found.table.mul(signs, axis=0).iterrows(), found.main_factors(5).to_numpy(), strict=True
    ):
        expected = list(pushes[pushes > 1e-12].sort_values(ascending=False, kind="stable").index)
        assert list(factors) == expected + [None] * (5 - len(expected))
    assert f"cut-off 0.4 for class {positive}" in str(found)


def test_a_classifiers_bands_explain_the_probability_that_is_cut(forest):
    banded = load_forest(forest, bands=[0.2, 0.8], positive="no")
    assert assert_as_defined(banded, probability(forest, 0)).unit == "probability of no"
    assert shap_values(banded, X, toward="yes").unit == "probability of yes"
    with pytest.raises(BornAgainError, match="the lowest band, the highest band"):
        shap_values(banded, X, toward=banded.classes[1])


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_a_calibrated_model_is_explained_before_its_calibrator(forest, boosted, method):
    for inside, output in ((forest, probability), (boosted, log_odds)):
        model = CalibratedClassifierCV(inside, method=method, cv=2, ensemble=False).fit(X, TWO)
        found = assert_as_defined(model, output(model.calibrated_classifiers_[0].estimator))
        assert found.unit.endswith("yes before calibration")
        assert found.to_frame()["prediction"].tolist() == model.predict(X[:12]).tolist()


@pytest.mark.parametrize("depth", [6, None])
def test_the_shap_package_agrees_on_many_features(depth):
    shap = pytest.importorskip("shap")
    # Whole numbers, because that package rounds thresholds to float32.
    rows = np.random.default_rng(1).integers(0, 9, (600, 30)).astype(float)
    model = ensemble.RandomForestClassifier(4, max_depth=depth, random_state=0)
    model.fit(rows, rows.sum(axis=1) % 3)
    explainer = shap.TreeExplainer(model, rows[:100], feature_perturbation="interventional")
    found = shap_values(model, rows[300:], rows[:100])
    np.testing.assert_allclose(found.table, explainer.shap_values(rows[300:])[..., 2], atol=1e-6)
    assert found.base == pytest.approx(explainer.expected_value[2])


def test_a_path_with_more_features_than_a_word_has_bits():
    """Class 1 needs all of 80 features, so those that only the row has share it equally."""
    shape = [0.0, 1.0]
    for feature in range(80):
        shape = (feature, 0.5, False, [1.0, 0.0], shape)
    rows, background = np.ones((3, 80)), np.ones((1, 80))
    background[0, 5:] = 0
    rows[1, 0] = rows[2, 1] = 0  # tested last
    values = shap_values(build_forest(numbers(80), [shape]), rows, background).table.to_numpy()
    np.testing.assert_allclose(values[0], (1 - background[0]) / 75, atol=1e-15)
    for row in (1, 2):
        expected = (1 - background[0]) / (75 * 76)
        expected[row - 1] = -1 / 76
        np.testing.assert_allclose(values[row], expected, atol=1e-15)


def test_a_tree_that_is_one_leaf_gives_zeros():
    found = shap_values(DecisionTreeClassifier(min_samples_leaf=200).fit(X, TWO), X)
    assert not found.table.any(axis=None) and found.main_factors().isna().all(axis=None)
    assert "no feature moves" in str(found)


def test_a_rows_values_depend_on_neither_the_other_rows_nor_the_threads(forest):
    labelled = X.set_axis([f"case {number}" for number in range(300)]).rename_axis("id")
    whole = shap_values(forest, labelled, X, n_jobs=3)
    assert whole.n_background == 100
    pd.testing.assert_index_equal(whole.table.index, labelled.index)
    some = shap_values(forest, labelled[::-7], X, n_jobs=1).table
    pd.testing.assert_frame_equal(some, whole.table[::-7], check_exact=True)
    assert shap_values(forest, X[:1], X, random_state=1).base != whole.base
    np.testing.assert_array_equal(whole.to_frame()["output"], probability(forest)(X))
    expected = whole.table.abs().mean().sort_values(ascending=False)
    pd.testing.assert_series_equal(whole.importance, expected, check_names=False)


def stopped_after_one_batch(model, **options):
    """Calls `shap_values` with a kernel that goes on with the second batch until it is stopped."""
    kernel, calls = compute.add_values, []

    def slow(*arguments):
        calls.append(arguments)
        while len(calls) > 1 and not arguments[-1][0]:
            pass
        return kernel(*arguments)

    with patch.multiple(compute, add_values=slow, _MOST_BATCH=100):
        return shap_values(model, X, n_jobs=1, **options)


def test_a_cancelled_run_keeps_its_finished_rows(forest):
    seen = []
    found = stopped_after_one_batch(
        forest, progress=seen.append, cancel=lambda: any(each.done for each in seen)
    )
    assert not found.complete and (seen[-1].done, seen[-1].total) == (100, 300)
    pd.testing.assert_frame_equal(found.table[:100], shap_values(forest, X).table[:100])
    assert found.table[100:].isna().all(axis=None) and len(found.to_frame()) == 100
    assert found.main_factors()[100:].isna().all(axis=None) and "100 of 300 rows" in str(found)
    assert found.importance.max() == pytest.approx(found.table.abs().mean().max())


def test_ctrl_c_keeps_the_finished_rows(forest):
    def interrupt(now):
        if now.phase == "100 of 300 rows":
            raise KeyboardInterrupt

    with pytest.warns(Interruption):
        assert stopped_after_one_batch(forest, progress=interrupt).n_finished == 100


def test_a_stop_before_any_row_is_an_error(forest):
    with pytest.raises(CancelledError):
        shap_values(forest, X, cancel=lambda: True)
    with pytest.raises(LimitError, match="time limit"):
        shap_values(forest, X, time_limit=1e-9)


def test_values_that_do_not_add_up_are_refused(forest):
    with (
        patch.object(compute, "add_values", lambda *_: True),
        pytest.raises(BornAgainError, match="do not add up"),
    ):
        shap_values(forest, X)


def test_a_model_that_decides_otherwise_than_it_was_read_is_refused():
    model = ensemble.RandomForestClassifier(**SMALL).fit(X, TWO)
    read, predict = load_forest(model), model.predict
    wrong = lambda rows: np.where(rows["age"] == X.age[3], "maybe", predict(rows))  # noqa: E731
    with patch.object(model, "predict", wrong), pytest.raises(BornAgainError, match="row 4"):
        shap_values(read, X)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"X": X[:1]}, "Give some as `data`"),
        ({"X": X[:0], "data": X}, "no rows"),
        ({"X": X, "data": X[:0]}, "no rows"),
        ({"X": X.drop(columns="debt")}, "debt"),
        ({"X": X.to_numpy()[:, :3], "data": X}, "3"),
        ({"X": X, "toward": "maybe"}, "no class 'maybe'"),
        ({"X": X, "n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_names_its_cause(forest, arguments, cause):
    with pytest.raises(BornAgainError, match=cause):
        shap_values(forest, **arguments)


def test_it_prints_draws_and_pickles_and_its_summary_holds_no_row():
    table = X.rename(columns={"income": "<b>income"})
    found = bornagain.shap_values(ensemble.RandomForestClassifier(**SMALL).fit(table, TWO), table)
    assert repr(found) == "<ShapValues: 300 rows, 4 features, probability of yes>"
    assert "most are <b>income, " in str(found) and "mostly raise it" in str(found)
    assert "&lt;b&gt;income" in found._repr_html_() and "<b>income" not in found._repr_html_()
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(found)).to_frame(), found.to_frame())
    summary = found.without_rows()
    assert summary._repr_html_() == found._repr_html_() and len(pickle.dumps(summary)) < 3000
    with pytest.raises(BornAgainError, match="without their rows"):
        summary.main_factors()
    assert summary.renamed(["deny", "grant"], list("abcd")).unit == "probability of grant"
