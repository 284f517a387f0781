"""A model that was trained with missing values gives results that take them by default."""

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

import bornagain
from tests.readers.sources import loaded

random = np.random.default_rng(0)
FULL = pd.DataFrame(random.integers(0, 6, (500, 2)).astype(float), columns=["income", "debt"])
X = FULL.assign(debt=FULL["debt"].mask(random.random(500) < 0.25))
y = ((X["income"] > 2) & ~(X["debt"] > 1)).astype(int)

MODELS = {
    "lightgbm": lambda: LGBMClassifier(n_estimators=4, verbose=-1),
    "xgboost": lambda: XGBClassifier(n_estimators=4, max_depth=2),
    "catboost": lambda: CatBoostClassifier(4, depth=2, verbose=0, allow_writing_files=False),
    "forest": lambda: RandomForestClassifier(4, max_depth=3, random_state=0),
    "histograms": lambda: HistGradientBoostingClassifier(max_iter=8, max_depth=2),
    "scaled": lambda: make_pipeline(StandardScaler(), MODELS["lightgbm"]()),
    "imputed": lambda: make_pipeline(SimpleImputer(), MODELS["forest"]()),
}


@pytest.mark.parametrize("container", [None, "joblib"])
@pytest.mark.parametrize("kind", MODELS)
def test_trees_and_rules_take_the_gaps_that_the_data_lacks(kind, container):
    model = MODELS[kind]().fit(X, y)
    forest, theirs, gaps = loaded(model, container), model.predict(X), X["debt"].isna()
    for data in (None, FULL):
        assert (bornagain.convert(forest, data=data).tree.predict(X) == theirs).all()
    assert len(bornagain.convert(forest, "approximate", data=FULL).tree.predict(X)) == len(X)
    answers = bornagain.find_rules(forest, FULL, time_limit=1).predict(X)
    covered = pd.notna(answers)
    assert covered[gaps].any() and (answers[covered] == theirs[covered]).all()


@pytest.mark.parametrize("kind", [kind for kind in MODELS if kind != "imputed"])
def test_a_model_that_saw_no_gap_gets_none(kind):
    assert not bornagain.load_forest(MODELS[kind]().fit(FULL, y)).domain.missing.any()
