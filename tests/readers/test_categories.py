"""Native and unseen categories, against each library's own predict."""

import itertools
import json
import warnings

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble, tree
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

import bornagain
from bornagain import BornAgainError
from bornagain.model.origin import Origin
from bornagain.readers import chains
from bornagain.readers.models import read_model_file
from tests.readers.sources import containers, loaded, seeds

TOWNS = ["Ely", "Ayr", "Rye", "Wick", "Bath", "any other"]
LINES = [70, 5, 10, 0]
NAMES_ARE_SAVED = tuple(map(int, xgboost.__version__.split(".")[:2])) >= (3, 1)
needs_categorical_trees = pytest.mark.skipif(
    "categorical_features" not in ensemble.RandomForestClassifier().get_params(),
    reason="scikit-learn's trees take categories from version 1.10 on",
)
classes, gaps = st.integers(2, 3), st.sampled_from([0.0, 0.15])


def trips(seed, n_classes=2, gaps=0.0, n_rows=200):
    random = np.random.default_rng(seed)
    town, line, fare = (random.integers(size, size=n_rows) for size in (6, 4, 4))
    signal = random.normal(size=6)[town] + random.normal(size=4)[line] + 0.4 * fare
    y = (signal + random.normal(0, 0.3, n_rows)).argsort().argsort() * n_classes // n_rows
    town, line = (np.where(random.random(n_rows) < gaps, -1, codes) for codes in (town, line))
    columns = {
        "fare": fare.astype(float),
        "town": pd.Categorical.from_codes(town, TOWNS),
        "line": pd.Categorical.from_codes(line, LINES),
    }
    return pd.DataFrame(columns), y


def every_trip(unseen=True, missing=True):
    """All towns and lines, at fares on and beside each threshold that a library may choose."""
    fares = [v for at in np.arange(0, 3.5, 0.5) for v in np.nextafter(at, [-np.inf, at, np.inf])]
    towns = TOWNS + ["Zell", "any other*"] * unseen + [np.nan] * missing
    lines = LINES + [-1, 1, 71, 300] * unseen + [np.nan] * missing
    rows = pd.DataFrame(itertools.product(fares, towns, lines), columns=["fare", "town", "line"])
    return rows.assign(
        town=pd.Categorical(rows.town, pd.unique(rows.town.dropna())),
        line=pd.Categorical(rows.line.astype("Int64"), [v for v in lines if v == v]),
    )


def plain(rows):
    return rows.astype({"town": object, "line": float})


def numbered(rows):
    codes = {town: code for code, town in enumerate([*TOWNS, "Zell"])}
    return plain(rows).assign(town=[codes.get(town, np.nan) for town in rows.town])


def assert_decides_alike(model, forest, rows):
    with warnings.catch_warnings(action="ignore"):
        expected = model.predict(rows)
    np.testing.assert_array_equal(forest.predict(rows), expected)
    result = bornagain.convert(forest, "heuristic", data=rows, time_limit=None)
    assert result.faithful
    np.testing.assert_array_equal(result.tree.predict(rows), expected)


def light(**options):
    small = {"min_data_per_group": 3, "min_child_samples": 3, "cat_smooth": 1, "max_depth": 2}
    return lightgbm.LGBMClassifier(n_estimators=3, n_jobs=1, verbose=-1, **small | options)


def extreme(**options):
    return xgboost.XGBClassifier(
        n_estimators=3, max_depth=2, n_jobs=1, enable_categorical=True, **options
    )


def histogram(**options):
    return ensemble.HistGradientBoostingClassifier(
        max_iter=3, max_depth=2, min_samples_leaf=3, **options
    )


