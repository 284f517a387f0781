"""The cheapest change against trying every row that a case may become."""

import math
import pickle
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from bornagain import BornAgainError, find_changes, load_forest, load_sample
from bornagain.model.features import Feature
from bornagain.model.region import Region
from bornagain.model.rows import decode
from bornagain.questions.changes import cheapest
from bornagain.questions.changes.terms import Terms
from bornagain.questions.scales import measure
from bornagain.runtime.budget import Budget
from tests import strategies
from tests.questions.forests import DOMAIN, random_forest, random_rows

TENTHS = np.arange(-1, 12) / 10
GRID = [TENTHS, np.arange(5.0), TENTHS, np.arange(3.0), np.arange(3.0)]
ROWS = random_rows(0, 300)
DATA = decode(DOMAIN, ROWS)


def unaided(seed):
    """By seed, without the adversary's climbs, or with a quick search that gives up at once."""
    shares = cheapest._SHARES[: 0 if seed % 2 else None]
    return patch.multiple(cheapest, _SHARES=shares, _QUICK_STEPS=10**6 if seed % 5 < 2 else 1)


def allowed_rows(forest, case, grid, asked):
    """Every row that the case may become and that has a wanted class, and their costs."""
    choices = []
    for index, (own, values) in enumerate(zip(case, grid, strict=True)):
        values = values[:0] if index in asked["locked"] else values
        values = values[values >= own] if index in asked["only_up"] else values
        values = values[values <= own] if index in asked["only_down"] else values
        values = np.append(values, own)
        if forest.feature_names[index] in asked["within"]:
            span = Region.parse(forest.domain, asked["within"]).spans[index]
            values = values[span.contains(values)]
        choices.append(values)
    rows = np.array(list(product(*choices))).reshape(-1, len(case))
    labels = np.array(forest.classes)[forest.decide(rows)]
    was = forest.classes[forest.decide(case[None])[0]]
    rows = rows[labels != was if asked["to"] is None else labels == asked["to"]]
    flat = np.isnan(case) | [bool(feature.categories) for feature in forest.domain.features]
    distances = np.where(flat, (rows != case) & ~np.isnan(rows), np.abs(rows - case))
    return rows, distances @ list(asked["costs"].values())


def random_terms(rng, forest, within):
    features = forest.domain.features
    role = rng.integers(7, size=len(features))
    ordered = ~forest.domain.unordered
    return {
        "to": None if rng.random() < 0.5 else forest.classes[rng.integers(len(forest.classes))],
        "locked": np.flatnonzero(role == 0).tolist(),
        "only_up": np.flatnonzero((role == 1) & ordered).tolist(),
        "only_down": np.flatnonzero((role == 2) & ordered).tolist(),
        "within": within,
        "costs": dict(enumerate(rng.choice([0, 0.3, 0.7, 1, 1, 2.5, 10], len(features)))),
    }


def assert_cheapest(forest, case, grid, asked, data):
    change = find_changes(forest, decode(forest.domain, case[None]), data=data, **asked)[0]
    rows, costs = allowed_rows(forest, case, grid, asked)
    assert change.proven and (change.row is None) == (not len(rows))
    if len(rows):
        same = np.isclose(rows, forest.encode(change.row), 0, 0, equal_nan=True).all(axis=1)
        assert change.cost == pytest.approx(costs.min()) == costs[same][0]
        assert change.prediction == forest.predict(change.row)[0]


