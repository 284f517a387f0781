"""A report sets a tree beside no forest but its own."""

from functools import cache

import joblib
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain import BornAgainError

X, Y = make_classification(200, 4, n_informative=3, n_redundant=0, flip_y=0.2, random_state=0)


@cache
def model(seed):
    return RandomForestClassifier(5, max_depth=3, random_state=seed).fit(X, Y)


@cache
def tree_of(kind):
    method = "approximate" if "approximate" in kind else "heuristic"
    leaves = 2 if "small" in kind else 16
    tree = bornagain.convert(model(0), method, data=X, max_leaves=leaves).tree
    return bornagain.prune(tree, X[:40]) if "pruned" in kind else tree


KINDS = ["identical", "pruned", "approximate", "small approximate", "pruned approximate"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", [1, 2])
def test_another_forest_on_the_same_data_is_refused(tmp_path, kind, seed):
    tree_of(kind).save(tmp_path / "tree.json")
    with pytest.raises(BornAgainError, match="not made from this forest"):
        bornagain.load_tree(tmp_path / "tree.json").save(tmp_path / "r.html", forest=model(seed))
    assert not (tmp_path / "r.html").exists()


@pytest.mark.parametrize("kind", KINDS)
def test_its_own_forest_is_taken_also_from_a_file(tmp_path, kind):
    joblib.dump(model(0), tmp_path / "model.joblib")
    tree_of(kind).save(tmp_path / "r.html", forest=tmp_path / "model.joblib", data=X, labels=Y)
    assert "Forest of 5 trees" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_tree_of_the_first_trees_is_set_beside_those(tmp_path):
    tree = bornagain.convert(bornagain.load_forest(model(0), "hard", 2)).tree
    tree.save(tmp_path / "r.html", forest=model(0))
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Forest of 2 trees" in text and "first 2 of 5 trees" in text
