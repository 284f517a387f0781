"""XGBoost models, from the document that XGBoost saves as JSON or UBJSON."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.curves import EXP, FLOAT32, LOGISTIC, Output
from bornagain.model.features import BY_POSITION
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import Nodes
from bornagain.readers.codings import Coding, tested_codes
from bornagain.readers.ensemble import (
    Ensemble,
    boosted_member,
    make_domain,
    sigmoid_bar,
)
from bornagain.readers.known import refuse_unknown
from bornagain.readers.limits import SizeCounter, parse_json, within_limit
from bornagain.readers.stored.records import Record
from bornagain.readers.stored.ubjson import is_ubjson, read_ubjson
from bornagain.readers.thresholds import from_float32_test, from_strict_float32_test
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.jit import kernel

_LOGISTIC = ("binary:logistic", "reg:logistic")
_BARS = {"binary:logitraw": 0.5, "binary:hinge": 0.0}  # XGBClassifier's raw-score thresholds
_MULTICLASS = ("multi:softprob", "multi:softmax")
_PLAIN = tuple(
    f"reg:{name}error" for name in ("squared", "squaredlog", "pseudohuber", "absolute", "quantile")
)
_EXPONENTIAL = ("count:poisson", "reg:gamma", "reg:tweedie")
_LEAST_PRIOR = np.float32(1e-6)

_INTEGERS = dict(enumerate((f"{u}int{bits}" for bits in (8, 16, 32, 64) for u in ("", "u")), 9))


def read_xgboost_document(document: dict[str, Any], n_rounds: float | None = None) -> Ensemble:
    """A saved model. `n_rounds` settles where one that stopped early ends, if its file does not."""
    learner = document["learner"]
    if "learner_train_param" in learner:
        raise BornAgainError(
            "This is XGBoost's configuration, which has no trees. Save the model with "
            "model.save_model('model.json')."
        )
    wrapper = parse_json(learner.get("attributes", {}).get("scikit_learn", "{}"))
    if wrapper.get("_estimator_type") == "regressor":
        return _wrapped(_ensemble(document, True).as_regressor(), None, wrapper.get("missing"))
    if wrapper.get("_estimator_type", "classifier") != "classifier":
        raise BornAgainError(
            f"This is an XGBoost {wrapper['_estimator_type']}. Train an XGBClassifier."
        )
    # Before version 2, XGBClassifier saved its own settings too.
    labels = wrapper.get("_le", {}).get("classes_")
    stop_at_best = bool(wrapper) or _stops_at_best(learner, n_rounds)
    return _wrapped(_ensemble(document, stop_at_best), labels, wrapper.get("missing"))


def _stops_at_best(learner: dict[str, Any], n_rounds: float | None) -> bool:
    """For a file that a Booster saved, which either a Booster or an XGBClassifier may load."""
    attributes, booster = learner.get("attributes", {}), learner["gradient_booster"]
    if "best_iteration" not in attributes or booster["name"] not in ("gbtree", "dart"):
        return False
    sizes = booster.get("gbtree", booster)["model"]["gbtree_model_param"]
    n_outputs = max(1, int(learner["learner_model_param"]["num_class"]))
    n_all = int(sizes["num_trees"]) // (n_outputs * _parallel_trees(sizes, attributes))
    n_best = int(attributes["best_iteration"]) + 1
    if n_rounds is None and n_best < n_all:
        raise BornAgainError(
            f"This XGBoost model stopped early, and its file does not say how many rounds decide: "
            f"XGBClassifier would use {n_best}, and a Booster all {n_all}. Choose with "
            f"n_trees={n_best} or n_trees={n_all} (--trees), or save only those rounds: "
            f"booster[:{n_best}].save_model(...)."
        )
    return n_rounds is not None and n_rounds <= n_best


def read_xgboost_booster(booster: Record) -> Ensemble:
    return _ensemble(booster_document(booster), stop_at_best=False)


def read_xgboost_regressor(model: Record) -> Ensemble:
    return _estimator(model).as_regressor()


def read_xgboost_classifier(model: Record) -> Ensemble:
    return _estimator(model).as_classifier(str(model.get("objective")))


def _estimator(model: Record) -> Ensemble:
    model.require_fitted("_Booster")
    ensemble = _ensemble(booster_document(model.part("_Booster")), stop_at_best=True)
    labels = model.part("_le")["classes_"] if model.has("_le") else None
    return _wrapped(ensemble, labels, model.number("missing") if model.has("missing") else None)


def _wrapped(ensemble: Ensemble, labels: Any, marker: float | None) -> Ensemble:
    """With XGBClassifier's `missing`, and its labels, which were free before version 1.6."""
    if labels is not None:
        ensemble = ensemble.labelled(labels)
    if marker is None or math.isnan(marker):
        return ensemble
    missing = np.array([marker], np.float32)
    low = math.nextafter(from_strict_float32_test(missing).item(), math.inf)
    high = from_float32_test(missing.astype(np.float64)).item()
    columns = range(len(ensemble.forest.domain))
    # As a code, the marker is no longer like any other that the model never saw.
    own = {int(marker): float(marker)} if float(marker).is_integer() else {}
    codings = {
        column: replace(coding, codes=coding.codes | own) if coding.whole else coding
        for column, coding in ensemble.codings.items()
    }
    return replace(ensemble, missing_ranges=dict.fromkeys(columns, (low, high)), codings=codings)


