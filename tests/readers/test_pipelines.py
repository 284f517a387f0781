import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import bornagain
from bornagain import BornAgainError
from tests.readers.sources import assert_reproduces, birds, containers, loaded, numbers, seeds

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

flags = st.booleans()
one_of = st.sampled_from
nothing = st.just("passthrough")
scalers = st.one_of(
    st.builds(StandardScaler, with_mean=flags, with_std=flags),
    st.builds(MinMaxScaler, one_of([(0, 1), (-3, 7)]), clip=flags),
    st.builds(MaxAbsScaler, **{"clip": flags} if "clip" in MaxAbsScaler().get_params() else {}),
    st.builds(RobustScaler, with_centering=flags, with_scaling=flags),
)
imputers = st.builds(
    SimpleImputer, strategy=one_of(["mean", "most_frequent", "constant"]), add_indicator=flags
)
text_imputers = st.builds(SimpleImputer, strategy=one_of(["most_frequent", "constant"]))
encoders = st.builds(
    OneHotEncoder,
    drop=one_of([None, "first", "if_binary"]),
    handle_unknown=one_of(["error", "ignore", "infrequent_if_exist", "warn"]),
    max_categories=one_of([None, 2, 3]),
    sparse_output=flags,
) | st.builds(
    OrdinalEncoder,
    handle_unknown=st.just("use_encoded_value"),
    unknown_value=one_of([-1, 99, np.nan]),
    encoded_missing_value=one_of([np.nan, -2, 50]),
    max_categories=one_of([None, 3]),
)


def tree_model(kind="forest"):
    return {
        "forest": RandomForestClassifier(4, max_depth=3, random_state=0),
        "histogram": HistGradientBoostingClassifier(max_iter=3, max_depth=2, min_samples_leaf=3),
        "xgboost": XGBClassifier(n_estimators=3, max_depth=3, n_jobs=1),
        "lightgbm": LGBMClassifier(
            n_estimators=3, num_leaves=5, min_child_samples=3, n_jobs=1, verbose=-1
        ),
    }[kind]


@st.composite
def preprocessors(draw, sparse):
    numeric = make_pipeline(draw(nothing | imputers), draw(nothing | scalers), "passthrough")
    text = make_pipeline(draw(nothing | text_imputers), draw(encoders))
    return ColumnTransformer(
        [
            ("name", "drop", ["name"]),
            ("text", text, ["island"]),
            ("numbers", numeric, draw(one_of([["mass", "bill"], [2]]))),
            ("coded", draw(encoders | nothing), ["clutch"]),
            ("none", StandardScaler(), []),
        ],
        remainder=draw(one_of(["drop", "passthrough"]) | scalers),
        sparse_threshold=float(sparse),
        transformer_weights=draw(one_of([None, {"numbers": 0.3}])),
    )


@pytest.mark.parametrize("kind", ["forest", "histogram", "xgboost", "lightgbm"])
@settings(max_examples=20)
@given(st.data(), seeds, st.integers(2, 3), one_of([0, 0.15]), flags, containers)
def test_equals_the_pipeline(kind, data, seed, n_classes, gaps, sparse, container):
    X, y = birds(seed, n_classes, gaps)
    sparse &= kind in ("xgboost", "lightgbm") or (kind == "forest" and not gaps)
    last = data.draw(one_of(["passthrough", MaxAbsScaler(), SimpleImputer(strategy="constant")]))
    steps = data.draw(preprocessors(sparse)), last, tree_model(kind)
    model = clone(make_pipeline(*steps)).fit(X, y)
    assert_reproduces(model, X, loaded(model, container))


@settings(max_examples=15)
@given(seeds, imputers, scalers, scalers, one_of([np.nan, 0.0, -2.0]), containers)
def test_unnamed_numbers(seed, imputer, first, second, marker, container):
    X, y = numbers(seed, gaps=0.15 * np.isnan(marker))
    imputer.set_params(missing_values=marker)
    model = make_pipeline(make_pipeline(imputer, first), make_pipeline(second, tree_model()))
    forest = loaded(model.fit(X, y), container)
    assert forest.routes_missing == (np.isnan(marker),) * 3
    assert_reproduces(model, X, forest, extra=[marker])


def penguin_pipeline(encoder, model=None):
    columns = make_column_transformer(
        (encoder, ["island"]), (StandardScaler(), make_column_selector(dtype_include="number"))
    )
    return make_pipeline(columns, model or tree_model())


@pytest.mark.parametrize("container", [None, "pkl", "joblib"])
def test_trees_speak_in_the_original_columns(container):
    X, _ = birds(0)
    y = (X.island == "Dream") | (X.bill > 1.85)
    model = penguin_pipeline(OneHotEncoder(), DecisionTreeClassifier())
    search = GridSearchCV(model, {"decisiontreeclassifier__max_depth": [1, 2]}, cv=2).fit(X, y)
    forest = loaded(search, container)
    assert forest.feature_names == ("island", "bill", "clutch", "mass")
    island_cuts, bill_cuts, *_ = forest.hyperplanes()
    assert [forest.domain.features[0].decode(code) for code in island_cuts] == ["Dream"]
    assert bill_cuts == pytest.approx([1.85])
    assert_reproduces(search, X, forest)
    with pytest.raises(BornAgainError, match="'island' has no category 'Atlantis'"):
        forest.predict(X.assign(island="Atlantis"))