@pytest.mark.parametrize("seed", range(120))
def test_every_kind_of_feature_gets_the_least_cost(seed):
    rng, forest = np.random.default_rng(seed), random_forest(seed, n_trees=4 + seed % 11, depth=4)
    case = ROWS[seed] + [0.013 * (seed % 2), 0, 0, 0, 0]
    bounds = {"length": (0.15, 0.7), "income": (0.35, None), "island": ["Dream", "Torgersen"]}
    within = {name: bound for name, bound in bounds.items() if rng.random() < 0.2}
    with unaided(seed // 2):
        assert_cheapest(forest, case, GRID, random_terms(rng, forest, within), DATA)


@settings(max_examples=150)
@given(strategies.forests(categories=True), st.integers(0, 10**6), st.data())
def test_sets_of_categories_ties_and_bounds_get_the_least_cost(forest, seed, draws):
    rng, features = np.random.default_rng(seed), forest.domain.features
    grid = [np.arange(float(feature.n_codes or strategies.LEVELS)) for feature in features]
    case = np.array([np.nan if rng.random() < 0.15 else rng.choice(values) for values in grid])
    asked = random_terms(rng, forest, draws.draw(strategies.withins(forest)) if seed % 3 else {})
    data = decode(forest.domain, np.array([[0.0] * len(grid), [1.0] * len(grid)]))
    with unaided(seed):
        assert_cheapest(forest, case, grid, asked, data)


@pytest.mark.parametrize("seed", range(12))
def test_many_trees_on_many_features_get_the_least_cost(seed):
    forest = strategies.random_forest(seed, strategies.numbers(7), 40, 5, 2 + seed % 3, soft=True)
    rng = np.random.default_rng(seed)
    case, grid = rng.integers(4, size=7).astype(float), [np.arange(4.0)] * 7
    rarest = np.bincount(forest.decide(rng.integers(4, size=(500, 7))), minlength=4)
    asked = {"locked": [], "only_up": [], "only_down": [], "within": {}}
    asked |= {"to": rarest[: len(forest.classes)].argmin(), "costs": dict(enumerate(rng.random(7)))}
    with unaided(seed):
        assert_cheapest(forest, case, grid, asked, [[0] * 7])


def test_a_pipeline_confirms_changes_in_the_users_own_values():
    X = load_sample("penguins").dropna()
    y, texts = X.pop("species"), list(X.select_dtypes(exclude="number"))
    encoder = OneHotEncoder(sparse_output=False), texts
    columns = make_column_transformer(encoder, remainder=StandardScaler())
    model = make_pipeline(columns, RandomForestClassifier(30, random_state=0)).fit(X, y)
    changes = find_changes(model, X[::40], to="Gentoo", only_up="flipper length (mm)", data=X)
    rows = pd.DataFrame([change.row for change in changes])
    assert all(change.proven and change.confirmed for change in changes)
    assert (model.predict(rows) == "Gentoo").all()
    assert (rows["flipper length (mm)"].to_numpy() >= X["flipper length (mm)"][::40]).all()
    assert rows["flipper length (mm)"].dtype.kind == "i"
    assert (rows["bill length (mm)"] == rows["bill length (mm)"].round(1)).all()
    assert [change.cost == 0 for change in changes] == list(model.predict(X[::40]) == "Gentoo")
    assert changes.to_frame().index.equals(X.index[::40])
    assert list(pickle.loads(pickle.dumps(changes))) == list(changes)


def test_a_boosted_model_with_missing_values_confirms_its_changes():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X = X.iloc[:, :8].mask(np.random.default_rng(0).random((len(X), 8)) < 0.2)
    model = XGBClassifier(n_estimators=20, n_jobs=1).fit(X, y)
    changes = find_changes(model, X[:12], data=X)
    rows = pd.DataFrame([change.row for change in changes])
    assert (model.predict(rows) != model.predict(X[:12])).all()
    assert not (rows.isna() & X[:12].notna()).any(axis=None)
    assert all(change.proven and change.confirmed for change in changes)


def test_a_limit_gives_the_best_so_far_and_proves_nothing():
    X, y = load_digits(return_X_y=True)
    model = RandomForestClassifier(50, random_state=0).fit(X, y)
    change = find_changes(model, X[:1], to=7, data=X, time_limit=0.5)[0]
    assert (change.proven, change.stopped) == (False, "time")
    assert model.predict([list(change.row.values())]) == 7
    assert "best so far" in repr(change) and "cheaper change may exist" in str(change)
    nothing = find_changes(model, X[:1], to=7, time_limit=1e-9)[0]
    assert nothing.row is None and not nothing.proven and "One may exist" in str(nothing)


def test_an_unseen_category_keeps_its_name_and_is_never_chosen():
    town = Feature("town", "categorical", ("Ayr", "Ely"), other=True)
    unseen_or_rich = (0, frozenset([2]), False, (1, 0.5, False, [1, 0], [0, 1]), [1, 0])
    forest = strategies.build_forest([town, Feature("x")], [unseen_or_rich])
    known, unseen = find_changes(forest, pd.DataFrame({"town": ["Ayr", "Rye"], "x": [1, 0]}))
    assert known.row is None and known.proven
    assert unseen.row == {"town": "Rye", "x": 1}


@pytest.mark.parametrize("seed", range(20))
def test_alternatives_share_no_feature_and_each_is_cheapest_without_the_earlier_ones(seed):
    forest, case = random_forest(seed, n_trees=8), ROWS[seed]
    costs = dict.fromkeys(range(5), 1)
    terms, locked = Terms.parse(forest, measure(forest, ROWS), costs=costs), []
    found = cheapest.ChangeFinder(forest, terms).alternatives(case, 3, Budget())
    assert len(found) == 3 or found[-1].row is None
    for each in found:
        asked = {"to": None, "only_up": [], "only_down": [], "within": {}, "costs": costs}
        _, least = allowed_rows(forest, case, GRID, asked | {"locked": locked})
        assert (each.row is None) == (not len(least))
        if each.row is not None:
            used = np.flatnonzero(terms.prices(case, each.row)).tolist()
            assert terms.prices(case, each.row).sum() == pytest.approx(least.min())
            assert not set(used) & set(locked)
            locked += used


def test_the_fitted_model_overrules_a_wrong_reading():
    model = RandomForestClassifier(1, bootstrap=False).fit([[0], [10]], [0, 1])
    forest = load_forest(model)
    nodes = replace(forest.members[0].nodes, threshold=np.array([2.0, 0, 0]))
    wrong = replace(forest, members=(replace(forest.members[0], nodes=nodes),))
    wrong.link.forest = wrong
    with pytest.raises(BornAgainError, match="cannot be read exactly"):
        find_changes(wrong, [[0]])


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"to": "z"}, "no class 'z'"),
        ({"to": []}, "no class"),
        ({"locked": ["height"]}, "no feature 'height'"),
        ({"only_up": "island"}, "have no order"),
        ({"costs": {"rooms": -1}}, "from 0 to"),
        ({"costs": {"rooms": math.nan}}, "from 0 to"),
        ({"costs": {"rooms": math.inf}}, "Lock a feature"),
        ({"costs": {"rooms": 1, 1: 2}}, "twice"),
        ({"costs": [1, 2]}, "must map"),
        ({"n_jobs": 0}, "number of jobs"),
        ({"time_limit": 0}, "time limit"),
    ],
)
def test_bad_terms_are_refused(asked, message):
    with pytest.raises(BornAgainError, match=message):
        find_changes(random_forest(1), DATA[:2], **asked)


def test_results_print_briefly_and_keep_text_as_text():
    forest = strategies.build_forest([Feature("<b>x</b>")], [(0, 2.5, False, [1, 0], [0, 1])])
    changes = find_changes(forest, np.arange(-200, 2)[:, None], costs={0: 1})
    assert repr(changes) == "<Changes for 202 rows: 202 proven cheapest>"
    assert repr(changes[-1]) == "<Change: 1 with <b>x</b>: 1 → 3 (cost 2, cheapest)>"
    assert len(str(changes).splitlines()) == 12
    for page in (changes._repr_html_(), changes[0]._repr_html_()):
        assert "&lt;b&gt;x" in page and "<b>" not in page
    assert find_changes(forest, np.empty((0, 1))).to_frame().empty
