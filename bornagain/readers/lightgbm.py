"""LightGBM models, from the text that LightGBM saves."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.curves import EXP, LOGISTIC, Curve, Output, scaled
from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF, Nodes
from bornagain.readers.codings import tested_codes
from bornagain.readers.ensemble import (
    Ensemble,
    boosted_member,
    make_domain,
    sigmoid_bar,
)
from bornagain.readers.known import refuse_unknown
from bornagain.readers.lightgbm_categories import category_sets, read_codings
from bornagain.readers.limits import SizeCounter
from bornagain.readers.stored.records import Record
from bornagain.runtime.errors import BornAgainError

_ZERO = float(np.float32(1e-35))  # LightGBM takes anything this small for zero
_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8  # decision_type's bits

_PLAIN = ("regression", "regression_l1", "huber", "fair", "quantile", "mape")
_EXPONENTIAL = ("poisson", "gamma", "tweedie")

_Block = dict[str, str]


def read_lightgbm_regressor(model: Record) -> Ensemble:
    model.require_fitted("_Booster")
    return read_lightgbm_booster(model.part("_Booster")).as_regressor()


def read_lightgbm_classifier(model: Record) -> Ensemble:
    model.require_fitted("_Booster")
    if (model.get("_other_params") or {}).get("pred_early_stop"):
        raise BornAgainError(
            "This LGBMClassifier has pred_early_stop, which cannot be reproduced. "
            "Call set_params(pred_early_stop=False)."
        )
    ensemble = read_lightgbm_booster(model.part("_Booster"))
    ensemble = ensemble.as_classifier(str(model.get("objective")))
    arithmetic = ensemble.forest.arithmetic
    # This attribute came with `decision_function`, in version 4.7.
    if arithmetic.output and model.has("_fitted_with_feature_names"):
        arithmetic = replace(arithmetic, output=replace(arithmetic.output, margin=()))
        ensemble = replace(ensemble, forest=replace(ensemble.forest, arithmetic=arithmetic))
    return ensemble.labelled(model.part("_le")["classes_"])


def read_lightgbm_booster(booster: Record) -> Ensemble:
    text = booster.text("_handle" if booster.has("_handle") else "handle")
    return read_lightgbm_text(text, booster.count("best_iteration"))


def read_lightgbm_text(text: str, best_iteration: int = 0) -> Ensemble:
    """A saved model: its first `best_iteration` rounds if that is positive, and otherwise all."""
    header, *trees = _blocks(text)
    refuse_unknown(header, "LightGBM's header")
    if header.get("version", "v4") not in ("v2", "v3", "v4"):
        refuse_unknown([f"version={header['version']}"], "LightGBM's header")
    domain = _domain(header)
    n_outputs = int(header["num_tree_per_iteration"])
    counter = SizeCounter(max(2, n_outputs))
    listed = len(header["tree_sizes"].split()) if "tree_sizes" in header else len(trees)
    if n_outputs < 1 or len(trees) % n_outputs or listed != len(trees):
        raise ValueError("some trees are missing")
    if best_iteration > 0:
        trees = trees[: best_iteration * n_outputs]
    arithmetic = _arithmetic(header, n_outputs, len(trees) // n_outputs)
    for tree in trees:
        counter.add(2 * tree["leaf_value"].count(" ") + 1)
    members = tuple(
        boosted_member(*_tree(tree, domain, f"Tree {number}"), number % n_outputs, n_outputs)
        for number, tree in enumerate(trees)
    )
    classes, routes = tuple(range(counter.n_classes)), (True,) * len(domain)
    forest = Forest(domain, classes, members, "boosted", routes, arithmetic, round_size=n_outputs)
    forest = forest.with_missing(_trained_with_missing(trees))
    ranges = dict.fromkeys(_missing_at_zero(trees), (-_ZERO, _ZERO))
    infos = header.get("feature_infos", "").split()[: len(domain)]
    codings = read_codings(text, infos, tested_codes(members), domain)
    return Ensemble(
        forest, ranges, _ZERO, sparse_missing=True, rounds_integers=True, codings=codings
    )


def _blocks(text: str) -> list[_Block]:
    """The header's `key=value` lines, then each tree's."""
    body, end, rest = text.partition("end of trees")
    if not end or ("parameters:" in rest and "end of parameters" not in rest):
        raise ValueError(f"the line 'end of {'parameters' if end else 'trees'}' is missing")
    blocks: list[_Block] = [{}]
    counter = SizeCounter(1)
    for line in re.finditer(r"[^\r\n]+", body):
        key, _, value = line[0].strip().partition("=")
        if key == "Tree":
            counter.add(0)
            blocks.append({})
        if key:
            blocks[-1][key] = value
    return blocks


def _domain(header: _Block) -> Domain:
    names = [name for name in header["feature_names"].split(" ") if name]
    made_up = all(name == f"Column_{index}" for index, name in enumerate(names))
    if int(header["max_feature_idx"]) + 1 != len(names):
        raise ValueError("max_feature_idx does not fit feature_names")
    return make_domain(len(names), None if made_up else names)


def _arithmetic(header: _Block, n_outputs: int, n_rounds: int) -> Arithmetic:
    objective, *options = header.get("objective", "custom").split()
    divisor = float(n_rounds) if "average_output" in header else 1.0
    if objective in ("binary", "cross_entropy", "multiclass", *_PLAIN, *_EXPONENTIAL):
        refuse_unknown((option.partition(":")[0] for option in options), "LightGBM's objective")
    if objective == "multiclass" and n_outputs > 1:
        return Arithmetic(divisor=divisor, softmax=True)
    if objective in ("binary", "cross_entropy") and n_outputs == 1:
        slope = float(dict(option.split(":") for option in options).get("sigmoid", 1))
        if not 1e-9 < slope < math.inf:
            raise ValueError("the sigmoid is not a positive number")
        bar = sigmoid_bar(lambda total: 1 / (1 + math.exp(-slope * (total / max(divisor, 1)))))
        return Arithmetic((bar, 0.0), divisor, output=Output((scaled(slope), LOGISTIC)))
    if objective in (*_PLAIN, *_EXPONENTIAL) and n_outputs == 1:
        root = (Curve("square"),) if "sqrt" in options else ()
        curves = (EXP,) if objective in _EXPONENTIAL else root
        return Arithmetic(divisor=divisor, output=Output(curves, regression=True))
    raise BornAgainError(
        f"This LightGBM model has the objective {objective[:40]}, which cannot be converted. "
        "Train it with the objective 'binary', 'multiclass' or 'regression'."
    )


def _numbers(tree: _Block, key: str, dtype: Any) -> np.ndarray:
    return np.array(tree.get(key, "").split(), dtype)


def _tree(tree: _Block, domain: Domain, place: str) -> tuple[Nodes, np.ndarray]:
    """The nodes and their values. LightGBM numbers splits from 0 up, and leaves from -1 down."""
    if tree.get("is_linear", "0") != "0":
        raise BornAgainError(
            "This LightGBM model has linear trees, whose leaves are not constant. "
            "Train it with linear_tree=False."
        )
    values, threshold = (_numbers(tree, key, np.float64) for key in ("leaf_value", "threshold"))
    feature, kind, left, right = (
        _numbers(tree, key, np.int64)
        for key in ("split_feature", "decision_type", "left_child", "right_child")
    )
    n_splits = int(tree["num_leaves"]) - 1
    lengths = {len(values) - 1, *map(len, (threshold, feature, kind, left, right))}
    if lengths != {n_splits} or (np.maximum(left, right) >= n_splits).any():
        raise BornAgainError(f"{place}: its lines do not fit num_leaves. The file is damaged.")
    refuse_unknown(tree, "a LightGBM tree")
    if ((kind < 0) | (kind >= _ZERO_IS_MISSING + _NAN_IS_MISSING)).any():
        refuse_unknown(["this decision_type"], "a LightGBM tree")
    has_default = (kind & (_ZERO_IS_MISSING | _NAN_IS_MISSING)) != 0
    missing_left = np.where(has_default, (kind & _DEFAULT_LEFT) != 0, threshold >= 0)
    on_sets, sets = np.flatnonzero(kind & _CATEGORICAL), None
    if len(on_sets):
        sets = np.full(n_splits + len(values), None)
        sets[on_sets], missing_left[on_sets] = category_sets(tree, threshold[on_sets]), False

    def with_leaves(splits: np.ndarray, leaf: Any) -> np.ndarray:
        return np.append(splits, np.full(len(values), leaf))

    nodes, order = Nodes.checked(
        left=with_leaves(np.where(left < 0, n_splits + ~left, left), LEAF),
        right=with_leaves(np.where(right < 0, n_splits + ~right, right), LEAF),
        feature=with_leaves(feature, LEAF),
        threshold=with_leaves(threshold, 0.0),
        missing_left=with_leaves(missing_left, False),
        n_features=len(domain),
        place=place,
        codes=sets,
    )
    return nodes, np.append(np.zeros(n_splits), values)[order]


def _features_and_kinds(trees: list[_Block]) -> tuple[np.ndarray, np.ndarray]:
    feature, kind = (
        np.concatenate([_numbers(tree, key, np.int64) for tree in trees])
        for key in ("split_feature", "decision_type")
    )
    return feature, kind


def _trained_with_missing(trees: list[_Block]) -> list[int]:
    """The tested features for which LightGBM made a bin of missing values."""
    feature, kind = _features_and_kinds(trees)
    return np.unique(feature[(kind & _NAN_IS_MISSING) != 0]).tolist()


def _missing_at_zero(trees: list[_Block]) -> list[int]:
    """The features for which zero counts as missing."""
    feature, kind = _features_and_kinds(trees)
    feature, kind = (array[(kind & _CATEGORICAL) == 0] for array in (feature, kind))
    at_zero = (kind & _ZERO_IS_MISSING) != 0
    if np.isin(feature[~at_zero], feature[at_zero]).any():
        raise BornAgainError(
            "This LightGBM model was trained partly with zero_as_missing and partly without, "
            "which cannot be converted. Train it with one setting."
        )
    return np.unique(feature[at_zero]).tolist()
