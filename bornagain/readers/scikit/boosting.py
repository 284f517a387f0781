"""scikit-learn's boosted models, each with the arithmetic of the version that saved it."""

from dataclasses import replace

import numpy as np
from scipy import special

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.curves import LOGISTIC, Curve, Output, scaled
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes
from bornagain.readers.ensemble import (
    Ensemble,
    boosted_member,
    sigmoid_bar,
)
from bornagain.readers.known import refuse_unknown
from bornagain.readers.limits import SizeCounter
from bornagain.readers.scikit.categories import histogram_sets, marked_columns
from bornagain.readers.scikit.regressors import gradient_arithmetic, histogram_arithmetic
from bornagain.readers.scikit.trees import (
    cuts_at_random,
    domain_and_classes,
    member_trees,
    probabilities,
    read_nodes,
)
from bornagain.readers.stored.records import Record, as_record, scalars
from bornagain.runtime.errors import BornAgainError


def read_adaboost(model: Record) -> Ensemble:
    domain, classes = domain_and_classes(model, "estimators_")
    weights, members = model.numbers("estimator_weights_"), []
    trees = member_trees(model, model["estimators_"], len(classes))
    for number, tree in enumerate(trees):
        if tuple(scalars(tree["classes_"])) != classes:
            raise ValueError(f"tree {number} has other classes than the model")
        nodes, values = read_nodes(tree, number, len(domain), len(classes))
        # From version 1.6 on, an old object that says SAMME.R predicts by SAMME all the same.
        if model.get("algorithm") == "SAMME.R" and model.version < (1, 6):
            scores = _real_votes(probabilities(tree, values))
        else:
            weight, rivals = weights[number], max(1, len(classes) - 1)
            against = -1 / rivals * weight if model.version >= (1, 3, 1) else 0.0
            chosen = values.argmax(axis=1)[:, None] == np.arange(len(classes))
            scores = np.where(chosen, weight, against)
        members.append(Member(nodes, scores))
    routes, arithmetic = (
        (False,) * len(domain),
        Arithmetic(divisor=float(weights.sum()), link="adaboost"),
    )
    if len(classes) == 2 and model.version >= (1, 3, 1) and model.get("algorithm") != "SAMME.R":
        # One class's score is minus the other's, and the margin is their difference.
        arithmetic = replace(arithmetic, output=Output((Curve("softmax"),), (scaled(2.0),)))
    forest = Forest(domain, classes, tuple(members), "boosted", routes, arithmetic)
    return Ensemble(replace(forest, random_cuts=cuts_at_random(trees)))


def _real_votes(shares: np.ndarray) -> np.ndarray:
    """The scores of SAMME.R, which was the default algorithm before version 1.6."""
    logs, n_classes = np.log(np.maximum(shares, np.finfo(np.float64).eps)), shares.shape[1]
    return (n_classes - 1) * (logs - (1.0 / n_classes) * logs.sum(axis=1, keepdims=True))


def read_gradient_boosting(model: Record) -> Ensemble:
    domain, classes = domain_and_classes(model, "estimators_")
    n_outputs, rate = _n_outputs(len(classes)), model.number("learning_rate")
    if model["estimators_"].shape[1:] != (n_outputs,):
        raise ValueError("the trees do not make whole rounds")
    estimators, members = model["estimators_"].ravel(), []
    trees = member_trees(model, estimators, len(classes), ["sklearn.DecisionTreeRegressor"])
    for number, tree in enumerate(trees):
        nodes, values = read_nodes(tree, number, len(domain), 1)
        members.append(boosted_member(nodes, rate * values[:, 0], number % n_outputs, n_outputs))
    if model.name.endswith("Regressor"):
        arithmetic = gradient_arithmetic(model)
    else:
        is_exponential = model.text("loss") == "exponential"
        by_probability = model.version < (1, 4) and not is_exponential
        start = _starting_scores(model, len(classes))
        arithmetic = _arithmetic(start, by_probability, True, slope=1.0 + is_exponential)
    routes = (False,) * len(domain)
    return Ensemble(
        Forest(domain, classes, tuple(members), "boosted", routes, arithmetic, round_size=n_outputs)
    )