def booster_document(booster: Record) -> dict[str, Any]:
    content = bytes(memoryview(booster["handle"]))
    if not content.startswith(b"{"):
        raise BornAgainError(
            "This model was pickled in XGBoost's old binary format. Open it with the XGBoost that "
            "made it, and call model.save_model('model.json')."
        )
    document = read_ubjson(content) if is_ubjson(content) else parse_json(content.decode())
    return document["Model"]


def _ensemble(document: dict[str, Any], stop_at_best: bool) -> Ensemble:
    learner, version = document["learner"], tuple(map(int, document["version"][:2]))
    parameters, booster = learner["learner_model_param"], learner["gradient_booster"]
    domain = make_domain(int(parameters["num_feature"]), learner.get("feature_names") or None)
    _refuse_unsupported(learner)
    _refuse_unknown_fields(learner)
    n_outputs = max(1, int(parameters["num_class"]))
    counter = SizeCounter(max(2, n_outputs))
    objective = learner["objective"]["name"]
    arithmetic = _arithmetic(objective, parameters["base_score"], n_outputs, version)
    model = booster.get("gbtree", booster)["model"]
    trees, sizes = model["trees"], model["gbtree_model_param"]
    if not len(trees) == len(model["tree_info"]) == int(sizes["num_trees"]):
        raise ValueError("num_trees is not the number of trees")
    round_size = n_outputs * _parallel_trees(sizes, learner.get("attributes", {}))
    if round_size < 1 or len(trees) % round_size:
        raise ValueError("the trees do not make whole rounds")
    best = learner.get("attributes", {}).get("best_iteration")
    if stop_at_best and best is not None:
        trees = trees[: max(0, int(best) + 1) * round_size]
    for tree in trees:
        counter.add(len(tree["left_children"]))
    members: list[Member] = []
    weights = model.get("weight_drop", ())  # here from version 3.3 on, and before in a dart booster
    if len(weights) not in (0, len(model["trees"])):
        raise ValueError("the trees do not have one weight each")
    for number, tree in enumerate(trees):
        nodes, values = _tree(tree, len(domain), f"Tree {number}")
        output = int(model["tree_info"][number])
        if booster["name"] == "dart":
            # XGBClassifier predicts with each tree alone, then takes the starting score off again.
            base = np.float32(arithmetic.base[output + (n_outputs == 1)])
            values = (values + base - base) * np.float32(booster["weight_drop"][number])
        elif len(weights):
            values = values * np.float32(weights[number])
        members.append(boosted_member(nodes, values, output, n_outputs))
    classes, routes = tuple(range(counter.n_classes)), (True,) * len(domain)
    forest = Forest(
        domain, classes, tuple(members), "boosted", routes, arithmetic, round_size=round_size
    )
    forest = forest.with_missing(c for c in _trained_with_missing(trees) if 0 <= c < len(domain))
    codings = read_codings(document, model, tested_codes(members))
    return Ensemble(forest, absent_is_missing=True, sparse_missing=True, codings=codings)