@settings(max_examples=20)
@given(seeds, classes, gaps, containers, st.booleans(), st.booleans(), st.sampled_from([2, 9]))
def test_lightgbm(seed, n_classes, gaps, container, zero, ordered, one_hot):
    X, y = trips(seed, n_classes, gaps)
    X = X.assign(line=X.line.cat.as_ordered()) if ordered else X
    model = light(zero_as_missing=zero, max_cat_to_onehot=one_hot).fit(X, y)
    text = read_model_file(model.booster_.model_to_string().encode(), "model.txt")
    for forest in (loaded(model, container), text):
        assert [f.categories for f in forest.domain.features] == [(), tuple(TOWNS), tuple(LINES)]
        assert_decides_alike(model, forest, every_trip())


@settings(max_examples=20)
@given(seeds, classes, gaps, containers, st.sampled_from([2, 9]), st.sampled_from(["json", "ubj"]))
def test_xgboost(seed, n_classes, gaps, container, one_hot, form):
    X, y = trips(seed, n_classes, gaps)
    model = extreme(max_cat_to_onehot=one_hot).fit(X, y)
    saved = read_model_file(bytes(model.get_booster().save_raw(form)), f"model.{form}")
    rows = every_trip(unseen=False)
    for forest in (loaded(model, container), saved):
        assert_decides_alike(model, forest, rows)
        if NAMES_ARE_SAVED:
            assert forest.domain.features[1].categories == tuple(TOWNS)
            recoded = rows.assign(town=rows.town.cat.reorder_categories(sorted(TOWNS)))
            np.testing.assert_array_equal(forest.predict(recoded), model.predict(recoded))


@settings(max_examples=20)
@given(seeds, classes, gaps, containers)
def test_histogram_boosting(seed, n_classes, gaps, container):
    model = histogram().fit(*trips(seed, n_classes, gaps))
    assert_decides_alike(model, loaded(model, container), every_trip())


@needs_categorical_trees
@settings(max_examples=30)
@given(seeds, gaps, containers, st.integers(0, 3))
def test_scikit_learns_trees(seed, gaps, container, kind):
    options = {"max_depth": 3, "categorical_features": ["town", "line"], "random_state": seed}
    model = [
        tree.DecisionTreeClassifier(**options),
        tree.ExtraTreeClassifier(**options),
        ensemble.RandomForestClassifier(4, **options),
        ensemble.ExtraTreesClassifier(4, **options),
    ][kind].fit(*trips(seed, 2 + kind % 2, gaps))
    assert_decides_alike(model, loaded(model, container), every_trip())


@needs_categorical_trees
@pytest.mark.parametrize("wrap", [ensemble.BaggingClassifier, ensemble.AdaBoostClassifier])
def test_members_with_categories_of_their_own_are_refused(wrap):
    X, y = trips(0)
    model = wrap(tree.DecisionTreeClassifier(categorical_features=[1])).fit(numbered(X), y)
    with pytest.raises(BornAgainError, match=r"in its own way.*OrdinalEncoder"):
        bornagain.load_forest(model)


ON_CODES = [
    lambda: light(categorical_feature=[1, 2]),
    lambda: extreme(feature_types=["q", "c", "c"]),
    lambda: extreme(feature_types=["q", "c", "c"], missing=-1),
    lambda: histogram(categorical_features=[1, 2]),
]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=20)
@given(seeds, classes, gaps, containers, st.sampled_from(ON_CODES))
def test_numbered_categories(seed, n_classes, gaps, container, make):
    X, y = trips(seed, n_classes, gaps)
    model = make().fit(numbered(X).to_numpy(), y)
    assert_decides_alike(model, loaded(model, container), numbered(every_trip()).to_numpy())


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=30)
@given(seeds, gaps, containers, st.sampled_from(ON_CODES), st.sampled_from([-1, np.nan, 40]))
def test_behind_an_ordinal_encoder(seed, gaps, container, make, unknown):
    X, y = trips(seed, 2, gaps)
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=unknown)
    steps = make_column_transformer((StandardScaler(), ["fare"]), (encoder, ["town", "line"]))
    model = make_pipeline(steps, make()).fit(plain(X), y)
    forest = loaded(model, container)
    town = forest.domain.features[1]
    assert (town.categories, town.native, town.other) == (tuple(sorted(TOWNS)), True, True)
    assert_decides_alike(model, forest, plain(every_trip()))


