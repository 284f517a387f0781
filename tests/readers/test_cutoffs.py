"""Cut-offs, calibration, bands, regressors and voting, against each library's own answers."""

from dataclasses import replace
from functools import cache

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import skops.io
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bornagain import BornAgainError, load_forest
from bornagain.model.curves import Curve, Output
from bornagain.model.origin import Origin
from bornagain.model.outputs import cut_values
from bornagain.readers.probes import probe_rows

pytestmark = pytest.mark.filterwarnings("ignore")
_random = np.random.default_rng(0)
X = pd.DataFrame(_random.normal(size=(200, 3)).round(1), columns=["a", "b", "c"])
_signal = X.a + X.b * X.c + _random.normal(0, 0.5, 200)
y, AMOUNT = (_signal > 0).astype(int), np.exp(_signal / 2)
SMALL = {"n_estimators": 4, "max_depth": 2, "random_state": 0}


def forest():
    return ensemble.RandomForestClassifier(**SMALL)


def extra():
    return ensemble.ExtraTreesClassifier(3, max_depth=2, random_state=0)


def xgb():
    return xgboost.XGBClassifier(**SMALL)


def lgb(**options):
    return lightgbm.LGBMClassifier(**SMALL, verbose=-1, **options)


def boosting(**options):
    return ensemble.GradientBoostingClassifier(**SMALL, **options)


def voting(*models, **options):
    named = [(f"m{index}", model) for index, model in enumerate(models)]
    return ensemble.VotingClassifier(named, **{"voting": "soft"} | options)


def calibrated(model, method="sigmoid"):
    return CalibratedClassifierCV(model, method=method, ensemble=False, cv=2)


OUTPUTS = {
    "forest": forest(),
    "xgboost": xgb(),
    "lightgbm": lgb(sigmoid=1.5),
    "boosting": boosting(loss="exponential"),
    "histogram": ensemble.HistGradientBoostingClassifier(max_iter=4, max_depth=2),
    "adaboost": ensemble.AdaBoostClassifier(n_estimators=4, random_state=0),
    "sigmoid forest": calibrated(forest()),
    "sigmoid xgboost": calibrated(xgb()),
    "sigmoid lightgbm": calibrated(lgb()),
    "sigmoid adaboost": calibrated(ensemble.AdaBoostClassifier(n_estimators=4, random_state=0)),
    "isotonic forest": make_pipeline(StandardScaler(), calibrated(forest(), "isotonic")),
    "isotonic xgboost": calibrated(xgb(), "isotonic"),
    "isotonic boosting": calibrated(make_pipeline(StandardScaler(), boosting()), "isotonic"),
    "voting": voting(forest(), "drop", extra(), weights=[0.3, 5, 2]),
    "mixed voting": voting(make_pipeline(StandardScaler(), forest()), xgb(), lgb()),
    "float32 voting": voting(xgb(), xgb().set_params(max_depth=1)),
    "calibrated voting": calibrated(voting(forest(), calibrated(extra()))),
}
DECIDERS = {
    "fixed": FixedThresholdClassifier(forest(), threshold=0.3),
    "first class": FixedThresholdClassifier(forest(), threshold=0.3, pos_label=0),
    "first of xgboost": FixedThresholdClassifier(xgb(), threshold=0.7, pos_label=0),
    "margin": FixedThresholdClassifier(
        boosting(), threshold=0.1, pos_label=0, response_method="decision_function"
    ),
    "tuned": TunedThresholdClassifierCV(xgb(), scoring="f1", cv=2),
    "tuned calibrated": TunedThresholdClassifierCV(calibrated(forest()), cv=2),
}
REGRESSORS = {
    "forest values": ensemble.RandomForestRegressor(**SMALL),
    "tree values": tree.ExtraTreeRegressor(max_depth=3, random_state=0),
    "bagging values": ensemble.BaggingRegressor(n_estimators=3, max_features=2, random_state=0),
    "boosting values": ensemble.GradientBoostingRegressor(**SMALL, loss="huber"),
    "histogram values": ensemble.HistGradientBoostingRegressor(max_iter=4, loss="poisson"),
    "lightgbm root": lightgbm.LGBMRegressor(**SMALL, reg_sqrt=True, verbose=-1),
    "quantile": xgboost.XGBRegressor(**SMALL, objective="reg:quantileerror", quantile_alpha=0.8),
    **{
        name: xgboost.XGBRegressor(**SMALL, objective=name)
        for name in (
            *("reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror"),
            *("reg:squaredlogerror", "count:poisson", "reg:gamma", "reg:tweedie"),
        )
    },
    **{
        name: lightgbm.LGBMRegressor(**SMALL, objective=name, verbose=-1)
        for name in ("regression", "regression_l1", "huber", "fair", "mape", "gamma", "tweedie")
    },
}


@cache
def fitted(name):
    """The model, rows on and beside its thresholds, and its own output for them."""
    model = (OUTPUTS | DECIDERS | REGRESSORS)[name].fit(X, AMOUNT if name in REGRESSORS else y)
    rows = probe_rows(load_forest(model, bands=[0.4321]))
    rows = pd.DataFrame(rows, columns=X.columns)
    return (
        model,
        rows,
        model.predict(rows) if name in REGRESSORS else model.predict_proba(rows)[:, 1],
    )


@pytest.mark.parametrize("name", [*OUTPUTS, *REGRESSORS])
def test_the_output_is_the_librarys_to_the_last_bit(name):
    model, rows, values = fitted(name)
    read = load_forest(model, bands=[0.4321])
    assert read.origin is Origin.MODEL
    assert cut_values(read, read.encode(rows)).tolist() == values.tolist()


