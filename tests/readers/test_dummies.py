import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.cli import main
from bornagain.model.origin import Origin
from bornagain.model.rows import decode
from bornagain.readers.dummies import likely_dummies
from tests.readers.sources import birds, containers, joblib_bytes, loaded, probes, seeds
from tests.readers.test_pipelines import tree_model

flags = st.booleans()
DUMMIES = ["island", "clutch"]


def fitted(seed=0, kind="forest", scaled=False, gaps=0.0, **options):
    X, y = birds(seed, gaps=gaps)
    X = X.drop(columns="name")
    wide = pd.get_dummies(X, columns=DUMMIES, **options)
    model = make_pipeline(StandardScaler(), tree_model(kind)) if scaled else tree_model(kind)
    return model.fit(wide, y), X, wide


@settings(max_examples=15)
@given(seeds, st.sampled_from(["forest", "xgboost", "lightgbm"]), flags, flags, flags, containers)
def test_equals_the_model_in_either_form(seed, kind, scaled, drop_first, dummy_na, container):
    model, X, wide = fitted(seed, kind, scaled, 0.1, drop_first=drop_first, dummy_na=dummy_na)
    forest = bornagain.load_forest(loaded(model, container), dummies=DUMMIES)
    assert forest.feature_names == ("bill", "mass", "island", "clutch")
    assert forest.origin is (Origin.FILE if container else Origin.MODEL)
    rows = decode(forest.domain, probes(forest, X)).astype({"clutch": float})
    spread = pd.get_dummies(rows, columns=DUMMIES, dummy_na=True).reindex(columns=wide.columns)
    tree = bornagain.convert(forest, data=rows, method="heuristic").tree
    for form in (rows, spread, spread.to_numpy(float)):
        for ours in (forest, tree):
            np.testing.assert_array_equal(ours.predict(form), model.predict(spread))
    assert forest.check_rows(wide) == forest.check_rows(X) == (0 if container else len(X))


def test_a_saved_tree_keeps_them_and_is_verified_with_them(tmp_path):
    model, X, wide = fitted(drop_first=True)
    declared = {"island": sorted(set(X.island)), "clutch": None}
    tree = bornagain.convert(bornagain.load_forest(model, dummies=declared), data=wide).tree
    assert set(tree.domain.features[2].categories) == set(X.island)
    tree.save(tmp_path / "tree.json")
    for back in (bornagain.load_tree(tmp_path / "tree.json"), pickle.loads(pickle.dumps(tree))):
        np.testing.assert_array_equal(back.predict(wide), model.predict(wide))
        assert bornagain.verify(model, back).equivalent


def test_with_a_cut_off_and_rules():
    model, X, wide = fitted()
    forest = bornagain.load_forest(model, dummies=DUMMIES, threshold=0.3)
    expected = model.predict_proba(wide)[:, 1] >= 0.3
    np.testing.assert_array_equal(forest.predict(X), expected)
    said = bornagain.find_rules(forest, wide, max_rules=3).predict(wide)
    assert pd.notna(said).any()
    assert (said == expected)[pd.notna(said)].all()


def test_two_categories_at_once_are_refused():
    model, _, wide = fitted()
    with pytest.raises(BornAgainError, match=r"island_Dream=True.* at most one 1"):
        bornagain.load_forest(model, dummies="island").predict(wide.assign(island_Dream=True))


@pytest.mark.parametrize(
    ("dummies", "message"),
    [
        (["isle"], "no columns 'isle_...'"),
        ({"island": ["Dream", "X", "Y"]}, "no columns 'island_X', 'island_Y'"),
        ({"a": ["island_Dream"], "island": None}, "declared twice"),
        ({"bill": ["island_Dream"]}, "'bill' already"),
        (3, "list of features' names"),
    ],
)
def test_bad_declarations(dummies, message):
    with pytest.raises(BornAgainError, match=message):
        bornagain.load_forest(fitted()[0], dummies=dummies)


def test_spaces_that_lightgbm_lost():
    X = pd.DataFrame({"town": ["New York", "Oslo", "Rome"] * 20})
    model = tree_model("lightgbm").fit(pd.get_dummies(X), X.town == "New York")
    for dummies in ("town", {"town": X.town.unique()}):
        forest = bornagain.load_forest(model, dummies=dummies)
        for rows in (X, pd.get_dummies(X)):
            np.testing.assert_array_equal(forest.predict(rows), X.town == "New York")
            tree = bornagain.convert(forest, data=rows).tree
            assert tree.domain.features[0].categories == ("New York", "Oslo", "Rome")
            assert bornagain.verify(model, tree).equivalent


def test_likely_dummies():
    assert likely_dummies(bornagain.load_forest(fitted()[0])) == DUMMIES


