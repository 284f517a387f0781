"""`compare_groups` against the model's own predictions, Fairlearn and SciPy."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from bornagain import BornAgainError, compare_groups
from bornagain.questions.groups.html import groups_page, groups_section

FEATURES = ["income", "noise", "district"]


@pytest.fixture(scope="module")
def people():
    random, n = np.random.default_rng(0), 1500
    sex = random.choice(["f", "m"], n)
    table = pd.DataFrame(
        {
            "income": random.normal(50 + 8 * (sex == "m"), 10).round(1),
            "noise": random.normal(size=n),
            "district": np.where(random.random(n) < 0.8, sex == "m", sex == "f") * 1,
            "sex": sex,
            "age": random.integers(18, 80, n),
            "town": random.choice(["Ayr", "Ely", "Rye", None], n, p=[0.6, 0.3, 0.01, 0.09]),
        }
    )
    table["district"] = np.array(list("acbd"))[2 * table["district"] + random.integers(0, 2, n)]
    score = table["income"] + random.normal(0, 8, n)
    return table.assign(loan=np.where(score > 55, "yes", "no"), grade=np.digitize(score, [48, 60]))


@pytest.fixture(scope="module")
def model(people):
    encoder = make_column_transformer((OneHotEncoder(), ["district"]), remainder="passthrough")
    forest = RandomForestClassifier(8, max_depth=4, random_state=0)
    return make_pipeline(encoder, forest).fit(people[FEATURES], people["loan"])


@pytest.fixture(scope="module")
def forest(model):
    return bornagain.load_forest(model)


@pytest.fixture(scope="module")
def by_town(forest, people):
    return compare_groups(forest, people, "town", people["loan"])


@pytest.mark.parametrize("toward", [0, 1, 2])
def test_rates_equal_fairlearns(people, toward):
    metrics = pytest.importorskip("fairlearn.metrics")
    X, y = people[["income", "noise"]], people["grade"]
    model = GradientBoostingClassifier(n_estimators=5, random_state=0).fit(X, y)
    table = compare_groups(model, X, people["sex"], y, toward).table
    theirs = metrics.MetricFrame(
        metrics={
            "rows": metrics.count,
            "rate": metrics.selection_rate,
            "true_positive_rate": metrics.true_positive_rate,
            "false_positive_rate": metrics.false_positive_rate,
        },
        y_true=(y == toward) * 1,
        y_pred=(model.predict(X) == toward) * 1,
        sensitive_features=people["sex"],
    )
    assert list(table.index) == list(theirs.by_group.index)
    np.testing.assert_allclose(table[theirs.by_group.columns], theirs.by_group)
    assert table["ratio"].min() == pytest.approx(theirs.ratio()["rate"])


def test_empty_cells_are_a_group_and_small_groups_are_marked(by_town, model, people):
    decided = pd.Series(model.predict(people[FEATURES]) == "yes")
    theirs = decided.groupby(people["town"].fillna("(empty)")).agg(["sum", "size"])
    table = by_town.table
    assert list(table.index) == ["Ayr", "Ely", "Rye", "(empty)"]
    assert table["small"].tolist() == [False, False, True, False]
    for town, (k, n) in theirs.iterrows():
        interval = stats.binomtest(k, n).proportion_ci(method="wilson")
        assert table.loc[town, ["rate", "low", "high"]].tolist() == pytest.approx(
            [k / n, *interval]
        )
    assert by_town.reference == table[~table["small"]]["rate"].idxmax()
    assert by_town.rates["yes"].tolist() == table["rate"].tolist()
    assert by_town.rates.sum(axis=1).tolist() == pytest.approx([1] * 4)


def test_a_cut_off_and_a_regressors_bands_decide(model, people):
    cut = bornagain.load_forest(model, threshold=0.3, positive="no")
    theirs = pd.Series(model.predict_proba(people[FEATURES])[:, 0] >= 0.3).groupby(people["sex"])
    assert compare_groups(cut, people, "sex", toward="no").table["rate"].tolist() == list(
        theirs.mean()
    )
    X, y = people[["income"]], people["income"] + 5 * people["noise"]
    regressor = RandomForestRegressor(3, max_depth=3, random_state=0).fit(X, y)
    table = compare_groups(bornagain.load_forest(regressor, bands=[55]), X, people["sex"], y).table
    high = pd.Series(regressor.predict(X) >= 55)[y >= 55].groupby(people["sex"]).mean()
    assert table["true_positive_rate"].tolist() == pytest.approx(high.tolist())


def test_numbers_are_cut_into_ranges(forest, people):
    table = compare_groups(forest, people, "age").table
    assert len(table) == 4 and table["rows"].between(300, 450).all()
    chosen = compare_groups(forest, people, "age", edges=[65, 25]).table
    assert list(chosen.index) == ["below 25", "25 to below 65", "65 or more"]
    assert chosen["rows"].tolist() == np.bincount(np.digitize(people["age"], [25, 65])).tolist()


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        (np.r_[np.zeros(1400), np.arange(100) + 1], [1400, 100]),
        (np.r_[np.arange(100), np.full(1400, 500)], [100, 1400]),
        (np.r_[np.arange(1400), np.full(50, np.inf), np.full(50, np.nan)], [350] * 3 + [400, 50]),
        (pd.array([True, False, None] * 500), [500] * 3),
        (pd.Categorical(["low", "high", "high"] * 500, ["low", "mid", "high"]), [500, 1000]),
        ([1, "a", " ", None, 2.5] * 300, [300, 300, 300, 600]),
        (pd.date_range("2020-01-01", periods=1500), [374, 375, 375, 376]),
    ],
)
def test_every_kind_of_column_forms_groups(forest, people, values, sizes):
    assert compare_groups(forest, people, values).table["rows"].tolist() == sizes


def test_proxies_are_the_features_that_reveal_the_group(forest, people):
    rates = compare_groups(forest, people, "sex")
    assert list(rates.proxies.index) == ["district", "income", "noise"]
    assert rates.proxies["district"] == pytest.approx(0.6, abs=0.08)  # it is right for 80%
    assert rates.proxies["noise"] == 0
    assert not compare_groups(forest, people, "age").proxies.any()
    assert "district" not in compare_groups(forest, people, "district").proxies


def test_a_model_without_names_takes_a_table_with_the_groups_column(people):
    X = people[["income", "noise"]].to_numpy()
    model = RandomForestClassifier(3, max_depth=3, random_state=0).fit(X, people["loan"])
    theirs = pd.Series(model.predict(X) == "yes").groupby(people["sex"]).mean().tolist()
    assert (
        compare_groups(model, people[["sex", "income", "noise"]], "sex").table["rate"].tolist()
        == theirs
    )
    with_groups = np.column_stack([people["sex"] == "m", X])
    assert compare_groups(model, with_groups, 0).table["rate"].tolist() == theirs
    assert compare_groups(model, X, 0).by_feature == 0


def test_rows_that_the_model_refuses_are_left_out(forest, people):
    odd = people.assign(district=["z"] * 10 + list(people["district"][10:]))
    with pytest.warns(UserWarning, match="Left out 10 rows"):
        rates = compare_groups(forest, odd, "sex", odd["loan"])
    rest = compare_groups(forest, people[10:], "sex", people["loan"][10:])
    pd.testing.assert_frame_equal(rates.table, rest.table)
    assert rates.left_out == 10


def test_a_model_that_was_misread_is_refused(people):
    X = people[["income", "noise"]]
    model = RandomForestClassifier(3, max_depth=3, random_state=0).fit(X, people["loan"])
    forest, honest = bornagain.load_forest(model), model.predict
    odd = X["noise"].iloc[7]
    model.predict = lambda rows: np.where(rows["noise"] == odd, "other", honest(rows))
    with pytest.raises(BornAgainError, match="cannot be read exactly"):
        compare_groups(forest, X, people["sex"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"by": "race"}, "no column 'race'"),
        ({"by": ["a"] * 1500}, "only one group"),
        ({"by": [None] * 1500}, "only one group"),
        ({"by": ["a", "b"]}, "2 values, but `X` has 1,500 rows"),
        ({"by": None}, "one value for each row"),
        ({"by": np.zeros((1500, 2))}, r"shape \(1500, 2\)"),
        ({"by": [f"id{n}" for n in range(1500)]}, "identifier"),
        ({"by": [[1]] * 1500}, "one plain value"),
        ({"by": "sex", "y": ["yes"]}, "`y` has 1 value"),
        ({"by": "sex", "y": ["maybe"] * 1500}, "holds 'maybe'"),
        ({"by": "sex", "toward": "maybe"}, "no class 'maybe'"),
        ({"by": "sex", "edges": [1]}, "does not hold numbers"),
        ({"by": "age", "edges": ["old"]}, "finite numbers"),
    ],
)
def test_bad_input_names_its_cause(forest, people, arguments, cause):
    with pytest.raises(BornAgainError, match=cause):
        compare_groups(forest, people, **arguments)


def test_values_in_another_order_than_the_rows_are_refused(forest, people):
    with pytest.raises(BornAgainError, match="another order"):
        compare_groups(forest, people[::-1], people["sex"])
    with pytest.raises(BornAgainError, match="another order"):
        compare_groups(forest, people, "sex", people["loan"][::-1])


def test_a_call_can_be_cancelled(forest, people):
    with pytest.raises(BornAgainError, match="ancelled"):
        compare_groups(forest, people, "sex", cancel=lambda: True)


def test_it_prints_draws_and_pickles(by_town):
    again = pickle.loads(pickle.dumps(by_town))
    pd.testing.assert_frame_equal(again.table, by_town.table)
    assert repr(again) == repr(by_town) and len(repr(again).splitlines()) == 7
    assert "Rye (small)" in repr(again) and "<svg" in again._repr_html_()
    assert not re.search("fair|complian|bias", groups_page("model", again), re.I)


def test_a_shared_section_names_no_single_row_and_escapes_names(forest, people):
    names = ["Ada Lovelace"] + ["<b>x</b>", "y"] * 749 + ["y"]
    section = groups_section(compare_groups(forest, people, names))
    assert "Lovelace" not in section and "<b>x" not in section and "&lt;b&gt;x" in section
