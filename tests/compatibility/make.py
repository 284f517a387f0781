"""Record what a release makes and offers. Run it from this checkout, on that release's code:

    PYTHONPATH=path/to/release:. python tests/compatibility/make.py VERSION-COMMIT

The data is synthetic, or a sample of the project. A recorded release is never recorded again.
"""

import io
import json
import pickle
import sys
import tempfile
import zipfile
from functools import cached_property
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from xgboost import XGBClassifier

import bornagain
from bornagain.study.saved.file import open_study, save_study
from bornagain.ui.shell import PAGES
from tests.compatibility import surface
from tests.compatibility.answers import answers, study_answers
from tests.study.works import penguin_work

NUMBERS = ["age", "income"]


def table(n_rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": random.integers(18, 80, n_rows),
            "income": random.normal(50, 20, n_rows).round(1),
            "town": random.choice(["Ayr", "Bath", "Ely", "Looe"], n_rows),
            "size": random.choice(["S", "M", "L", "XL"], n_rows),
        }
    )
    score = (X.age > 45) + 1 * (X.income > 55) + X.town.isin(["Bath", "Looe"])
    score += X["size"].isin(["L", "XL"])
    holes = X.assign(income=X.income.mask(random.random(n_rows) < 0.2))
    holes["town"] = holes.town.mask(random.random(n_rows) < 0.2)
    return X, holes, np.array(["low", "low", "mid", "high", "high"])[score]


def small_forest():
    return RandomForestClassifier(3, max_depth=3, random_state=1)


def encoded(model):
    one_hot = OneHotEncoder(sparse_output=False), ["town"]
    ordinal = OrdinalEncoder(categories=[["S", "M", "L", "XL"]]), ["size"]
    return make_pipeline(make_column_transformer(one_hot, ordinal, remainder="passthrough"), model)


def raised(call):
    try:
        call()
    except bornagain.BornAgainError as error:
        return error
    raise AssertionError("nothing was raised")


def cases():
    """Each case's name, objects by name, and rows to ask about."""
    (X, holes, y), (new, new_holes, _) = table(120, 0), table(24, 1)
    high = (y == "high").astype(int)
    trained = bornagain.train_forest(holes.assign(y=y), "y", n_trees=3)
    boosted = GradientBoostingClassifier(n_estimators=2, max_depth=2, learning_rate=1)
    xgboost = XGBClassifier(n_estimators=3, max_depth=2).fit(holes[NUMBERS], high)
    lightgbm = LGBMClassifier(n_estimators=3, num_leaves=4, learning_rate=1, verbose=-1)
    regressor = encoded(RandomForestRegressor(3, max_depth=3, random_state=1))
    regressor.fit(X, X.age + X.income + 30 * high)
    typed = X.astype({"town": "category", "size": "category"})
    native = LGBMClassifier(n_estimators=3, num_leaves=4, learning_rate=1, verbose=-1)
    native.set_params(min_data_per_group=5, cat_smooth=1).fit(typed, high)
    catboost = CatBoostClassifier(
        4, 1, 2, one_hot_max_size=5, verbose=0, allow_writing_files=False
    ).fit(X, high, cat_features=["town", "size"])
    wide = small_forest().fit(pd.get_dummies(X), high)
    load = bornagain.load_forest
    for name, model, data, rows in (
        ("numbers", small_forest().fit(X[NUMBERS].to_numpy(), high), X[NUMBERS], new[NUMBERS]),
        ("categories", encoded(small_forest()).fit(X, y), X, new),
        ("hard-vote", bornagain.load_forest(encoded(small_forest()).fit(X, y), "hard"), X, new),
        ("missing", trained.forest, holes, new_holes),
        ("boosted", encoded(boosted).fit(X, y), X, new),
        ("xgboost", xgboost, holes[NUMBERS], new_holes[NUMBERS]),
        ("lightgbm", lightgbm.fit(holes[NUMBERS], y), holes[NUMBERS], new_holes[NUMBERS]),
        ("cut-off", load(encoded(small_forest()).fit(X, high), threshold=0.3), X, new),
        ("bands", load(regressor, bands=[90, 120]), X, new),
        ("native", native, typed, new),
        ("catboost", catboost, X, new),
        ("dummies", load(wide, dummies=["town", "size"]), X, new),
    ):
        forest = load(model)
        yield name, converted(forest, data) | questioned(forest, data), rows

    classifier = bornagain.BornAgainClassifier(encoded(small_forest()), prune=True, random_state=0)
    unfitted = bornagain.BornAgainClassifier(objective="leaves", within={"age": (30, None)})
    yield "estimator", {"fitted": classifier.fit(X, y), "unfitted": unfitted}, new

    forest, reports = trained.forest, []
    bornagain.convert(forest, progress=reports.append)
    others = {
        "trained": trained,
        "progress": reports[-1],
        "error": raised(lambda: bornagain.convert(forest, "guess")),
        "limit": raised(lambda: bornagain.convert(forest, "exact", time_limit=1e-9)),
        "cancelled": raised(lambda: bornagain.convert(forest, cancel=lambda: True)),
        "stopped": bornagain.convert(
            forest, data=holes, cancel=after_first_tree(reports), progress=reports.append
        ),
    }
    yield "others", others, new_holes