def _trained_with_missing(trees: list[dict[str, Any]]) -> list[int]:
    """The tested columns, if the trees show that some values were missing in training.

    With none missing, all tests of numbers have the same default side. The file does not show
    which columns had the gaps.
    """
    columns, sides = set[int](), set[bool]()
    for tree in trees:
        is_split = np.asarray(tree["left_children"]) >= 0
        on_numbers = is_split & (np.asarray(tree.get("split_type", 0)) == 0)
        columns.update(np.asarray(tree["split_indices"])[is_split].tolist())
        sides.update(np.asarray(tree["default_left"], bool)[on_numbers].tolist())
    return sorted(columns) if len(sides) > 1 else []


def _parallel_trees(sizes: dict[str, Any], attributes: dict[str, Any]) -> int:
    """The trees per class in a round. Before version 1.6, only the best round's size tells."""
    if "num_parallel_tree" in sizes or not {"best_ntree_limit", "best_iteration"} <= set(
        attributes
    ):
        return int(sizes.get("num_parallel_tree", 1))
    return int(attributes["best_ntree_limit"]) // (int(attributes["best_iteration"]) + 1)


def _refuse_unknown_fields(learner: dict[str, Any]) -> None:
    booster = learner["gradient_booster"]
    inner = booster.get("gbtree", booster)
    refuse_unknown(learner, "XGBoost's learner")
    refuse_unknown(learner["learner_model_param"], "XGBoost's parameters")
    refuse_unknown(learner["objective"], "XGBoost's objective")
    refuse_unknown(booster | inner, "XGBoost's booster")
    refuse_unknown(inner["model"], "XGBoost's model")
    refuse_unknown(inner["model"]["gbtree_model_param"], "XGBoost's sizes")


def _refuse_unsupported(learner: dict[str, Any]) -> None:
    booster, objective = learner["gradient_booster"]["name"], learner["objective"]["name"]
    if booster not in ("gbtree", "dart"):
        raise BornAgainError(
            f"XGBoost's booster {booster[:40]!r} cannot be converted. Train with booster='gbtree'."
        )
    if objective not in (*_LOGISTIC, *_BARS, *_MULTICLASS, *_PLAIN, *_EXPONENTIAL):
        raise BornAgainError(
            f"This XGBoost model has the objective {objective[:40]}, which cannot be converted. "
            "Train one with binary:logistic, multi:softprob or reg:squarederror."
        )
    if int(learner["learner_model_param"].get("num_target", 1)) != 1:
        raise BornAgainError(
            "This XGBoost model is multi-output: it predicts several targets. Train one for each."
        )


def _arithmetic(
    objective: str, base_score: str, n_outputs: int, version: tuple[int, ...]
) -> Arithmetic:
    scores = np.array(base_score.strip("[]").split(","), np.float64).astype(np.float32)
    base = np.broadcast_to(scores, n_outputs).tolist()
    if (objective in _MULTICLASS) != (n_outputs > 1):
        raise ValueError("the objective does not fit the number of classes")
    if objective in _MULTICLASS:
        softmax = objective == "multi:softprob"
        return Arithmetic(tuple(base), float32=True, softmax=softmax, link="softmax")
    if objective in _BARS:
        return Arithmetic((_BARS[objective], base[0]), float32=True)
    prior = np.float32(base[0])
    if objective in _PLAIN:
        return Arithmetic((0.0, base[0]), float32=True, output=Output((FLOAT32,), regression=True))
    if objective in _EXPONENTIAL:
        output = Output((FLOAT32, EXP), regression=True)
        return Arithmetic((0.0, _c_logf(prior)), float32=True, output=output)
    if version >= (3, 2):
        prior = np.clip(prior, _LEAST_PRIOR, 1 - _LEAST_PRIOR)
    bar = float(np.float32(sigmoid_bar(_sigmoid)))
    return Arithmetic(
        (bar, -_c_logf(1 / prior - 1)), float32=True, output=Output((FLOAT32, LOGISTIC))
    )


def _sigmoid(score: float) -> float:
    return float(1 / (np.float32(math.exp(-np.float32(score))) + 1))


@kernel
def _c_logf(value: np.float32) -> float:
    """The C library's float32 logarithm, as in XGBoost. NumPy's own differs in the last bit."""
    return np.log(value)


