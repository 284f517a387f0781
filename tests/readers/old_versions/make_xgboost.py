"""Save tiny models with the installed XGBoost 1.x, and what they predict. See README.md."""

import json
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
import xgboost

rng = np.random.default_rng(0)


def models(y):
    small = {"n_estimators": 3, "max_depth": 2, "eval_metric": "auc"}
    yield "plain", xgboost.XGBClassifier(**small), y
    yield "missing", xgboost.XGBClassifier(missing=-1, **small), y
    yield "dart", xgboost.XGBClassifier(booster="dart", rate_drop=0.5, **small), y
    yield "forest", xgboost.XGBRFClassifier(**small | {"n_estimators": 5}), y
    if xgboost.__version__ < "1.6":
        yield "labels", xgboost.XGBClassifier(**small), np.array(["c", "a", "b"])[y]


def main():
    warnings.simplefilter("ignore")
    X = rng.integers(-1, 5, (180, 3)).astype(float)
    y = np.where(X[:, 0] == -1, 2, (X.sum(axis=1) + rng.normal(0, 2, 180) > 5) + (X[:, 0] > 3))
    y = np.where(X[:, 0] > 3, 2, y).astype(int)
    path = Path(__file__).with_name(f"xgboost-{xgboost.__version__}.zip")
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive,
        tempfile.TemporaryDirectory() as to,
    ):
        for name, model, labels in models(y):
            model.fit(X[:120], labels[:120]).save_model(f"{to}/model.json")
            archive.write(f"{to}/model.json", f"{name}.model")
            expected = {"rows": X.tolist(), "classes": model.predict(X).tolist()}
            archive.writestr(f"{name}.json", json.dumps(expected))


if __name__ == "__main__":
    main()
