import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy.special import softmax
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.readers.models import read_model_file
from bornagain.readers.stored.pickles import read_pickle


def archive(version):
    return zipfile.Path(Path(__file__).parent / "old_versions" / f"scikit-learn-{version}.zip")


FILES = [
    pytest.param(file, id=f"{version}/{file.name}")
    for version in ("1.2.2", "1.4.2", "1.6.1")
    for file in archive(version).iterdir()
    if file.suffix != ".json"
]


@pytest.mark.parametrize("file", FILES)
def test_predicts_as_the_version_that_saved_it(file):
    expected = json.loads((file.parent / f"{file.stem}.json").read_text())
    rows, scores = pd.DataFrame(expected["rows"]), np.array(expected["scores"])
    forest = read_model_file(file.read_bytes(), file.name)
    assert forest.predict(rows).tolist() == expected["classes"]
    tree = bornagain.convert(forest, "heuristic", data=rows).tree
    assert tree.predict(rows).tolist() == expected["classes"]

    ours = forest.evaluate(forest.encode(rows))[1]
    if forest.vote == "soft":
        np.testing.assert_array_equal(ours, scores)
    else:  # logarithms differ in the last bit from one processor to another
        ours = ours[:, 1] - ours[:, 0] if scores.ndim == 1 else ours
        scores = softmax(scores, axis=1) if forest.arithmetic.softmax else scores
        np.testing.assert_allclose(ours, scores, rtol=0, atol=1e-13)


def test_leaf_values_stored_as_counts():
    content = (archive("1.2.2") / "forest-3.joblib").read_bytes()
    assert read_pickle(content)["estimators_"][0].part("tree_")["values"][0].sum() == 80
    forest = read_model_file(content, "forest.joblib")
    np.testing.assert_allclose(forest.members[0].scores.sum(axis=1), 1)
    assert forest.routes_missing == (False,) * 3


def test_older_versions_are_refused():
    content = pickle.dumps(DecisionTreeClassifier().fit([[0], [1]], [0, 1]))
    old = "1.1.3".ljust(len(sklearn.__version__))
    with pytest.raises(BornAgainError, match=r"scikit-learn 1\.1\.3.*1\.2 or later"):
        read_model_file(content.replace(sklearn.__version__.encode(), old.encode()), "old.pkl")


XGBOOST_FILES = [
    pytest.param(file, id=f"{path.stem}/{file.name}")
    for path in sorted((Path(__file__).parent / "old_versions").glob("xgboost-*.zip"))
    for file in zipfile.Path(path).iterdir()
    if file.suffix == ".model"
]


@pytest.mark.parametrize("file", XGBOOST_FILES)
def test_predicts_as_the_xgboost_that_saved_it(file):
    expected = json.loads((file.parent / f"{file.stem}.json").read_text())
    forest = read_model_file(file.read_bytes(), file.name)
    assert forest.predict(expected["rows"]).tolist() == expected["classes"]