@pytest.mark.parametrize("name", [*OUTPUTS, *DECIDERS, "forest values", "histogram values"])
def test_objects_and_files_decide_as_the_model(name, tmp_path):
    model, rows, values = fitted(name)
    joblib.dump(model, tmp_path / "m.joblib")
    skops.io.dump(model, tmp_path / "m.skops")
    for source in (model, tmp_path / "m.joblib", tmp_path / "m.skops"):
        if name in REGRESSORS:
            ours = load_forest(source, bands=[1]).predict(rows) == "1 or more"
            assert (ours == (values >= 1)).all()
        else:
            assert (load_forest(source).predict(rows) == model.predict(rows)).all()


@pytest.mark.parametrize(
    "name",
    ["forest", "xgboost", "lightgbm", "isotonic forest", "voting", "reg:gamma", "forest values"],
)
@settings(max_examples=8, deadline=None, derandomize=True)
@given(picks=st.lists(st.tuples(st.integers(0, 999), st.integers(-1, 1)), min_size=1, max_size=3))
def test_cuts_on_and_beside_the_models_own_values(name, picks):
    model, rows, values = fitted(name)
    near = (np.nextafter(values[at], values[at] + way) for at, way in picks)
    edges = sorted({float(edge if name in REGRESSORS else np.clip(edge, 0, 1)) for edge in near})
    banded = load_forest(model, bands=edges)
    assert (banded.predict(rows) == np.array(banded.classes)[np.digitize(values, edges)]).all()
    if name not in REGRESSORS:
        assert (load_forest(banded, threshold=edges[0]).predict(rows) == (values >= edges[0])).all()


@pytest.mark.parametrize("name", ["xgboost", "sigmoid forest", "isotonic xgboost"])
def test_a_cutoff_that_is_always_or_never_reached(name):
    model, rows, values = fitted(name)
    for edge in (0, 1):
        assert (load_forest(model, threshold=edge).predict(rows) == (values >= edge)).all()


def test_a_probability_that_wavers_across_the_cutoff_is_refused():
    model = load_forest(fitted("forest")[0])
    dips = Output((Curve("isotonic", (0.0, 0.3, 0.6, 1.0), (0.0, 0.6, 0.4, 1.0)),))
    model = replace(model, arithmetic=replace(model.arithmetic, output=dips), link=None)
    with pytest.raises(BornAgainError, match="back and forth"):
        load_forest(model, threshold=0.5)


def test_adaboosts_first_rounds_have_their_staged_probability():
    model, rows, _ = fitted("adaboost")
    read, staged = load_forest(model, n_trees=2, bands=[0.4321]), model.staged_predict_proba(rows)
    assert cut_values(read, read.encode(rows)).tolist() == list(staged)[1][:, 1].tolist()


def test_a_voter_too_large_to_write_out_is_refused(monkeypatch):
    monkeypatch.setattr("bornagain.readers.tabulating.MOST_LEAVES", 3)
    with pytest.raises(BornAgainError, match="XGBClassifier is not a sum over its trees"):
        load_forest(voting(forest(), xgb()).fit(X, y))


def test_the_libraries_own_files_of_regressors(tmp_path):
    fitted("reg:gamma")[0].save_model(tmp_path / "reg.json")
    fitted("tweedie")[0].booster_.save_model(tmp_path / "tweedie.txt")
    for name, file in (("reg:gamma", "reg.json"), ("tweedie", "tweedie.txt")):
        read, (_, rows, values) = load_forest(tmp_path / file, bands=[1]), fitted(name)
        assert cut_values(read, read.encode(rows)).tolist() == values.tolist()


def test_frozen_models_labels_and_a_positive_first_class(tmp_path):
    named = forest().fit(X, np.where(y, "yes", "no"))
    for model in (
        FixedThresholdClassifier(named, threshold=0.3),
        CalibratedClassifierCV(FrozenEstimator(named)).fit(X, np.where(y, "no", "yes")),
        TunedThresholdClassifierCV(forest(), scoring="f1", cv=2).fit(X, y + 1),
        voting(forest(), extra()).fit(X, np.digitize(X.a, [-0.5, 0.5])),
    ):
        joblib.dump(model, tmp_path / "m.joblib")
        for source in (model, tmp_path / "m.joblib"):
            assert (load_forest(source).predict(X) == model.predict(X)).all()


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (CalibratedClassifierCV(forest(), cv=2), {}, "ensemble=False"),
        (voting(forest(), extra(), voting="hard"), {}, "voting='soft'"),
        (voting(forest(), extra()), {"n_trees": 2}, "no first trees"),
        (calibrated(forest()), {"vote": "hard"}, "no vote"),
        (ensemble.StackingClassifier([("f", forest())], cv=2), {}, "learner on top"),
        (ensemble.RandomForestRegressor(2), {}, "bands"),
        (ensemble.RandomForestRegressor(2), {"threshold": 0.5}, "Give bands"),
        (forest(), {"threshold": 30}, "from 0 to 1"),
        (forest(), {"threshold": np.nan}, "from 0 to 1"),
        (forest(), {"bands": [20, 60]}, "from 0 to 1"),
        (forest(), {"bands": [0.6, 0.2]}, "rising order"),
        (forest(), {"bands": "0.2"}, "rising order"),
        (forest(), {"bands": [0.2], "threshold": 0.3}, "not both"),
    ],
)
def test_refusals_name_a_way_round(model, options, words):
    with pytest.raises(BornAgainError, match=words):
        load_forest(model.fit(X, y), **options)
