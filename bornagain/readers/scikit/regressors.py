"""Regressors. Their trees add up to one value, and they decide nothing until it is cut in bands."""

from dataclasses import replace

import numpy as np

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.curves import Curve, Output
from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.outputs import VALUE
from bornagain.readers.ensemble import Ensemble, boosted_member
from bornagain.readers.scikit.trees import (
    cuts_at_random,
    domain_and_classes,
    member_trees,
    positions,
    read_nodes,
    takes_missing,
)
from bornagain.readers.stored.records import Record, plain
from bornagain.runtime.errors import BornAgainError

_TREES = ("sklearn.DecisionTreeRegressor", "sklearn.ExtraTreeRegressor")
_LINKS = {"sklearn.IdentityLink": (), "sklearn.LogLink": (Curve("numpy exp"),)}


def read_averaging(model: Record) -> Ensemble:
    """A random forest, bagging, or one tree."""
    is_tree, is_bagging = model.kind in _TREES, model.kind == "sklearn.BaggingRegressor"
    domain, _ = domain_and_classes(model, "tree_" if is_tree else "estimators_")
    trees = member_trees(model, [model] if is_tree else model["estimators_"], 2, _TREES)
    n_asked, members = model.count("n_estimators") if is_bagging else len(trees), []
    for number, tree in enumerate(trees[:n_asked]):
        own = plain(model["estimators_features_"][number]) if is_bagging else np.arange(len(domain))
        nodes, values = read_nodes(tree, number, len(own), 1)
        tested = np.append(positions(own, len(domain)), LEAF).astype(np.int32)[nodes.feature]
        members.append(boosted_member(replace(nodes, feature=tested), values[:, 0], 0, 1))
    routes = all(map(takes_missing, trees)) and (is_tree or is_bagging or model.version >= (1, 4))
    arithmetic = Arithmetic(divisor=n_asked, output=Output(regression=True))
    forest = Forest(domain, VALUE, tuple(members), "boosted", (routes,) * len(domain), arithmetic)
    return Ensemble(replace(forest, random_cuts=cuts_at_random(trees)))


def gradient_arithmetic(model: Record) -> Arithmetic:
    start = 0.0
    if model["init_"] != "zero":
        if (init := model.part("init_")).kind != "sklearn.DummyRegressor":
            raise BornAgainError(
                f"This {model.title} starts from the predictions of a {init.title}, which cannot "
                "be reproduced. Train it with the default init, or with init='zero'."
            )
        start = init.numbers("constant_").item()
    return Arithmetic((0.0, start), output=Output(regression=True))


def histogram_arithmetic(model: Record, start: float) -> Arithmetic:
    if (link := model.part("_loss").part("link")).kind not in _LINKS:
        raise BornAgainError(
            f"This {model.title} has the link {link.title}, which cannot be converted. "
            "Train it with one of the losses that are named by a string."
        )
    return Arithmetic((0.0, start), output=Output(_LINKS[link.kind], regression=True))