def _n_outputs(n_classes: int) -> int:
    if n_classes < 2:
        raise BornAgainError("This model was fitted on one class. Fit it on at least two.")
    return 1 if n_classes == 2 else n_classes


def _starting_scores(model: Record, n_classes: int) -> np.ndarray:
    if model["init_"] == "zero":
        return np.zeros(_n_outputs(n_classes))
    init = model.part("init_")
    if init.kind != "sklearn.DummyClassifier" or init.text("strategy") != "prior":
        raise BornAgainError(
            f"This {model.title} starts from the predictions of a {init.title}, which cannot be "
            "reproduced. Train it with the default init, or with init='zero'."
        )
    least = float(np.finfo(np.float64 if model.version >= (1, 8) else np.float32).eps)
    prior = np.clip(init.numbers("class_prior_").reshape(n_classes), least, 1 - least)
    is_old = model.version < (1, 4)
    if n_classes > 2:
        return np.log(prior if is_old else prior / np.exp(np.log(prior).mean()))
    odds = np.log(prior[1:] / (1 - prior[1:])) if is_old else special.logit(prior[1:])
    return 0.5 * odds if model.text("loss") == "exponential" else odds


def _arithmetic(
    base: np.ndarray, by_probability: bool, ties_to_second: bool = False, slope: float = 1.0
) -> Arithmetic:
    """Older versions compare rounded probabilities, and newer ones the scores themselves."""
    if len(base) > 1:
        return Arithmetic(tuple(base.tolist()), softmax=by_probability, link="softmax")
    output = Output((scaled(slope), LOGISTIC), margin=())
    if by_probability:
        return Arithmetic((sigmoid_bar(special.expit), base.item()), output=output)
    return Arithmetic((0.0, base.item()), last_wins=ties_to_second, output=output)


def read_histogram_boosting(model: Record) -> Ensemble:
    domain, classes = domain_and_classes(model, "_predictors")
    n_outputs, counter, trees = _n_outputs(len(classes)), SizeCounter(len(classes)), []
    for predictors in model["_predictors"]:
        if len(predictors) != n_outputs:
            raise ValueError("the trees do not make whole rounds")
        for predictor in predictors:
            trees.append(as_record(predictor))
            counter.add(len(trees[-1]["nodes"]))
    # The model moves its categorical columns to the front.
    marked = marked_columns(model)
    columns = np.append(marked, np.delete(np.arange(len(domain)), marked)).astype(np.int64)
    members = tuple(
        boosted_member(*_histogram_tree(tree, columns, number), number % n_outputs, n_outputs)
        for number, tree in enumerate(trees)
    )
    base = model.numbers("_baseline_prediction").reshape(n_outputs)
    if model.name.endswith("Regressor"):
        arithmetic = histogram_arithmetic(model, base.item())
    else:
        arithmetic = _arithmetic(base, by_probability=model.version < (1, 5))
    routes = (True,) * len(domain)
    return Ensemble(
        Forest(domain, classes, members, "boosted", routes, arithmetic, round_size=n_outputs)
    )


def _histogram_tree(tree: Record, columns: np.ndarray, number: int) -> tuple[Nodes, np.ndarray]:
    table = tree["nodes"]
    refuse_unknown(table.dtype.names or (), "HistGradientBoosting's nodes")
    is_leaf = table["is_leaf"] != 0
    nodes, order = Nodes.checked(
        left=np.where(is_leaf, LEAF, table["left"].astype(np.int64)),
        right=np.where(is_leaf, LEAF, table["right"].astype(np.int64)),
        feature=table["feature_idx"],
        threshold=table["num_threshold"],
        missing_left=table["missing_go_to_left"],
        n_features=len(columns),
        place=f"Tree {number}",
        codes=histogram_sets(tree, table),
    )
    feature = np.append(columns, LEAF).astype(np.int32)[nodes.feature]
    return replace(nodes, feature=feature), table["value"][order]