@pytest.mark.parametrize("make", [light, extreme, histogram])
def test_passed_through_a_pipeline_as_pandas_categories(make):
    steps = make_column_transformer((StandardScaler(), ["fare"]), remainder="passthrough")
    model = make_pipeline(steps.set_output(transform="pandas"), make()).fit(*trips(1))
    forest = bornagain.load_forest(model)
    assert forest.origin is Origin.MODEL
    assert_decides_alike(model, forest, every_trip(unseen=make is not extreme))


ENCODERS = [
    lambda: OneHotEncoder(handle_unknown="ignore"),
    lambda: OneHotEncoder(handle_unknown="ignore", drop="first", sparse_output=False),
    lambda: OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=3),
    lambda: OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    lambda: OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan),
    lambda: OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=9),
]


@settings(max_examples=30)
@given(seeds, gaps, containers, st.sampled_from(ENCODERS), st.booleans())
def test_encoders_that_take_unseen_categories(seed, gaps, container, encoder, imputed):
    X, y = trips(seed, 3, gaps)
    steps = make_pipeline(*[SimpleImputer(strategy="most_frequent")] * imputed, encoder())
    steps = make_column_transformer((steps, ["town"]), (steps, ["line"]), remainder="passthrough")
    forest = ensemble.RandomForestClassifier(4, max_depth=3, random_state=seed)
    model = make_pipeline(steps, forest).fit(plain(X), y)
    assert_decides_alike(model, loaded(model, container), plain(every_trip()))


def not_a_number():
    return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)


@pytest.mark.parametrize(
    ("parts", "model"),
    [
        ([OneHotEncoder()], ensemble.RandomForestClassifier(2)),
        ([ENCODERS[0](), OrdinalEncoder()], ensemble.RandomForestClassifier(2)),
        ([ENCODERS[0](), "passthrough"], ensemble.RandomForestClassifier(2)),
        ([make_pipeline(ENCODERS[3](), OneHotEncoder())], ensemble.RandomForestClassifier(2)),
        ([not_a_number()], ensemble.GradientBoostingClassifier(n_estimators=2)),
    ],
)
def test_no_any_other_where_the_model_refuses_or_tells_them_apart(parts, model):
    X, y = trips(0)
    steps = make_column_transformer(*((part, ["line"]) for part in parts))
    forest = bornagain.load_forest(make_pipeline(steps, model).fit(plain(X), y))
    with pytest.raises(BornAgainError, match="has no category 71"):
        forest.predict({"line": 71})


@pytest.mark.parametrize("make", [light, extreme, histogram])
def test_the_live_check_covers_categories(make, monkeypatch):
    X, y = trips(3, gaps=0.1)
    model = make().fit(X, y)
    forest = bornagain.load_forest(model)
    assert forest.origin is Origin.MODEL
    assert forest.with_data(X)[0].checked_rows == len(X)
    if make is not extreme or NAMES_ARE_SAVED:  # as a table file gives them
        assert forest.with_data(plain(X))[0].checked_rows == len(X)
    monkeypatch.setattr(
        "bornagain.readers.rewriting.on_a_set",
        lambda *test: chains.on_a_set(*test[:3], {code + 1 for code in test[3]}, test[4]),
    )
    with pytest.raises(BornAgainError, match="cannot be read exactly"):
        bornagain.load_forest(model)


def test_a_fraction_is_not_taken_for_an_unseen_code():
    X, y = trips(0)
    model = extreme(feature_types=["q", "c", "c"]).fit(numbered(X).to_numpy(), y)
    with pytest.raises(BornAgainError, match=r"no category 1\.5"):
        bornagain.load_forest(model).predict([[0, 1.5, 5]])