def _tree(tree: dict[str, Any], n_features: int, place: str) -> tuple[Nodes, np.ndarray]:
    """The nodes and their float32 values."""
    if int(tree["tree_param"].get("size_leaf_vector", 1)) > 1:
        raise BornAgainError(
            "This XGBoost model has multi_strategy='multi_output_tree', which cannot be converted. "
            "Train it with the default, 'one_output_per_tree'."
        )
    refuse_unknown(tree, "an XGBoost tree")
    refuse_unknown(tree["tree_param"], "an XGBoost tree's parameters")
    conditions = np.asarray(tree["split_conditions"], np.float32)
    left, right, missing_left = tree["left_children"], tree["right_children"], tree["default_left"]
    if (sets := category_sets(tree)) is not None:
        turned = np.not_equal(sets, np.array(None))  # here a set goes left
        left, right = np.where(turned, right, left), np.where(turned, left, right)
        missing_left = np.asarray(missing_left, bool) != turned
    nodes, order = Nodes.checked(
        left=left,
        right=right,
        codes=sets,
        feature=tree["split_indices"],
        threshold=from_strict_float32_test(conditions),
        missing_left=missing_left,
        n_features=n_features,
        place=place,
        drop_unreachable=int(tree["tree_param"].get("num_deleted", 0)) > 0,
    )
    return nodes, conditions[order]


def category_sets(tree: dict[str, Any]) -> np.ndarray | None:
    """For each node, None or the codes that go right. Any other code goes left."""
    kinds = np.asarray(tree.get("split_type", 0), np.int64)
    if not kinds.any():
        return None
    if not np.isin(kinds, (0, 1)).all():
        refuse_unknown(["this split_type"], "an XGBoost tree")
    codes, nodes, starts, sizes = (
        np.asarray(tree[f"categories{part}"], np.int64)
        for part in ("", "_nodes", "_segments", "_sizes")
    )
    in_order = (sizes >= 0).all() and np.array_equal(starts, np.cumsum(sizes) - sizes)
    if not (in_order and sizes.sum() == len(codes) and (codes >= 0).all()):
        raise ValueError("categories_segments does not fit the categories")
    if not np.array_equal(nodes, np.flatnonzero(kinds)):
        raise ValueError("categories_nodes does not fit split_type")
    sets = np.full(len(kinds), None)
    for node, start, size in zip(nodes, starts, sizes, strict=True):
        sets[node] = frozenset(codes[start : start + size].tolist())
    return sets


def read_codings(
    document: dict[str, Any], model: dict[str, Any], tested: dict[int, set[int]]
) -> dict[int, Coding]:
    types = document["learner"].get("feature_types") or ()
    columns = sorted({*tested, *(column for column, kind in enumerate(types) if kind == "c")})
    stored, codings = model.get("cats", {}).get("enc") or (), {}
    for column in columns:
        codes = tested.get(column, set())
        if stored and len(stored[column]["values"]):
            names, held_as = _names(stored[column], tuple(map(int, document["version"][:2])))
            codings[column] = Coding.of_names(names, None, held_as)
        else:
            # Codes usually run from 0 up, so a code that is in no set still occurred in training.
            dense = range(max(codes, default=0) + 1) if max(codes, default=0) < 256 else codes
            codings[column] = Coding.of_numbers(dense, BY_POSITION)
    return codings


def _names(stored: dict[str, Any], version: tuple[int, ...]) -> tuple[list[Any], str]:
    """The names, and the type that they must come in."""
    refuse_unknown(stored, "XGBoost's categories")
    values = np.asarray(stored["values"], np.int64)
    if "offsets" not in stored:
        dtype = _INTEGERS[int(stored["type"])]
        return values.astype(dtype).tolist(), dtype
    within_limit(len(stored["offsets"]) - 1, "categories in one feature")
    text, offsets = values.astype(np.uint8).tobytes(), list(map(int, stored["offsets"]))
    if offsets != sorted(offsets) or (offsets[0], offsets[-1]) != (0, len(text)):
        raise ValueError("the offsets do not fit the names of the categories")
    if version < (3, 4) and not text.isascii():
        raise BornAgainError(
            "XGBoost before version 3.4 may cut the names of categories in the wrong places unless "
            "they are ASCII, and some of this model's are not. Train it with a later version, or "
            "behind an OrdinalEncoder."
        )
    return [text[start:end].decode() for start, end in pairwise(offsets)], "category"
