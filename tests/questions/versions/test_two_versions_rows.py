"""Two fitted versions get the rows as each would take them, and decide by the same rule."""

import joblib
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from xgboost import XGBClassifier

import bornagain
from bornagain.questions.versions.html import versions_section
from tests.strategies import build_forest, numbers


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"age": random.integers(18, 80, 400), "pay": random.uniform(1, 90, 400).round(3)}
    )
    X["town"] = random.choice(["Ayr", "Ely", "Rye"], 400)
    score = X.age + X.pay + 30 * (X.town == "Ely") + random.normal(0, 20, 400)
    return X, np.where(score > 110, "yes", "no")


def forest(seed=0):
    return RandomForestClassifier(5, max_depth=4, random_state=seed)


def encoded(encoder, seed=0):
    return make_pipeline(
        make_column_transformer((encoder, ["town"]), remainder="passthrough"), forest(seed)
    )


def assert_counts(old, new, data, before, after):
    """In both orders, against the libraries' own answers."""
    for pair, answers in (((old, new), (before, after)), ((new, old), (after, before))):
        verdict = bornagain.verify(*pair, data=data)
        moves = pd.Series(zip(*answers, strict=True))[before != after].value_counts().to_dict()
        assert moves and verdict.shifts.n_rows == len(before)
        assert {(a, b): n for a, b, n in verdict.shifts.table.itertuples(index=False)} == moves
        at = verdict.position
        assert (verdict.old_class, verdict.new_class) == (answers[0][at], answers[1][at])
    return verdict


def test_a_sparse_gap_is_missing_to_one_library_and_zero_to_the_other():
    random = np.random.default_rng(0)
    dense = random.integers(-2, 3, (400, 3)) * (random.random((400, 3)) < 0.6)
    X, y = sparse.csr_matrix(dense.astype(float)), (dense[:, 0] == 0).astype(int)
    old = XGBClassifier(n_estimators=5, max_depth=2, n_jobs=1).fit(X, y)
    new = LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1).fit(X, y & (dense[:, 1] < 2))
    verdict = assert_counts(old, new, X, old.predict(X), new.predict(X))
    assert len(verdict.read_apart) == 3 and "in different ways" in repr(verdict)


def test_columns_in_another_order(table):
    X, y = table[0][["age", "pay"]], table[1]
    turned = X[["pay", "age"]]
    old, new = forest().fit(X, y), forest(1).fit(turned, y)
    assert assert_counts(old, new, X, old.predict(X), new.predict(turned)).confirmed
    # Without names on the rows, or on a model, the libraries go by position.
    rows = X.to_numpy()
    with pytest.warns(UserWarning, match="valid feature names"):
        before, after = old.predict(rows), new.predict(rows)
    assert assert_counts(old, new, rows, before, after).read_apart == ("pay", "age")
    unnamed = forest(1).fit(turned.to_numpy(), y)
    assert_counts(old, unnamed, turned, old.predict(X), unnamed.predict(turned.to_numpy()))


def test_other_encodings_and_a_category_that_one_model_never_saw(table):
    X, y = table
    some = (X.town != "Ely").to_numpy()
    old = encoded(OneHotEncoder(handle_unknown="ignore")).fit(X[some], y[some])
    new = encoded(OrdinalEncoder(categories=[["Rye", "Ely", "Ayr"]]), 1).fit(X, y)
    verdict = assert_counts(old, new, X, old.predict(X), new.predict(X))
    assert verdict.confirmed and not verdict.read_apart


def test_dummies_against_an_encoder(table):
    X, y = table
    wide = pd.get_dummies(X, drop_first=True)
    model, new = forest().fit(wide, y), encoded(OneHotEncoder(), 1).fit(X, y)
    old = bornagain.load_forest(model, dummies=["town"])
    assert_counts(old, new, X, model.predict(wide), new.predict(X))


def test_an_unseen_category_is_not_taken_for_the_one_that_dummies_leave_out(table):
    X, y = table[0][["town"]], table[0].town == "Ayr"
    exact = RandomForestClassifier(1, bootstrap=False, max_features=None)
    old = clone(exact).fit(pd.get_dummies(X, drop_first=True), y)
    new = make_pipeline(OneHotEncoder(handle_unknown="ignore"), exact).fit(X, y)
    verdict = bornagain.verify(bornagain.load_forest(old, dummies=["town"]), new, data=X)
    assert verdict.shifts.n_changed == 0 and verdict.equivalent is False
    assert verdict.row.town[0] not in set(X.town) and not new.predict(verdict.row)[0]


