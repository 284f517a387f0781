"""Pipelines with the encoders of category_encoders decide as they do themselves."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier

import bornagain
from bornagain import BornAgainError
from tests.readers.sources import birds, loaded

ce = pytest.importorskip("category_encoders")
pytestmark = pytest.mark.filterwarnings("ignore")
COLUMNS = ["island", "clutch"]
NAMES = """
    Ordinal Count LeaveOneOut CatBoost Target WOE JamesStein MEstimate Quantile OneHot BaseN
    Binary Gray Helmert Sum Polynomial BackwardDifference"""
OPTIONS = [
    *(
        (name, {option: policy})
        for name in ("Ordinal", "Count", "CatBoost", "Target", "OneHot")
        for option in ("handle_unknown", "handle_missing")
        for policy in ("return_nan", "error")
    ),
    ("Ordinal", {"handle_unknown": 9, "handle_missing": 0, "index_start": 2}),
    ("Count", {"min_group_size": 17}),
    ("Count", {"normalize": True, "handle_unknown": 1}),
    ("CatBoost", {"a": 2.5}),
    ("OneHot", {"handle_unknown": "indicator", "handle_missing": "indicator"}),
    ("OneHot", {"use_cat_names": True, "handle_missing": "ignore"}),
    ("Binary", {"handle_unknown": "indicator", "drop_invariant": True, "return_df": False}),
]


def fitted(steps, gaps=0.0, dtypes=None):
    """A deep tree with random cuts, so that a wrong number for a category shows."""
    X, _ = birds(0, gaps=gaps)
    X = X[["island", "bill", "clutch"]].fillna({"bill": 1.0}).astype(dtypes or {})
    y = np.random.default_rng(0).integers(0, 2, len(X))
    return make_pipeline(*steps, ExtraTreeClassifier(random_state=0)).fit(X, y), X


def assert_decides_alike(model, X, containers=(None, "joblib", "pkl")):
    """On the data, and with an unseen or a missing value in each column, unless that is refused."""
    changed = [X.assign(island="Zell"), X.assign(clutch=9), X.assign(clutch=np.nan)]
    by_means = isinstance(model[0], ce.LeaveOneOutEncoder | ce.CatBoostEncoder)
    blanks = (np.nan,) if by_means and X.island.hasnans else (np.nan, None)
    changed += [X.assign(island=np.full(len(X), blank, object)) for blank in blanks]
    forests = [loaded(model, container) for container in containers]
    for rows in (X, *changed):
        try:
            expected = model.predict(rows)
        except ValueError:
            for forest in forests:
                with pytest.raises(BornAgainError):
                    forest.predict(rows)
            continue
        for forest in forests:
            np.testing.assert_array_equal(forest.predict(rows), expected)


@pytest.mark.parametrize("name", NAMES.split())
def test_each_encoder(name):
    for gaps in (0.0, 0.1):
        encoder = getattr(ce, f"{name}Encoder")(cols=COLUMNS)
        assert_decides_alike(*fitted([encoder], gaps), containers=(None, "joblib"))


@pytest.mark.parametrize(("name", "options"), OPTIONS)
def test_options(name, options):
    for gaps in (0.0,) if options.get("handle_missing") == "error" else (0.0, 0.1):
        encoder = getattr(ce, f"{name}Encoder")(cols=COLUMNS, **options)
        assert_decides_alike(*fitted([encoder], gaps), containers=("pkl",))


@pytest.mark.parametrize("encoder", [ce.OrdinalEncoder, ce.CountEncoder, ce.LeaveOneOutEncoder])
@pytest.mark.parametrize(
    "dtypes",
    [
        {"island": object, "clutch": int},
        {"island": "category", "clutch": "category"},
        {"island": "string[python]", "clutch": "Int64"},
    ],
)
def test_types_of_columns(encoder, dtypes):
    assert_decides_alike(*fitted([encoder(cols=COLUMNS)], dtypes=dtypes), containers=("pkl",))


def test_none_is_refused_where_its_number_depends_on_the_other_rows():
    model, X = fitted([ce.LeaveOneOutEncoder()], gaps=0.1)
    rows = X[:2].assign(island=pd.Series([None, "Dream"], dtype=object))
    assert model[0].transform(rows[:1]).island[0] != model[0].transform(rows).island[0]
    with pytest.raises(BornAgainError, match="'island' is None in row 1"):
        bornagain.load_forest(model).predict(rows)


def test_among_other_steps_and_as_a_tree():
    columns = make_column_transformer(
        (ce.TargetEncoder(), ["island"]),
        (make_pipeline(ce.CountEncoder(cols=["clutch"]), StandardScaler()), ["clutch", "bill"]),
    )
    model, X = fitted([columns], gaps=0.1)
    assert_decides_alike(model, X)
    tree = bornagain.convert(model, method="heuristic").tree
    np.testing.assert_array_equal(tree.predict(X), model.predict(X))


def test_an_array_and_a_given_order():
    X = np.array([["low", 1.0], ["mid", 2.0], ["high", 3.0]] * 5, object)
    mapping = [{"col": 0, "mapping": {"high": 3, "low": 1, "mid": 2}}]
    encoder = ce.OrdinalEncoder(cols=[0], mapping=mapping)
    model = make_pipeline(encoder, ce.TargetEncoder(cols=[1]), ExtraTreeClassifier(random_state=0))
    model.fit(X, X[:, 0] == "mid")
    forest = loaded(model, "joblib")
    np.testing.assert_array_equal(forest.predict(X), model.predict(X))
    assert forest.domain.features[0].categories == ("low", "mid", "high")
    assert forest.domain.features[0].ordered


@pytest.mark.parametrize(
    ("encoder", "words"),
    [
        (ce.HashingEncoder(cols=COLUMNS, max_process=1), "HashingEncoder step cannot"),
        (ce.OrdinalEncoder(handle_unknown=lambda *_: 0), "handle_unknown"),
        (ce.TargetEncoder(min_group_size=17), "min_group_size"),
        (ce.TargetEncoder(composite_cols=[("island", "clutch")]), "composite_cols"),
    ],
)
def test_what_is_refused(encoder, words):
    with pytest.raises(BornAgainError, match=words):
        bornagain.load_forest(fitted([encoder])[0])


def test_intervals_are_refused_by_name():
    X = pd.DataFrame({"band": pd.cut(np.arange(20), 3)})
    model = make_pipeline(ce.OrdinalEncoder(), ExtraTreeClassifier()).fit(X, X.index > 9)
    for container in (None, "pkl"):
        with pytest.raises(BornAgainError, match="text or numbers"):
            loaded(model, container)