def test_xgboost_without_names_reads_the_codes_of_a_category_column():
    X, y = trips(2)
    booster = extreme().fit(X, y).get_booster()
    document = json.loads(booster.save_raw("json"))
    document["learner"]["gradient_booster"]["model"].pop("cats", None)
    forest = read_model_file(json.dumps(document).encode(), "model.json")
    expected = booster.predict(xgboost.DMatrix(X, enable_categorical=True)) > 0.5
    np.testing.assert_array_equal(forest.predict(X), expected)
    with pytest.raises(BornAgainError, match="category type"):
        forest.predict(plain(X))


def test_lightgbm_names_that_fit_several_columns_are_refused():
    X, y = trips(0)
    X = X.assign(fare=X.line.cat.codes, line=X.line.cat.as_ordered())[["fare", "line"]]
    with pytest.raises(BornAgainError, match=r"which columns they belong to.*OrdinalEncoder"):
        bornagain.load_forest(light().fit(X, y))


@pytest.mark.filterwarnings("ignore")
def test_scaled_codes_are_refused():
    X, y = trips(0)
    model = make_pipeline(StandardScaler(with_mean=False), ON_CODES[0]()).fit(numbered(X), y)
    with pytest.raises(BornAgainError, match="scales 'town' before its model"):
        bornagain.load_forest(model)


@pytest.mark.skipif(not NAMES_ARE_SAVED, reason="XGBoost saves names from version 3.1 on")
def test_xgboost_names_beyond_ascii_are_right_or_refused():
    X, y = trips(0)
    X = X.assign(town=X.town.cat.rename_categories({"Ayr": "Zürich"}))
    model = extreme().fit(X, y)
    if tuple(map(int, xgboost.__version__.split(".")[:2])) < (3, 4):
        with pytest.raises(BornAgainError, match="ASCII"):
            bornagain.load_forest(model)
    else:
        assert_decides_alike(model, bornagain.load_forest(model), X)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "histogram"])
def test_regressors_in_bands(library):
    X, y = trips(6, 3, 0.1)
    model = {
        "lightgbm": lightgbm.LGBMRegressor(**light().get_params()),
        "xgboost": xgboost.XGBRegressor(n_estimators=3, max_depth=2, enable_categorical=True),
        "histogram": ensemble.HistGradientBoostingRegressor(max_iter=3, max_depth=2),
    }[library].fit(X, y)
    rows = every_trip(unseen=library != "xgboost")
    edges = np.quantile(model.predict(rows), [0.3, 0.7], method="lower").tolist()
    forest = bornagain.load_forest(model, bands=edges)
    expected = np.searchsorted(edges, model.predict(rows), "right")
    np.testing.assert_array_equal(forest.decide(forest.encode(rows)), expected)


def test_a_soft_vote_of_models_with_native_categories():
    X, y = trips(6, 2, 0.1)
    members = [("a", light()), ("b", light(max_depth=1))]
    model = ensemble.VotingClassifier(members, voting="soft").fit(X, y)
    assert_decides_alike(model, bornagain.load_forest(model), every_trip())


@pytest.mark.parametrize("make", [light, extreme])
@pytest.mark.parametrize("named", [True, False])
def test_the_boosters_take_none_as_they_take_nan(make, named):
    if named and make is extreme and not NAMES_ARE_SAVED:
        pytest.skip("XGBoost saves names from version 3.1 on")
    X, y = trips(3, gaps=0.15)
    if named:
        model = make().fit(X, y)
    elif make is light:
        model = light().fit(X := numbered(X), y, categorical_feature=["town"])
    else:
        model = extreme(feature_types=["q", "c", "c"]).fit((X := numbered(X)).to_numpy(), y)
    with_none = X.astype(object).where(X.notna(), None)
    assert (with_none.town.to_numpy() == np.array(None)).any()
    expected = model.predict(X if named or make is light else X.to_numpy())
    np.testing.assert_array_equal(bornagain.load_forest(model).predict(with_none), expected)
