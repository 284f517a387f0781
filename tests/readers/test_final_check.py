"""Every result is compared with the model's own `predict`, last, on the user's form of rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from bornagain import BornAgainError
from bornagain.readers.checks import checked_result, confirms
from bornagain.text.guarantee import meaning
from tests.readers.sources import loaded
from tests.uses.strategies import scikit_takes_polars

random = np.random.default_rng(0)
X = pd.DataFrame(
    {"age": random.integers(18, 70, 400), "city": random.choice(["Ayr", "Ely", "Rye"], 400)}
)
y = np.where((X["city"] == "Ayr") | (X["age"] > 55), "yes", "no")


def fitted(*steps):
    text = make_pipeline(*steps, OneHotEncoder(handle_unknown="ignore"))
    columns = make_column_transformer((text, ["city"]), remainder="passthrough")
    return make_pipeline(columns, RandomForestClassifier(3, max_depth=3, random_state=0)).fit(X, y)


def answer_otherwise(monkeypatch, where):
    """A model that gives the other class on some rows, which its fitted parts do not show."""
    predict = Pipeline.predict

    def changed(self, rows):
        answers = predict(self, rows)
        return np.where(where(rows), np.where(answers == "yes", "no", "yes"), answers)

    monkeypatch.setattr(Pipeline, "predict", changed)


@pytest.mark.parametrize("method", ["exact", "approximate"])
@pytest.mark.parametrize(
    "where",
    [
        lambda rows: rows["city"] == "Rye",
        lambda rows: ~rows["city"].isin(["Ayr", "Ely", "Rye"]) & rows["city"].notna(),
        lambda rows: np.array([value is None for value in rows["city"]]),
        lambda rows: np.array([value != value for value in rows["city"]]),
    ],
    ids=["a category", "an unseen category", "None", "NaN"],
)
def test_a_difference_on_rows_that_the_data_lacks_is_an_error(monkeypatch, where, method):
    forest = bornagain.load_forest(fitted(SimpleImputer(strategy="most_frequent")), missing="city")
    answer_otherwise(monkeypatch, where)
    forest.link.probed = None  # or the model would pass for one that was fitted again
    with pytest.raises(BornAgainError, match=r"cannot be read exactly. For a made-up row.*'city'"):
        bornagain.convert(forest, method, data=X[X["city"] != "Rye"])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_the_model_gets_the_rows_as_they_were_given(monkeypatch, library):
    model, seen, predict = fitted(), [], Pipeline.predict
    rows = X.astype({"age": np.int16, "city": "category"})
    if library == "polars":
        if not scikit_takes_polars():
            pytest.skip("scikit-learn takes no polars")
        rows = pytest.importorskip("polars").DataFrame(X.to_dict("list"))
    monkeypatch.setattr(Pipeline, "predict", lambda self, X: seen.append(X) or predict(self, X))
    bornagain.convert(model, data=rows)
    assert type(seen[-1]) is type(rows) and seen[-1].equals(rows)


def test_test_rows_are_compared_for_an_approximate_tree(monkeypatch):
    model = fitted()
    answer_otherwise(monkeypatch, lambda rows: rows["age"] == 1234)
    with pytest.raises(BornAgainError, match=r"row 1, .*'age': 1234"):
        bornagain.convert(model, "approximate", data=X, test_data=X.assign(age=1234))


def test_the_result_itself_is_compared():
    forest = bornagain.load_forest(fitted(), data=X)
    tree, rules = bornagain.convert(forest).tree, bornagain.find_rules(forest, X, time_limit=1)
    assert checked_result(tree, forest, X).claim == tree.claim
    with pytest.raises(BornAgainError, match="The tree failed the final check"):
        checked_result(replace(tree, classes=tree.classes[::-1]), forest)
    wrong = replace(rules[0], prediction="yes" if rules[0].prediction == "no" else "no")
    with pytest.raises(BornAgainError, match="The rules failed the final check"):
        checked_result(replace(rules, rules=(wrong,)), forest)


@pytest.mark.parametrize("fails", [lambda rows: True, lambda rows: (rows["age"] == 1234).any()])
def test_a_failing_predict_shows_in_the_label(monkeypatch, tmp_path, fails):
    model, predict = fitted(), Pipeline.predict

    def failing(self, rows):
        if fails(rows):
            raise RuntimeError("the licence\nhas expired")
        return predict(self, rows)

    monkeypatch.setattr(Pipeline, "predict", failing)
    rows = pd.concat([X, X[:1].assign(age=1234)])
    result = bornagain.convert(model, data=rows)
    result.tree.save(tmp_path / "tree.json")
    why = "as read, since the model's predict failed with RuntimeError: the licence has expired"
    opened = bornagain.load_tree(tmp_path / "tree.json")
    for text in (result.summary, result.tree.guarantee, opened.guarantee, meaning(opened)):
        assert why in text
    assert why in bornagain.prune(opened, X[:5]).guarantee
    assert not confirms(bornagain.load_forest(model), rows)


def test_verify_warns_of_a_failing_predict(monkeypatch):
    tree = bornagain.convert(model := fitted()).tree
    monkeypatch.setattr(Pipeline, "predict", lambda self, rows: 1 / 0)
    with pytest.warns(UserWarning, match="as read, since .* ZeroDivisionError"):
        assert bornagain.verify(model, tree)


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_files_column_of_predictions_may_be_made_at_the_cutoff(positive):
    model, other = fitted(), {"yes": "no", "no": "yes"}[positive]
    threshold = 0.05 if positive == "yes" else 0.95
    chance = model.predict_proba(X)[:, list(model.classes_).index(positive)]
    at_cutoff = np.where(chance >= threshold, positive, other)
    assert (at_cutoff != model.predict(X)).any()
    forest = bornagain.load_forest(loaded(model, "joblib"), threshold=threshold, positive=positive)
    for column in (at_cutoff, model.predict(X)):
        assert forest.check_rows(X.assign(prediction=column)) == len(X)
        tree = bornagain.convert(forest, data=X.assign(prediction=column)).tree
        assert (tree.predict(X) == at_cutoff).all()
    with pytest.raises(BornAgainError, match="'prediction' was taken for"):
        bornagain.convert(forest, data=X.assign(prediction=at_cutoff[::-1]))
    with pytest.raises(BornAgainError, match="give the model that same cut-off"):
        bornagain.convert(loaded(model, "joblib"), data=X.assign(prediction=at_cutoff))
