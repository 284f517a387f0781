from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from xgboost import XGBClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.model.features import Domain, Feature
from bornagain.model.matching import Matching, match_columns

X, y = load_iris(return_X_y=True, as_frame=True)

MODELS = {
    "forest": lambda: RandomForestClassifier(10, max_depth=3, random_state=0),
    "stumps": lambda: RandomForestClassifier(3, max_depth=1, random_state=0),
    "extra": lambda: ExtraTreesClassifier(10, max_depth=4, random_state=0),
    "xgboost": lambda: XGBClassifier(n_estimators=5, max_depth=3),
    "lightgbm": lambda: LGBMClassifier(n_estimators=5, verbose=-1),
}


def unnamed(kind, rows=X, labels=y):
    return bornagain.load_forest(MODELS[kind]().fit(rows.to_numpy(), labels))


def test_a_matching_says_which_way_and_which_columns():
    named = Domain((Feature("body_mass"), Feature("bill")))
    assert match_columns(named, ["id", "bill", "body mass"]) == Matching(
        "name", ("body_mass", "bill"), ("body mass", "bill"), (2, 1)
    )
    assert match_columns(named, [0, 1]).by == "position"
    assert match_columns(Domain.unnamed(2), ["b", "prediction", "a"]) == Matching(
        "position", ("feature 0", "feature 1"), ("b", "a"), (0, 2)
    )


def test_a_forest_remembers_that_its_names_came_by_position():
    forest = unnamed("forest").with_data(X)[0].with_data(X[X.columns[::-1]])[0]
    assert (forest.matching.by, forest.matching.columns) == ("position", tuple(X))


@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])
@pytest.mark.parametrize("dropped", list(X))
@pytest.mark.parametrize("name", ["target", "species"])
def test_the_target_does_not_stand_in_for_a_missing_feature(kind, dropped, name):
    with pytest.raises(BornAgainError, match=f"{name!r} holds the model's classes"):
        unnamed(kind).with_data(X.drop(columns=dropped).assign(**{name: y}))


@pytest.mark.parametrize("kind", ["forest", "extra", "xgboost", "lightgbm"])
@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_columns_in_another_order_are_refused(kind, load):
    rows, labels = load(return_X_y=True, as_frame=True)
    forest, backwards = unnamed(kind, rows, labels), rows[rows.columns[::-1]]
    for reordered in (backwards, rows.sample(frac=1, axis=1, random_state=0)):
        with pytest.raises(BornAgainError, match="in another order"):
            forest.with_data(reordered)
    forest.check_column_order(backwards.to_numpy())  # an array is taken to be in the right order
    assert forest.with_data(rows.to_numpy())[0].matching.by == "position"


@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])
@pytest.mark.parametrize("rows", [X, (X - X.mean()) / X.std()], ids=["raw", "standardised"])
def test_with_labels_no_order_of_the_iris_columns_that_ruins_the_accuracy_passes(kind, rows):
    forest = unnamed(kind, rows)
    orders = [list(o) for o in permutations(X) if (forest.predict(rows[list(o)]) == y).mean() < 0.6]
    assert len(orders) > 5
    for order in orders:
        with pytest.raises(BornAgainError, match="in another order"):
            forest.check_column_order(rows[order], y.to_numpy())


@pytest.mark.parametrize("seed", range(5))
def test_a_model_that_is_just_poor_is_not_refused(seed):
    rows, labels = load_wine(return_X_y=True, as_frame=True)
    shuffled = np.random.default_rng(seed).permutation(labels)
    forest = unnamed("forest", rows, labels)
    assert (forest.predict(rows) == shuffled).mean() < 0.5
    forest.check_column_order(rows, shuffled)


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_any_part_of_the_right_rows_is_taken(kind, load):
    rows, labels = load(return_X_y=True, as_frame=True)
    forest = unnamed(kind, rows, labels)
    parts = [rows, *(rows[labels == label] for label in set(labels))]
    parts += [rows.sample(20, random_state=seed) for seed in range(5)]
    parts += [rows.nsmallest(30, name) for name in rows.columns[:4]]
    parts += [rows.nlargest(30, name) for name in rows.columns[:4]]
    for part in parts:
        forest.check_column_order(part, labels[part.index].to_numpy())
        assert forest.with_data(part)[0].feature_names == tuple(rows)


@pytest.mark.parametrize("kind", MODELS)
def test_a_feature_of_zeros_and_ones_is_not_the_target(kind):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"age": rng.integers(18, 80, 200), "smokes": rng.integers(0, 2, 200)})
    forest = unnamed(kind, rows, rows.smokes ^ (rows.age > 70))
    assert forest.with_data(rows)[0].feature_names == ("age", "smokes")


def test_the_tree_takes_the_datas_spelling_of_lightgbms_names():
    model = MODELS["lightgbm"]().fit(X, y)
    tree = bornagain.convert(model, "heuristic", data=X, within={"petal_width_(cm)": (0, 9)}).tree
    assert tree.feature_names == tuple(X)
    stored = X.rename(columns=lambda name: name.replace(" ", "_"))
    np.testing.assert_array_equal(tree.predict(stored), model.predict(X))
    assert bornagain.verify(model, tree).equivalent
