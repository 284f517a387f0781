"""One fingerprint decides whether results belong to one model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bornagain
from bornagain import BornAgainError
from bornagain.migrations.fingerprints import short_hash
from bornagain.model.fingerprint import fingerprint

X = pd.DataFrame({"a": np.arange(40.0)})
y = X["a"] > 19


def stumps(rows):
    return RandomForestClassifier(2, max_depth=1, random_state=0).fit(rows, y)


@pytest.mark.parametrize("with_forest", [False, True])
@pytest.mark.parametrize("other", ["threshold", "name", "cut-off"])
def test_a_report_refuses_the_results_of_another_model(tmp_path, other, with_forest):
    rows = {"threshold": X + 10, "name": X.rename(columns={"a": "b"}), "cut-off": X}[other]
    theirs = bornagain.load_forest(stumps(rows), threshold=0.9 if other == "cut-off" else None)
    tree, forest = bornagain.convert(stumps(X)).tree, stumps(X) if with_forest else None
    rules, audit = bornagain.find_rules(theirs, rows, time_limit=1), bornagain.audit(theirs, 0)
    for more in ({"rules": rules}, {"audit": audit}):
        with pytest.raises(BornAgainError, match="same forest"):
            tree.save(tmp_path / "report.html", forest=forest, **more)


def test_results_of_earlier_releases_are_recognised(tmp_path):
    model, path = stumps(X), tmp_path / "report.html"
    tree, short = bornagain.convert(model).tree, short_hash(bornagain.load_forest(model))
    rules, others = (bornagain.find_rules(stumps(r), r, time_limit=1) for r in (X, X + 10))
    second = replace(tree, claim=replace(tree.claim, fingerprint=short))
    first = replace(tree, claim=replace(second.claim, record=None))
    second.save(path, rules=rules)
    first.save(path, forest=model, rules=rules)
    with pytest.raises(BornAgainError, match="earlier release"):
        first.save(path, rules=rules)
    for old in (first, second):
        with pytest.raises(BornAgainError, match="not made from the same forest"):
            old.save(path, forest=model, rules=others)


def test_a_tree_for_float32_rows_is_recognised_behind_a_scaler(tmp_path):
    rows = (X * 0.37).astype(np.float32)
    model = make_pipeline(StandardScaler(), RandomForestClassifier(2, random_state=0)).fit(rows, y)
    tree = bornagain.convert(model, "approximate", data=rows).tree
    assert tree.claim.fingerprint != fingerprint(bornagain.load_forest(model))
    tree.save(tmp_path / "report.html", forest=model, data=rows)
    assert bornagain.verify(model, bornagain.convert(model, data=rows).tree)


def test_the_fingerprint_stays_when_rows_name_catboosts_categories():
    catboost = pytest.importorskip("catboost")
    rows = X.assign(kind=["own", "rent", "with", "own"] * 10)
    model = catboost.CatBoostClassifier(5, depth=2, one_hot_max_size=9, allow_writing_files=False)
    model.fit(rows, rows["kind"] == "own", cat_features=["kind"], verbose=0)
    given = (None, rows, rows[::-1], rows[:1])
    assert len({fingerprint(bornagain.load_forest(model, data=each)) for each in given}) == 1
