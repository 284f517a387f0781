"""None and NaN are told apart wherever the model tells them apart."""

import numpy as np
import pandas as pd
import polars
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.model.rows import decode, with_empty_cells
from tests.readers.sources import loaded
from tests.readers.test_pipelines import tree_model

pytestmark = pytest.mark.filterwarnings("ignore")
IMPUTERS = {
    "none": "passthrough",
    "frequent": SimpleImputer(strategy="most_frequent"),
    "indicator": SimpleImputer(strategy="constant", fill_value="Ely", add_indicator=True),
    "of None": SimpleImputer(missing_values=None, strategy="constant", fill_value="?"),
}
ENCODERS = {
    "one-hot": OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    "strict": OneHotEncoder(sparse_output=False),
    "ordinal": OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    "target": TargetEncoder(target_type="continuous", cv=2),
}
BLANKS = {"no": [], "NaN": [np.nan], "None": [None], "both": [None, np.nan]}


def towns(*values):
    return pd.DataFrame({"town": pd.Series(values, dtype=object)})


def fitted(imputer, encoder, blanks):
    """Each value has a class of its own."""
    values = ["Ayr", "Ayr", "Ely", "Rye", *blanks]
    model = make_pipeline(imputer, encoder, DecisionTreeClassifier(random_state=0))
    return model.fit(towns(*values * 6), np.tile([0, *range(len(values) - 1)], 6))


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize(
    ("imputer", "blanks"),
    [(i, b) for i in IMPUTERS for b in BLANKS if i != "of None" or b in ("no", "None")],
)
def test_each_empty_cell_is_decided_or_refused_as_by_the_model(imputer, encoder, blanks, tmp_path):
    model = fitted(IMPUTERS[imputer], ENCODERS[encoder], BLANKS[blanks])
    forest, data = loaded(model, "pkl"), towns("Ayr", *BLANKS[blanks])
    bornagain.convert(model, "heuristic", data=data).tree.save(tmp_path / "tree.json")
    tree = bornagain.load_tree(tmp_path / "tree.json")
    np.testing.assert_array_equal(tree.predict(data), model.predict(data))
    null = polars.DataFrame({"town": ["Ayr", None]})
    for rows in (towns("Ayr", None), towns("Ayr", np.nan), towns("Ayr", None).to_numpy(), null):
        try:
            expected = model.predict(rows)
        except ValueError:
            with pytest.raises(BornAgainError):
                forest.predict(rows)
            continue
        np.testing.assert_array_equal(forest.predict(rows), expected)
        again = decode(forest.domain, forest.encode(rows))
        np.testing.assert_array_equal(model.predict(again), expected)


@pytest.mark.parametrize("strategy", ["mean", "median", "most_frequent", "constant"])
def test_none_among_numbers(strategy):
    X = pd.DataFrame({"pay": [0.0, 0.0, 1.0, 9.0, 9.5, 9.9, 9.7, np.nan]})
    model = make_pipeline(SimpleImputer(strategy=strategy), DecisionTreeClassifier())
    forest = bornagain.load_forest(model.fit(X, X.pay > 8))
    row = pd.DataFrame({"pay": [None]})
    if strategy in ("mean", "median"):
        assert forest.predict(row) == model.predict(row) == model.predict(X[-1:])
    else:
        assert model.predict(row) != model.predict(X[-1:])
        with pytest.raises(BornAgainError, match=r"'pay' is None in row 1.* only NaN"):
            forest.predict(row)


def test_voters_that_disagree_on_none():
    def voter(*steps):
        columns = make_column_transformer((make_pipeline(*steps), ["town"]))
        return make_pipeline(columns, DecisionTreeClassifier(random_state=0))

    X = towns(*["Ayr", "Ayr", "Ely", np.nan] * 5)
    plain = voter(ENCODERS["one-hot"])
    filled = voter(IMPUTERS["frequent"], ENCODERS["one-hot"])
    model = VotingClassifier([("plain", plain), ("filled", filled)], voting="soft")
    forest = bornagain.load_forest(model.fit(X, X.town == "Ayr"))
    rows = towns("Ayr", "Ely", None, np.nan)
    np.testing.assert_array_equal(forest.predict(rows), model.predict(rows))


def test_a_files_empty_cell_is_what_the_model_was_fitted_on(tmp_path):
    model = fitted("passthrough", ENCODERS["one-hot"], [None])
    forest, X = bornagain.load_forest(model), towns("Ayr", None).assign(id=[1, 2])
    X.to_csv(tmp_path / "rows.csv", index=False)
    rows = with_empty_cells(forest.domain, pd.read_csv(tmp_path / "rows.csv"))
    np.testing.assert_array_equal(forest.predict(rows), model.predict(X[["town"]]))


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_a_models_own_categories_take_either(kind):
    if kind == "xgboost":
        pytest.importorskip("xgboost", "3.1", reason="It saves names from version 3.1 on")
    X = towns(*["Ayr", "Ely", None] * 30)
    model = tree_model(kind).set_params(**{"enable_categorical": True} if kind == "xgboost" else {})
    model.fit(X.astype("category"), X.town.isna())
    for rows in (X, polars.from_pandas(X.astype("category"))):
        ours = bornagain.load_forest(model).predict(rows)
        np.testing.assert_array_equal(ours, model.predict(X.astype("category")))
