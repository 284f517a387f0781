"""CatBoost models on numbers and one-hot categories."""

import math
from typing import Any

import numpy as np

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.curves import LOGISTIC, Curve, Output
from bornagain.model.features import Domain, Label, list_some
from bornagain.model.forest import Forest, Member
from bornagain.model.outputs import VALUE
from bornagain.model.region import LARGEST
from bornagain.readers.catboost.binary import Document, binary_document
from bornagain.readers.catboost.trees import TreeReader
from bornagain.readers.ensemble import Ensemble, boosted_member, make_domain
from bornagain.readers.known import refuse_unknown
from bornagain.readers.limits import parse_json
from bornagain.readers.stored.records import Record
from bornagain.readers.thresholds import last_passing
from bornagain.runtime.errors import BornAgainError

_BINARY, _MULTICLASS = ("Logloss", "CrossEntropy", "Focal"), ("MultiClass", "MultiClassOneVsAll")
_REGRESSION = ("RMSE", "MAE", "MAPE", "Quantile", "Huber", "Expectile", "LogCosh")


def read_catboost_model(model: Record) -> Ensemble:
    model.require_fitted("__model")
    return read_catboost_document(binary_document(bytes(memoryview(model["__model"]))))


def read_catboost_document(document: Document) -> Ensemble:
    refuse_unknown(document, "CatBoost's model")
    features, notes = document["features_info"], document["model_info"]
    _refuse_derived_features(features)
    classes, n_outputs = _classes(notes)
    reader, is_even = TreeReader(features, n_outputs), "oblivious_trees" in document
    domain, members = _domain(reader), []
    for number, tree in enumerate(document["oblivious_trees" if is_even else "trees"]):
        nodes, values = (reader.even if is_even else reader.uneven)(tree, f"Tree {number}")
        lone = n_outputs == 1
        members.append(boosted_member(nodes, values[:, 0], 0, 1) if lone else Member(nodes, values))
    scale, biases = document.get("scale_and_bias", (1, 0))
    arithmetic = _arithmetic(float(scale), np.array(biases, np.float64).ravel(), n_outputs, notes)
    routes = tuple(column not in reader.codes for column in range(len(domain)))
    forest = Forest(domain, classes, tuple(members), "boosted", routes, arithmetic)
    with_gaps = [each["flat_feature_index"] for each in reader.numbers.values() if each["has_nans"]]
    forest = forest.with_missing(with_gaps)
    codings = reader.codings(features.get("cat_features_hash") or [])
    return Ensemble(forest, sparse_missing=True, codings=codings)


def _refuse_derived_features(features: Document) -> None:
    if ctrs := features.get("ctrs"):
        used = {element.get("cat_feature_index") for ctr in ctrs for element in ctr["elements"]}
        names = [
            each.get("feature_id") or each["flat_feature_index"]
            for each in features["categorical_features"]
            if each["feature_index"] in used
        ]
        raise BornAgainError(
            f"This CatBoost model uses category statistics (CTRs) of {list_some(names)}, which "
            "cannot be converted. Train it with one_hot_max_size at least the number of "
            "categories (255 at most), or behind a TargetEncoder."
        )
    for kind in ("text", "embedding", "estimated"):
        if features.get(f"{kind}_features"):
            raise BornAgainError(
                f"This CatBoost model has {kind} features, which cannot be converted. "
                "Train it on numbers and categories only."
            )
    refuse_unknown(features, "CatBoost's features")


def _domain(reader: TreeReader) -> Domain:
    described = [*reader.numbers.values(), *reader.categories.values()]
    names = {each["flat_feature_index"]: each.get("feature_id", "") for each in described}
    listed = [names[column] for column in range(len(described))]
    made_up = all(name in ("", str(column)) for column, name in enumerate(listed))
    return make_domain(len(listed), None if made_up else listed)


def _note(notes: Document, key: str) -> Document:
    value = notes.get(key, {})
    return parse_json(value) if isinstance(value, str) else value


def _loss(notes: Document) -> str:
    return str(_note(notes, "params").get("loss_function", {}).get("type", "of its own"))


def _classes(notes: Document) -> tuple[tuple[Label, ...], int]:
    """The classes, and how many scores the trees have for them."""
    loss = _loss(notes)
    if loss in _REGRESSION:
        return VALUE, 1
    if loss not in _BINARY + _MULTICLASS:
        raise BornAgainError(
            f"This CatBoost model has the loss function {loss[:40]}, which cannot be converted. "
            "Train it with Logloss, MultiClass or RMSE."
        )
    labels = _note(notes, "class_params") or _note(notes, "multiclass_params")
    places = [0, 1] if loss in _BINARY else [int(each) for each in labels["class_to_label"]]
    names: list[Any] = labels.get("class_names") or []
    classes = [names[place] for place in places] if names else places
    if labels.get("class_label_type") == "Float":
        classes = [float(each) for each in classes]
    return tuple(classes), 1 if loss in _BINARY else len(classes)


def _arithmetic(scale: float, biases: np.ndarray, n_outputs: int, notes: Document) -> Arithmetic:
    """CatBoost adds the trees up first, and then applies the scale and the bias."""
    if n_outputs > 1 and scale == 1 and not biases.any():
        return Arithmetic(link="softmax" if _loss(notes) == "MultiClass" else "logistic")
    if n_outputs > 1 or not 0 < scale < math.inf:
        raise BornAgainError(
            "This CatBoost model has a scale or a bias that cannot be reproduced. Train it "
            "without boost_from_average, and do not call set_scale_and_bias."
        )
    (bias,) = biases.tolist()
    raw = Curve("linear", (scale, bias))
    if _loss(notes) in _REGRESSION:
        return Arithmetic(output=Output((raw,), regression=True))
    probability = float(notes.get("binclass_probability_threshold", 0.5))
    if not 0 < probability < 1:
        raise BornAgainError(
            f"This CatBoost model has the probability threshold {probability}, so it always gives "
            "one class. Set one between 0 and 1."
        )
    least = -math.log(1 / probability - 1)
    bar = last_passing(lambda total: scale * total + bias <= least, -LARGEST, LARGEST).item()
    return Arithmetic((bar, 0.0), output=Output((raw, LOGISTIC)))
