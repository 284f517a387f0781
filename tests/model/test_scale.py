"""Rows on another scale than the model's are not taken without a word."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from bornagain import BornAgainError, find_changes, load_forest
from bornagain.model.column_order import scale_warning

_random = np.random.default_rng(0)
RAW = pd.DataFrame(
    {
        "age": _random.integers(18, 70, 300),
        "pay": _random.lognormal(8, 0.6, 300).round(),
        "savings": _random.uniform(0, 9e4, 300).round(2) * (_random.random(300) < 0.6),
        "member": _random.integers(0, 2, 300),
    }
)
y = RAW.age / 15 + np.log(RAW.pay) + RAW.savings / 3e4 + RAW.member > 12.3


def fitted(X):
    return RandomForestClassifier(5, max_depth=3, random_state=0).fit(X, y)


@pytest.mark.parametrize("scaler", [StandardScaler, MinMaxScaler, RobustScaler])
def test_a_scaler_that_was_saved_apart(scaler):
    scaler = scaler().set_output(transform="pandas").fit(RAW)
    scaled = scaler.transform(RAW)
    for trained, given in ((scaled, RAW), (scaled.to_numpy(), RAW.to_numpy()), (RAW, scaled)):
        with pytest.raises(BornAgainError, match=r"another scale.*make_pipeline\(scaler, model\)"):
            load_forest(fitted(trained), data=given)
    model = make_pipeline(scaler, fitted(scaled))
    assert (load_forest(model, data=RAW).predict(RAW) == model.predict(RAW)).all()
    with pytest.warns(UserWarning, match="another scale"):
        find_changes(model[-1], RAW[:1])


@pytest.mark.parametrize("pay", [(RAW.pay - 3500) / 2000, RAW.pay / 1000, np.log(RAW.pay)])
def test_one_column_in_other_units(pay):
    with pytest.warns(UserWarning, match="another scale.* 'pay'"):
        load_forest(fitted(RAW.assign(pay=pay)), data=RAW)


def test_any_part_of_the_training_data_is_taken():
    forest = load_forest(fitted(RAW))
    with warnings.catch_warnings(action="error"):
        load_forest(forest, data=RAW[:1] * 0 + 0.1)
        for name in RAW:
            for size in (1, 25, 300):
                load_forest(forest, data=RAW.nlargest(size, name))
                load_forest(forest, data=RAW.nsmallest(size, name))


@pytest.mark.parametrize("draw", ["normal", "lognormal"])
def test_no_single_training_row_is_taken_for_another_scale(draw):
    X = getattr(np.random.default_rng(0), draw)(0, 2, (150, 2))
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, X.sum(axis=1) > 2)
    forest = load_forest(model)
    assert not any(scale_warning(forest.domain, row[None], forest.hyperplanes()) for row in X)