@pytest.mark.parametrize("form", [1, 2])
def test_on_the_command_line(form, tmp_path, monkeypatch):
    parts = fitted()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.joblib").write_bytes(joblib_bytes(parts[0]))
    parts[form].assign(prediction=parts[0].predict(parts[2])).to_csv("rows.csv", index=False)
    flags = ["--dummies", "island", "--dummies", "clutch", "--data", "rows.csv"]
    assert main(["convert", "model.joblib", *flags, "-o", "tree.json"]) == 0
    assert bornagain.load_tree("tree.json").feature_names == ("bill", "mass", *DUMMIES)
    assert main(["verify", "model.joblib", "tree.json"]) == 0
    assert main(["predict", "tree.json", "rows.csv"]) == 0


def test_a_change_and_a_counterexample_have_one_category():
    model, X, wide = fitted()
    forest = bornagain.load_forest(model, dummies=DUMMIES)
    changed = pd.DataFrame(each.row for each in bornagain.find_changes(forest, wide[:3], data=X))
    assert (model.predict(spread_like(wide, changed)) != model.predict(wide[:3])).all()
    stump = bornagain.convert(forest, method="approximate", data=X, max_leaves=2).tree
    found = bornagain.verify(model, stump).counterexample
    row = spread_like(wide, pd.DataFrame([list(found)], columns=stump.feature_names))
    assert model.predict(row) != stump.predict(row)


def spread_like(wide, rows):
    return pd.get_dummies(rows.astype({"clutch": float}), columns=DUMMIES).reindex(
        columns=wide.columns, fill_value=False
    )


def loans(other, values, **options):
    """A model of the dummies of `loan`, beside a column whose name begins in the same way."""
    raw = pd.DataFrame({other: np.resize(values, 60), "age": 30, "loan": ["car", "home", "x"] * 20})
    wide = pd.get_dummies(raw, **options)
    y = (raw[other] == values[0]) ^ (raw.loan == "car")
    return DecisionTreeClassifier(random_state=0).fit(wide, y), raw, wide


@pytest.mark.parametrize("values", [[1000, 2000], [0.05, 0.07], [-1, 0], [1, 2]])
def test_a_number_with_the_same_beginning_stays_a_number(values):
    model, raw, wide = loans("loan_amount", values)
    assert likely_dummies(bornagain.load_forest(model)) == ["loan"]
    tree = bornagain.convert(bornagain.load_forest(model, dummies=["loan"]), data=raw).tree
    assert tree.feature_names == ("loan_amount", "age", "loan")
    np.testing.assert_array_equal(tree.predict(raw), model.predict(wide))


def test_a_flag_with_the_same_beginning_is_not_taken_for_a_category():
    model, raw, wide = loans("loan_insured", [0, 1])
    with pytest.raises(BornAgainError, match="side by side"):
        bornagain.load_forest(model, dummies=["loan"])
    forest = bornagain.load_forest(model, dummies={"loan": ["car", "home", "x"]})
    np.testing.assert_array_equal(forest.predict(raw), model.predict(wide))
    model.fit(wide.drop(columns="age"), model.predict(wide))
    with pytest.raises(BornAgainError, match="'loan_insured' was taken for a dummy"):
        bornagain.load_forest(model, dummies=["loan"]).predict(raw)


def test_the_dummies_of_a_longer_name():
    model, raw, wide = loans("loan_type", ["fixed", "free"])
    with pytest.raises(BornAgainError, match="Declare both"):
        bornagain.load_forest(model, dummies=["loan"]).predict(raw)
    forest = bornagain.load_forest(model, dummies=["loan", "loan_type"])
    np.testing.assert_array_equal(forest.predict(raw), model.predict(wide))


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 3],
        ["1", "2", "3"],
        ["+", "1", "2"],
        ["01", "02", "1"],
        [0.5, 1.0, 2.0],
        [False, True],
    ],
)
def test_categories_take_the_types_of_the_data(values, drop_first, tmp_path):
    raw = pd.DataFrame({"plan": values * 4})
    wide = pd.get_dummies(raw, columns=["plan"], drop_first=drop_first)
    model = DecisionTreeClassifier(random_state=0).fit(wide, list(range(len(values))) * 4)
    forest = bornagain.load_forest(model, dummies="plan")
    bornagain.convert(forest, data=raw).tree.save(tmp_path / "tree.json")
    tree = bornagain.load_tree(tmp_path / "tree.json")
    assert set(map(repr, values)) <= set(map(repr, tree.domain.features[0].values))
    for rows in (raw, wide):
        np.testing.assert_array_equal(tree.predict(rows), model.predict(wide))
    assert bornagain.verify(model, tree).equivalent


def test_the_category_that_drop_first_left_out_is_known_to_exist():
    def left_out(model, data):
        return bornagain.load_forest(model, dummies="loan", data=data).domain.features[-1].left_out

    model, raw, wide = loans("amount", [1, 2], drop_first=True)
    assert left_out(model, raw) == "car"
    for unnamed in (None, wide, raw[raw.loan == "home"]):
        assert left_out(model, unnamed) == "any other"
    model, raw, wide = loans("amount", [1, 2])
    assert left_out(model, raw) is left_out(model, wide) is None


def test_a_raw_table_is_answered_with_the_option():
    model, raw, _ = loans("amount", [1, 2])
    with pytest.raises(BornAgainError, match=r"dummies=\['loan'\]"):
        bornagain.convert(model, data=raw)
