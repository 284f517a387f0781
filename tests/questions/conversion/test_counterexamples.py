"""A leaf's counterexample is made up, true of the model, and within the data's ranges."""

import pickle
from itertools import product

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.ensemble import RandomForestClassifier

import bornagain


def counts(**_):
    X = np.random.default_rng(0).integers(1, 40, (600, 6)).astype(float)
    return X, (X[:, 0] * X[:, 1] > 10 * X[:, 2] + 100).astype(int)


@pytest.mark.parametrize("load", [load_iris, load_breast_cancer, load_digits, counts])
def test_examples_are_unlike_every_row_and_refute_their_leaves(load):
    X, y = load(return_X_y=True)
    train, test = X[::2], X[1::2]
    model = RandomForestClassifier(8, random_state=0).fit(train, y[::2])
    tree = bornagain.convert(model, "approximate", data=train, test_data=test, max_leaves=6).tree
    proofs = pickle.loads(pickle.dumps(tree)).leaf_proofs
    leaves = [leaf for leaf, proof in proofs.items() if proof.verdict == "disproven"]
    assert len(leaves) >= 3 and all(proofs[leaf].made_up for leaf in leaves)
    rows = np.array([proofs[leaf].counterexample for leaf in leaves])
    assert tree.apply(rows).tolist() == leaves
    assert (model.predict(rows) != tree.predict(rows)).all()
    assert ((train.min(axis=0) <= rows) & (rows <= train.max(axis=0))).all()
    varied = np.ptp(train, axis=0) > 0
    assert (rows[:, None] != X)[..., varied].mean(axis=2).min() >= 0.25


def test_no_example_is_kept_where_every_row_is_real():
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    X = np.array(list(product("ab", repeat=4)) * 10, object)
    forest = RandomForestClassifier(5, random_state=0)
    model = make_pipeline(OneHotEncoder(), forest).fit(X, (X == "a").sum(axis=1) % 3 == 1)
    proofs = bornagain.convert(model, "approximate", data=X, max_leaves=2).tree.leaf_proofs
    assert {(proof.verdict, proof.counterexample) for proof in proofs.values()} == {
        ("disproven", None)
    }
