"""Selectors, samplers, target encoding, bins and curves in front of a model."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn import feature_selection as selection
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    KBinsDiscretizer,
    OneHotEncoder,
    PowerTransformer,
    QuantileTransformer,
    StandardScaler,
    TargetEncoder,
)
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.model.origin import Origin
from bornagain.readers.columns import Column, Step
from bornagain.readers.rounding import with_rounding_steps
from bornagain.text.guarantee import meaning
from tests.readers.sources import (
    WRITERS,
    assert_reproduces,
    birds,
    containers,
    loaded,
    numbers,
    probes,
    seeds,
)
from tests.readers.test_pipelines import tree_model

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::FutureWarning", "ignore::RuntimeWarning"
)

flags, one_of = st.booleans(), st.sampled_from
kinds = one_of(["forest", "histogram", "xgboost", "lightgbm"])


def fitted(X, y, *steps):
    return clone(make_pipeline(*steps)).fit(X, y)


def checked(model, container):
    forest = loaded(model, container)
    assert forest.origin is (Origin.FILE if container else Origin.MODEL)
    return forest


def wide(seed):
    """Columns that tie, one that is constant, and one that is noise."""
    X, y = numbers(seed)
    noise = np.random.default_rng(seed).normal(size=len(X))
    return np.column_stack([X, X[:, 0], np.ones(len(X)), noise, X[:, 1]]), y


small_tree = DecisionTreeClassifier(max_depth=3, random_state=0)
SELECTORS = [
    *(selection.SelectKBest(k=k) for k in (1, 3, "all")),
    *(selection.SelectPercentile(percentile=share) for share in (20, 50, 100)),
    selection.SelectFpr(alpha=0.2),
    selection.SelectFdr(alpha=0.2),
    selection.SelectFwe(alpha=0.3),
    selection.GenericUnivariateSelect(mode="k_best", param=3),
    selection.VarianceThreshold(0.5),
    selection.RFE(small_tree, n_features_to_select=3),
    selection.RFECV(small_tree, cv=2, step=3),
    selection.SequentialFeatureSelector(small_tree, n_features_to_select=1, cv=2),
    selection.SelectFromModel(LogisticRegression(), threshold="0.5*mean"),
    selection.SelectFromModel(Lasso(0.05)),
    selection.SelectFromModel(small_tree, threshold=-np.inf, max_features=5),
    selection.SelectFromModel(GradientBoostingClassifier(n_estimators=3), threshold="median"),
    *(selection.SelectFromModel(tree_model(kind)) for kind in ("forest", "xgboost", "lightgbm")),
]


@pytest.mark.parametrize("selector", SELECTORS, ids=lambda each: type(each).__name__)
@settings(max_examples=3)
@given(seeds, one_of(["pkl", "joblib", "skops", None]))
def test_selectors(selector, seed, container):
    X, y = wide(seed)
    model = fitted(X, y, selector, tree_model())
    assert_reproduces(model, X, checked(model, container), convert=False)


@settings(max_examples=6)
@given(seeds, kinds, flags, containers)
def test_a_selector_behind_encoders_and_curves(seed, kind, sparse, container):
    X, y = birds(seed)
    columns = make_column_transformer(
        (OneHotEncoder(), ["island"]),
        (PowerTransformer(), ["bill", "mass"]),
        sparse_threshold=float(sparse and kind != "histogram"),
    )
    model = fitted(X, y, columns, selection.SelectKBest(k=3), tree_model(kind))
    assert_reproduces(model, X, checked(model, container))


def test_a_dropped_column_may_be_missing_only_if_the_selector_allows_it():
    X, y = wide(0)
    strict = bornagain.load_forest(fitted(X, y, selection.SelectKBest(k=1), tree_model()))
    lenient = bornagain.load_forest(fitted(X, y, selection.VarianceThreshold(), tree_model()))
    assert not any(strict.routes_missing)
    assert all(lenient.routes_missing)


@pytest.mark.parametrize("container", [None, "joblib"])
def test_elimination_that_predicts_itself(container):
    X, y = wide(0)
    model = selection.RFE(tree_model(), n_features_to_select=2).fit(X, y)
    assert_reproduces(model, X, checked(model, container))


def test_importances_that_only_the_object_can_give():
    X, y = wide(0)
    model = fitted(X, y, selection.SelectFromModel(SVC(kernel="linear")), tree_model())
    assert_reproduces(model, X)
    with pytest.raises(BornAgainError, match=r"SelectFromModel .* SVC .* fitted object"):
        loaded(model, "joblib")


@pytest.mark.parametrize("container", [None, *WRITERS])
def test_samplers_take_no_part(container):
    pytest.importorskip("imblearn", reason="imbalanced-learn lags behind the newest scikit-learn")
    from imblearn import FunctionSampler, combine, over_sampling, pipeline, under_sampling

    X, y = numbers(0, 3, gaps=0.1)
    model = pipeline.make_pipeline(
        under_sampling.RandomUnderSampler(random_state=0),
        SimpleImputer(),
        over_sampling.SMOTE(random_state=0),
        "passthrough",
        StandardScaler(),
        combine.SMOTETomek(random_state=0),
        FunctionSampler(),
        tree_model(),
    ).fit(X, y > 0)
    assert_reproduces(model, X, checked(model, container))


@settings(max_examples=12)
@given(seeds, st.integers(2, 3), one_of([0, 0.15]), kinds, flags, containers)
def test_target_encoder(seed, n_classes, gaps, kind, scaled, container):
    X, y = birds(seed, n_classes, gaps)
    columns = make_column_transformer(
        (TargetEncoder(), ["island", "clutch"]), ("passthrough", ["bill"])
    )
    model = fitted(X, y, columns, StandardScaler() if scaled else None, tree_model(kind))
    assert_reproduces(model, X, checked(model, container))


bins = st.builds(
    KBinsDiscretizer,
    st.integers(2, 6),
    encode=one_of(["onehot", "onehot-dense", "ordinal"]),
    strategy=one_of(["uniform", "quantile"]),
    dtype=one_of([None, np.float32, np.float64]),
)


@settings(max_examples=25)
@given(seeds, bins | st.builds(Binarizer, threshold=one_of([0.0, 1.6, -1])), kinds, containers)
def test_bins(seed, step, kind, container):
    X, y = numbers(seed, gaps=0.1 * (seed % 2))
    kind = "forest" if kind == "histogram" else kind  # which takes no sparse matrix
    model = fitted(X, y, SimpleImputer() if seed % 2 else None, step, tree_model(kind))
    own = np.concatenate(getattr(model[1], "bin_edges_", [[0.0, 1.6, -1]]))
    assert_reproduces(model, X, checked(model, container), extra=own)


def test_bins_that_are_encoded_afterwards_stay_numbers():
    X, y = numbers(0)
    model = fitted(X, y, KBinsDiscretizer(3, encode="ordinal"), OneHotEncoder(), tree_model())
    forest = checked(model, None)
    assert not any(feature.categories for feature in forest.domain.features)
    assert_reproduces(model, X, forest)


def test_deep_trees_on_one_hot_bins_keep_no_branch_that_no_row_reaches():
    X, y = numbers(0, n_rows=600)
    model = fitted(X, y, KBinsDiscretizer(8), RandomForestClassifier(2, random_state=0))
    forest = checked(model, None)
    assert all(member.nodes.is_leaf.sum() <= 8**3 for member in forest.members)
    assert_reproduces(model, X, forest, convert=False)


def assert_equal_where_defined(model, X, forest):
    """The model refuses a whole table for one value at or below a floor."""
    rows = probes(forest, X)
    floors = np.array([floor for _, floor in forest.domain.input_types.floors])
    rows = rows[~(rows.astype(X.dtype) <= floors).any(axis=1)].astype(X.dtype)
    assert len(rows) > 2 * len(X)
    np.testing.assert_array_equal(forest.predict(rows), model.predict(rows))


functions = [np.log1p, np.log, np.log2, np.log10, np.sqrt, np.cbrt, np.arcsinh, np.arctan, np.tanh]
CURVES = {
    "function": st.builds(FunctionTransformer, one_of(functions), validate=flags),
    "power": st.builds(PowerTransformer, one_of(["box-cox", "yeo-johnson"]), standardize=flags),
    "quantile": st.builds(
        QuantileTransformer,
        n_quantiles=one_of([5, 60]),
        output_distribution=one_of(["uniform", "normal"]),
    ),
}


@pytest.mark.parametrize("curve", CURVES)
@settings(max_examples=15)
@given(st.data(), seeds, kinds, flags, one_of([np.float64, np.float32]), containers)
def test_curves(curve, data, seed, kind, gaps, dtype, container):
    step = data.draw(CURVES[curve])
    X, y = numbers(seed, gaps=0.1 * (gaps and not getattr(step, "validate", False)))
    if curve == "function" or getattr(step, "method", "") == "box-cox":
        X = np.abs(X) + 0.5
    X = X.astype(dtype)
    model = fitted(X, y, step, tree_model(kind))
    assert_equal_where_defined(model, X, checked(model, container).with_data(X)[0])


@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])
@pytest.mark.parametrize("imputer", [None, SimpleImputer()])
def test_an_undefined_logarithm_is_a_missing_value(kind, imputer):
    X, y = numbers(0)
    X[X == -1] = -1.5
    model = fitted(X, y, FunctionTransformer(np.log1p), imputer, tree_model(kind))
    forest = checked(model, None)
    rows = probes(forest, X)
    rows = rows[~(rows == -1).any(axis=1)]
    assert (rows < -1).any()
    tree = bornagain.convert(forest, data=rows, method="heuristic").tree
    np.testing.assert_array_equal(tree.predict(rows), model.predict(rows))


def test_no_test_is_spent_on_values_that_the_model_refuses():
    X, y = numbers(0)
    boosting = GradientBoostingClassifier(n_estimators=3)
    model = fitted(np.abs(X), y, FunctionTransformer(np.log1p), boosting)
    assert min(cuts.min(initial=1) for cuts in checked(model, None).hyperplanes()) > 0
    assert "undefined for low values of feature 0" in meaning(bornagain.convert(model).tree)


def test_the_logarithm_of_small_integers_is_a_small_float():
    X = pd.DataFrame({"count": np.arange(120, dtype=np.int8).repeat(4)})
    model = fitted(X, X["count"] // 15 % 2, FunctionTransformer(np.log1p), tree_model("xgboost"))
    np.testing.assert_array_equal(bornagain.load_forest(model).predict(X), model.predict(X))


def test_a_tree_for_float64_refuses_float32_behind_a_curve():
    X, y = numbers(0)
    tree = bornagain.convert(fitted(X, y, PowerTransformer(), tree_model())).tree
    with pytest.raises(BornAgainError, match="float32, in which"):
        tree.predict(X.astype(np.float32))


def test_sparse_rows_are_refused_behind_quantiles():
    X, y = numbers(0)
    forest = bornagain.load_forest(fitted(X, y, QuantileTransformer(), tree_model()))
    with pytest.raises(BornAgainError, match="QuantileTransformer"):
        forest.predict(csr_matrix(X))


def test_a_step_back_across_a_threshold_becomes_an_edge():
    dip = 1 + 3 * np.spacing(1.0)
    curve = Step(lambda values: np.where(values == dip, 1.0, values), suspects=np.array([]))
    column = Column(0, (curve,))
    assert [low for low, _ in with_rounding_steps(column, np.array([1.0])).pieces[1:]] == [dip]
    assert len(with_rounding_steps(column, np.array([2.0])).pieces) == 1


def test_normal_scores_are_followed_in_their_last_bits():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 1)), rng.integers(0, 2, 600)
    normal = QuantileTransformer(n_quantiles=600, output_distribution="normal")
    model = fitted(X, y, normal, DecisionTreeClassifier(random_state=0))
    forest = bornagain.load_forest(model)
    (cuts,) = forest.hyperplanes()
    rows = (cuts + np.spacing(cuts) * np.arange(-20, 21)[:, None]).reshape(-1, 1)
    np.testing.assert_array_equal(forest.predict(rows), model.predict(rows))


def doubled(values):
    return 2 * values


@pytest.mark.parametrize("container", [None, "pkl"])
@pytest.mark.parametrize("function", [np.square, doubled, np.emath.sqrt])
def test_other_functions_are_refused_by_name(function, container):
    X, y = numbers(0)
    model = fitted(np.abs(X), y, FunctionTransformer(function), tree_model())
    with pytest.raises(BornAgainError, match=f"calls {function.__name__}, .* beforehand"):
        loaded(model, container)
