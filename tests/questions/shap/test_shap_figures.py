import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from bornagain import BornAgainError, shap_values
from bornagain.questions.shap.effects import effect_sentence, effects_along

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(400, 9))).add_prefix("x")
X["gain"] = np.where(RNG.random(400) < 0.7, 0, RNG.integers(1, 100, 400))
X["<a>town"] = pd.Categorical(RNG.choice(["Ayr", "Ely", None], 400))
AMOUNT = X.iloc[:, :9].sum(axis=1) + 5 * (X["gain"] > 0) + 4 * (X["<a>town"] == "Ely")


@pytest.fixture(scope="module")
def model():
    return HistGradientBoostingRegressor(max_iter=30, categorical_features=[10]).fit(X, AMOUNT)


@pytest.fixture(scope="module")
def shap(model):
    return shap_values(model, X)


def test_the_waterfall_leads_from_the_base_to_the_prediction_and_names_its_unit(model, shap):
    figure = shap.figure(row=5)
    bars, lines = figure.data[1], figure.layout.yaxis.ticktext
    ends = np.add(bars.base, bars.x)
    assert [*bars.base, ends[-1]] == pytest.approx([shap.base, *ends[:-1], model.predict(X)[5]])
    assert figure.layout.xaxis.title.text == "Prediction" and lines[-2].endswith("other features")
    shown = {text.split(" = ")[0] for text in bars.hovertext}
    assert {name.replace("<a>", "&#60;a&#62;") for name in shap.main_factors().iloc[5]} <= shown


def test_effects_are_the_mean_values_by_category_and_by_stretch(shap):
    means = shap.table["<a>town"].groupby(X["<a>town"], dropna=False, observed=True).mean()
    effects = effects_along(shap, 10)
    assert [each.label for each in effects] == ["Ayr", "Ely", "missing"]
    assert [each.mean for each in effects] == pytest.approx(means.tolist())
    assert "where <a>town is Ely, and by \N{MINUS SIGN}" in effect_sentence(shap, 10)
    zero, *others = effects_along(shap, 9)
    assert (zero.label, zero.n_rows) == ("0", (X["gain"] == 0).sum())
    assert sum(each.n_rows for each in others) == (X["gain"] > 0).sum()


def test_figures_name_their_unit_and_keep_names_as_text(shap):
    for figure in (shap.figure(), shap.figure("<a>town"), shap.figure("gain")):
        assert "the prediction" in str(figure.layout) and "<a>" not in str(figure.to_dict())
    assert list(shap.figure().data[0].x) == shap.importance[:10].tolist()


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"row": 400}, "0 to 399"), ({"feature": "y"}, "'y'"), ({"feature": 0, "row": 0}, "either")],
)
def test_a_figure_of_what_is_not_there_is_refused(shap, options, cause):
    with pytest.raises(BornAgainError, match=cause):
        shap.figure(**options)