def test_float32_rows_behind_one_scaler(table):
    X, y = table[0][["age", "pay"]].astype("float32"), table[1]
    old, new = forest().fit(X, y), make_pipeline(StandardScaler(), forest(1)).fit(X, y)
    assert_counts(old, new, X, old.predict(X), new.predict(X))


def test_numbers_and_their_digits_are_not_one_category():
    codes = np.tile([1, 2, 3], 100)
    old, new = (
        LGBMClassifier(n_estimators=10, verbose=-1, n_jobs=1).fit(
            pd.DataFrame({"plan": pd.Categorical(values)}), codes == 2
        )
        for values in (codes, codes.astype(str))
    )
    verdict = bornagain.verify(old, new)
    assert not verdict and verdict.read_apart == ("plan",)
    assert "if each gets it in its own form" in repr(verdict)


def test_the_cutoff_and_its_class_apply_to_both_unless_a_forest_is_given(table, tmp_path):
    X, y = table[0][["age", "pay"]], table[1]
    model, other = forest().fit(X, y), forest(1).fit(X, y)
    joblib.dump(other, path := tmp_path / "other.joblib")
    old = bornagain.load_forest(model, threshold=0.3, positive="no")
    assert bornagain.verify(old, model) and bornagain.verify(model, old)
    before, after = (np.where(m.predict_proba(X)[:, 0] >= 0.3, "no", "yes") for m in (model, other))
    text = repr(assert_counts(old, path, X, before, after))
    assert "Old model: other.joblib, deciding by cut-off 0.3 for class no." in text
    assert "different rules" not in text

    verdict = assert_counts(old, bornagain.load_forest(model), X, before, model.predict(X))
    assert "its own prediction" in repr(verdict) and "different rules" in repr(verdict)


def test_a_regressor_gets_the_same_bands_and_no_text_speaks_of_classes(table):
    X = table[0][["age", "pay"]]
    old, new = (
        RandomForestRegressor(3, max_depth=3, random_state=s).fit(X, X.age + X.pay) for s in (0, 1)
    )
    banded = bornagain.load_forest(old, bands=[80, 120])
    verdict = bornagain.verify(banded, new, data=X)
    before, after = (np.digitize(model.predict(X), [80, 120]) for model in (old, new))
    assert verdict.shifts.n_changed == (before != after).sum() > 0
    results = (
        verdict,
        bornagain.audit(banded, "age", "pay", "pay", data=X),
        bornagain.find_reasons(banded, X[:2]),
        bornagain.find_changes(banded, X[:9], to="below 80"),
        bornagain.find_rules(banded, X, max_rules=2, time_limit=1),
    )
    for text in map(str, results):
        assert "class" not in text and "vote" not in text


def test_a_made_up_difference_lies_within_the_data_if_one_does():
    no, yes = [1.0, 0.0], [0.0, 1.0]
    far = (0, -100.0, False, yes, no)
    near = (0, -100.0, False, yes, (1, 5.0, False, no, (0, 5.0, False, yes, no)))
    never, data = build_forest(numbers(2), [no]), [[1, 1], [9, 9]]
    verdict = bornagain.verify(never, build_forest(numbers(2), [near]), data=data)
    assert not verdict.is_real and not verdict.outside
    assert 1 <= verdict.row.f0[0] <= 5 < verdict.row.f1[0] <= 9
    verdict = bornagain.verify(never, build_forest(numbers(2), [far]), data=data)
    assert verdict.outside and "within the data's ranges" in repr(verdict)


def test_a_report_holds_the_differing_row_only_if_asked(table):
    X, y = table[0][["age", "pay"]], table[1]
    verdict = bornagain.verify(forest().fit(X, y), forest(1).fit(X, y), data=X)
    value = f"pay = {X.pay[verdict.position]}"
    assert value in versions_section(verdict, rows=True)
    assert value not in versions_section(verdict, rows=False)