def after_first_tree(reports):
    reports.clear()
    return lambda: any(report.upper_bound for report in reports)


def converted(forest, data):
    exact = bornagain.convert(forest, data=data)
    within = {"age": (30, 60)}
    if "town" in data:
        within |= {"town": ["Bath", "Ely", "Looe"], "size": ["S", "L", "XL"]}
    rough = bornagain.convert(forest, "approximate", data=data, max_leaves=4)
    pruned = bornagain.prune(exact.tree, data.iloc[:15])
    return {
        "forest": forest,
        "exact": exact,
        "tree": exact.tree,
        "shallow": bornagain.convert(forest, "exact", "leaves", data, max_depth=exact.tree.depth),
        "sampled": bornagain.convert(forest, "sampling"),
        "region": bornagain.convert(forest, data=data, within=within),
        "approximate": rough,
        "pruned": pruned,
        "reason": bornagain.explain(forest, data.iloc[3]),
        "proven": bornagain.verify(forest, exact.tree),
        "refuted": bornagain.verify(forest, pruned),
    }


def questioned(forest, data):
    rough = bornagain.convert(forest, "approximate", data=data, max_leaves=3).tree
    named = bornagain.load_forest(forest, data=data)
    return {
        "rules": bornagain.find_rules(forest, data, 3, time_limit=5),
        "own_rule": bornagain.check_rule(forest, {"age": (30, None)}, forest.classes[0], data),
        "reasons": bornagain.find_reasons(forest, data[:3], data),
        "changes": bornagain.find_changes(forest, data[:3], data=data),
        "findings": bornagain.audit(forest, ["income"], ["age"], ["age"], data=data),
        "versions": bornagain.verify(named, bornagain.load_forest(named, n_trees=1), data=data),
        "assessment": bornagain.assess(forest, rough, data, forest.predict(data)[::-1]),
    }


def fill_caches(value):
    """Work out every cached property, as use of an object would before it is pickled."""
    if isinstance(value, tuple):
        for each in value:
            fill_caches(each)
    elif type(value).__module__.startswith("bornagain") and hasattr(value, "__dict__"):
        for name, member in vars(type(value)).items():
            if isinstance(member, cached_property):
                getattr(value, name)
        for name, each in list(vars(value).items()):
            if name != "__objclass__":
                fill_caches(each)


def files_of(objects, rows):
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    files = {"fresh.pkl": pickle.dumps(objects)}
    asked = {name: answers(each, records) for name, each in objects.items() if name != "unfitted"}
    fill_caches(tuple(objects.values()))
    files["used.pkl"] = pickle.dumps(objects, protocol=2)
    joblib.dump(objects, buffer := io.BytesIO())
    files["used.joblib"] = buffer.getvalue()
    files["answers.json"] = json.dumps({"rows": records, "answers": asked})
    for name, each in objects.items():
        saved = getattr(each, "tree", each)
        if isinstance(saved, bornagain.Tree | bornagain.Rules):
            with tempfile.TemporaryDirectory() as folder:
                saved.save(path := Path(folder, "saved.json"))
                kind = "trees" if isinstance(saved, bornagain.Tree) else "rules"
                files[f"{kind}/{name}.json"] = path.read_bytes()
    return files


def study_files():
    """One study with a result of every kind, saved with its rows and without."""
    rows = bornagain.load_sample("penguins").drop(columns="species")[::12]
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")
    saved = {"rows": save_study(penguin_work(), True), "bare": save_study(penguin_work(), False)}
    asked = {name: study_answers(open_study(each, name), records) for name, each in saved.items()}
    files = {f"{name}.bornagain": content for name, content in saved.items()}
    return files | {"answers.json": json.dumps({"rows": records, "answers": asked})}


def main(version):
    with zipfile.ZipFile(
        Path(__file__).with_name(f"{version}.zip"), "x", zipfile.ZIP_DEFLATED
    ) as archive:
        for case, objects, rows in cases():
            for name, content in files_of(objects, rows).items():
                archive.writestr(f"{case}/{name}", content)
        for name, content in study_files().items():
            archive.writestr(f"studies/{name}", content)
    offered = {
        "names": bornagain.__all__,
        "signatures": surface.signatures(),
        "commands": surface.commands(),
        "pages": list(PAGES),
    }
    Path(__file__).with_name(f"{version}.json").write_text(json.dumps(offered) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