def test_ordinal_categories_keep_their_order():
    X, y = birds(0)
    order = ["Dream", "Biscoe", "Torgersen", "Anvers", "Cormorant"]
    model = penguin_pipeline(OrdinalEncoder(categories=[order])).fit(X, y)
    island = bornagain.load_forest(model).domain.features[0]
    assert (island.categories, island.ordered) == (tuple(order), True)
    assert_reproduces(model, X)


def test_missing_values_are_routed_only_where_the_pipeline_takes_them():
    X, y = birds(0)
    columns = make_column_transformer(
        (OneHotEncoder(), ["island"]), (SimpleImputer(), ["bill"]), ("passthrough", ["mass"])
    )
    model = make_pipeline(columns, GradientBoostingClassifier(n_estimators=2)).fit(X, y)
    assert bornagain.load_forest(model).routes_missing == (False, True, False)
    with pytest.raises(BornAgainError, match="no rule for a missing 'mass'"):
        bornagain.load_forest(model, missing="mass")


def test_one_feature_in_several_transformers():
    X, y = birds(1, 3)
    columns = make_column_transformer(
        (make_pipeline(OrdinalEncoder(), OneHotEncoder(max_categories=3)), ["island", "clutch"]),
        (make_pipeline(OrdinalEncoder(), StandardScaler()), ["island"]),
        (MinMaxScaler(), ["clutch"]),
    )
    assert_reproduces(make_pipeline(columns, tree_model()).fit(X, y), X)


@pytest.mark.parametrize("keep", [False, True])
def test_a_column_that_was_empty_in_training(keep):
    X, y = numbers(0, gaps=0.1)
    X[:, 0] = np.nan
    imputer = SimpleImputer(keep_empty_features=keep, add_indicator=True)
    assert_reproduces(make_pipeline(imputer, tree_model()).fit(X, y), X)


def test_indicators_and_question_marks_in_text():
    X, y = birds(2, gaps=0.2)
    X, y = X[["island"]], X.island.isna() | (X.island == "Dream")
    for marker, frame in ((np.nan, X), ("?", X.fillna("?"))):
        imputer = SimpleImputer(missing_values=marker, strategy="most_frequent", add_indicator=True)
        model = make_pipeline(imputer, OneHotEncoder(), tree_model()).fit(frame, y)
        assert_reproduces(model, frame)


def test_none_as_the_missing_category():
    X = pd.DataFrame({"c": ["a", "b", None] * 4}, dtype=object)
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(X, [0, 1, 2] * 4)
    assert bornagain.convert(model, data=X).tree.predict(X).tolist() == [0, 1, 2] * 4
    X.loc[2, "c"] = np.nan
    tree = bornagain.convert(model.fit(X, [0, 1, 3] + [0, 1, 2] * 3)).tree
    assert tree.predict(X[:6]).tolist() == model.predict(X[:6]).tolist() == [0, 1, 3, 0, 1, 2]


def test_pandas_output_and_booleans():
    X, y = birds(0)
    X["ringed"] = y == 1
    columns = make_column_transformer(
        (OneHotEncoder(sparse_output=False, drop="if_binary"), ["island", "ringed"]),
        ("drop", ["name"]),
        remainder="passthrough",
    )
    model = make_pipeline(columns, tree_model()).set_output(transform="pandas").fit(X, y)
    assert_reproduces(model, X, loaded(model, "joblib"))


@pytest.mark.parametrize("container", [None, "pkl", "skops"])
@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([PCA(2)], r"PCA step cannot be reproduced.*pipeline\[-1\]"),
        ([make_column_transformer((PCA(1), [0, 1]))], "PCA step"),
        ([FunctionTransformer(np.abs)], "FunctionTransformer step"),
        ([StandardScaler(), OrdinalEncoder()], "scales 'feature 0' before its OrdinalEncoder"),
        ([OrdinalEncoder(dtype=np.float32), StandardScaler()], "float32 output"),
    ],
)
def test_steps_that_are_refused(steps, message, container):
    model = make_pipeline(*steps, tree_model()).fit(*numbers(0))
    with pytest.raises(BornAgainError, match=message):
        loaded(model, container)


def test_an_unfitted_step():
    model = make_pipeline(StandardScaler(), tree_model().fit(*numbers(0)))
    with pytest.raises(BornAgainError, match="StandardScaler is not fitted"):
        bornagain.load_forest(model)


@pytest.mark.parametrize("sparse", [False, True])
def test_lightgbm_takes_tiny_numbers_for_zero_only_in_dense_rows(sparse):
    X, _ = birds(0)
    columns = make_column_transformer(
        (OneHotEncoder(), ["island"]), ("passthrough", ["mass"]), sparse_threshold=float(sparse)
    )
    model = make_pipeline(columns, tree_model("lightgbm").set_params(learning_rate=1.0))
    model.fit(X, X.mass < 0)
    tiny = X[:1].assign(mass=-float(np.float32(1e-35)))
    assert bornagain.load_forest(model).predict(tiny)[0] == model.predict(tiny)[0] == sparse
