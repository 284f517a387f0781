"""`load_forest`: choose the reader for a model or a model file."""

import json
import math
import os
import re
from collections.abc import Iterable
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from bornagain.model import tree_file
from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.origin import Origin
from bornagain.model.outputs import is_lone_tree, is_regressor
from bornagain.model.refusals import taken_rows
from bornagain.model.rows import decode
from bornagain.model.tree import Tree
from bornagain.readers.bundles import logged_model, only_model
from bornagain.readers.catboost import read_catboost_document
from bornagain.readers.catboost.binary import MAGIC, binary_document
from bornagain.readers.checks import Types, cut_and_checked, grouped_and_checked, linked
from bornagain.readers.codings import open_to_more_names
from bornagain.readers.cutoffs import chosen_cutoff
from bornagain.readers.dummies import Declared, as_mapping, declared_in
from bornagain.readers.lightgbm import read_lightgbm_text
from bornagain.readers.lightgbm_categories import Rows, placing_by
from bornagain.readers.limits import naming, parse_json, untrusted
from bornagain.readers.paper import read_paper_forest
from bornagain.readers.saved_tree import tree_as_forest
from bornagain.readers.scikit import read_estimator, read_object
from bornagain.readers.stored.compression import unpacked
from bornagain.readers.stored.pickles import read_pickle
from bornagain.readers.stored.skops import read_skops
from bornagain.readers.stored.ubjson import is_ubjson, read_ubjson
from bornagain.readers.xgboost import read_xgboost_document
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_size, read_bytes

_PICKLE = re.compile(rb"\x80|c[\w.]+\n[\w.]+\n[pq(]")
_HEAD = 10_000  # characters in which a text format has to show itself
_FORMATS = (
    "Give a scikit-learn model as .joblib, .pkl or .skops, an XGBoost, LightGBM or CatBoost model "
    "from save_model, a forest in the paper's text format, or a saved born-again tree."
)
_ONNX = re.compile(rb"onnx|ONNX|TreeEnsemble")
_IS_ONNX = (
    "This is an ONNX file, which rounds the model's numbers and so may decide differently. "
    "Give the model that it was made from, saved with joblib.dump or its own save_model."
)
_IS_DILL = (
    "The file was saved with dill, which can store code, and code from a file is never run. "
    "If you trust it, open it with dill.load, and give that model or save it with joblib.dump."
)
_XGBOOST_DUMP = (
    "This is the output of XGBoost's dump_model, which leaves out the starting score and the "
    "objective. Save the model with model.save_model('model.json')."
)
_LIGHTGBM_DUMP = (
    "This is the output of LightGBM's dump_model, which LightGBM cannot load either. "
    "Save the model with model.booster_.save_model('model.txt')."
)


def load_forest(
    source: Any,
    vote: str | None = None,
    n_trees: int | None = None,
    missing: Iterable[str | int] | None = None,
    *,
    threshold: float | None = None,
    positive: Label | None = None,
    bands: Iterable[float] | None = None,
    dummies: Declared | None = None,
    data: Any = None,
) -> Forest:
    """Read a fitted model, or the path of a model file or of an MLflow folder.

    A dict that holds one model stands for that model. Reading a file never runs code from it.

    `vote` is "soft" or "hard", by default the model's own. `n_trees` keeps only the first trees.
    `missing` names the features whose missing values the converted tree must decide as well.

    With `threshold`, the class `positive` is given where its probability is at least that. By
    default it is the second class in the model's order. `bands` are edges that cut this
    probability, or a regressor's prediction, into the classes, lowest first. A value on an edge is
    in the upper band.

    `dummies` names the features that `pandas.get_dummies` spread over 0/1 columns, or maps each to
    its categories. Each becomes one feature again, and rows may then come in either form.

    `data` are rows that give the features their names and missing values, as they do in `convert`.
    """
    cutoff = chosen_cutoff(threshold, bands, positive)
    forest = read_model(source, data, n_trees)
    if dummies is not None and (declared := as_mapping(dummies)):
        forest = grouped_and_checked(forest, declared)
    if cutoff is not None:
        forest = cut_and_checked(forest, cutoff)
    elif is_regressor(forest) and forest.cutoff is None:
        raise BornAgainError(
            "This model is a regressor, so it decides nothing until its prediction is cut into "
            "ranges. Give their edges as bands: load_forest(model, bands=[100, 200]), or "
            "--bands 100 200."
        )
    if n_trees is not None:
        forest = forest.first(n_trees)
    if vote is not None:
        forest = forest.with_vote(vote)
    if missing is not None:
        keys = [missing] if isinstance(missing, str | int) else missing
        forest = forest.with_missing(map(forest.domain.chosen, keys))
    return forest if data is None else forest.with_data(taken_rows(forest, data))[0]


def load_as_claimed(source: Any, claim: Claim) -> Forest:
    """A model with the vote and the cut-off that a tree or rules were made for."""
    forest, cutoff = read_model(source), claim.cutoff
    if cutoff is None or cutoff.own or cutoff == forest.cutoff or is_lone_tree(forest):
        return load_forest(forest, claim.vote)
    return load_forest(
        forest,
        claim.vote,
        threshold=cutoff.threshold,
        positive=forest.scored[0] if cutoff.of_first else None,
        bands=cutoff.bands or None,
    )


def read_model(source: Any, data: Any = None, n_trees: int | None = None) -> Forest:
    """The whole model as it is. `data` and `n_trees` only settle what it leaves open.

    `data` are rows, a function that gives them, or the `Domain` of a tree or rules of this model.
    They show which of LightGBM's columns are categories. `n_trees` says where an XGBoost file ends.
    """
    if isinstance(source, Forest):
        return open_to_more_names(source)
    if isinstance(source, Tree):
        return open_to_more_names(tree_as_forest(source))
    if not isinstance(source, str | os.PathLike):
        model = only_model(source)
        reread = partial(_read_fitted, model, _rows_of(data))
        return linked(reread({}), model, reread)
    if (logged := logged_model(Path(source))) is not None:
        n_rounds = math.inf if logged.as_booster else 0  # all rounds, or up to the best
        return read_model_file(read_bytes(logged.path), logged.path.name, data, n_rounds)
    chosen = n_trees if isinstance(n_trees, Integral) else None
    return read_model_file(read_bytes(source), Path(source).name, data, chosen)


def _rows_of(data: Any) -> Rows:
    if isinstance(data, Domain):
        return partial(decode, data, np.empty((0, len(data))))
    return data if callable(data) else lambda: data


def _read_fitted(model: Any, rows: Rows, types: Types) -> Forest:
    with placing_by(rows):
        return open_to_more_names(read_estimator(model, types))


def with_features_of(forest: Forest, domain: Domain) -> Forest:
    """A model with the dummies and the categories' names that a tree or rules were made with."""
    own = forest.domain
    if (
        own.named
        and not own.input_types.dummies
        and len(own) == len(domain.input_types.spread_names)
    ):
        forest = load_forest(forest, dummies=declared_in(domain))
    return forest.restated(domain=forest.domain.named_like(domain))


def read_model_file(
    content: bytes, name: str, data: Any = None, n_trees: float | None = None
) -> Forest:
    """Read the bytes of a model file, whose content tells its format. `name` is for messages.

    `data` and `n_trees` are as in `read_model`.
    """
    check_size(len(content), name)
    reread, rows = None, _rows_of(data)
    with untrusted(name), placing_by(rows):
        content = unpacked(content, name)
        if _PICKLE.match(content) or content.startswith(b"PK"):
            reread = partial(_read_stored, content, name, rows)
            forest = reread({})
        elif content.startswith(MAGIC):
            with naming(name):
                forest = read_catboost_document(binary_document(content)).alone()
        elif is_ubjson(content):
            with naming(name):
                forest = read_xgboost_document(read_ubjson(content), n_trees).alone()
        elif content.startswith(b"\x08") and _ONNX.search(content):
            raise BornAgainError(f"{name}: {_IS_ONNX}")
        else:
            text = content.decode(json.detect_encoding(content), errors="replace")
            forest = _read_text(text, name, n_trees)
    return linked(open_to_more_names(forest).restated(origin=Origin.FILE), reread=reread)


def _read_stored(content: bytes, name: str, rows: Rows, types: Types) -> Forest:
    try:
        with untrusted(name), placing_by(rows):
            stored = read_skops(content, name) if content.startswith(b"PK") else None
            with naming(name):
                model = only_model(read_pickle(content) if stored is None else stored)
                return open_to_more_names(read_object(model, types))
    except BornAgainError as error:
        if b"dill._dill" not in content:
            raise
        # An error with a cause calls the file damaged, which it need not be.
        cause = f"{name} could not be read." if error.__cause__ else str(error)
        raise BornAgainError(f"{cause} {_IS_DILL}") from None


def _read_text(text: str, name: str, n_trees: float | None) -> Forest:
    head = text[:_HEAD].lstrip()
    if re.search(r"NB_TREES|NB_NODES|DATASET_NAME", head) and not head.startswith("{"):
        return read_paper_forest(text, name)
    is_json, is_lightgbm = head.startswith(("{", "[")), "max_feature_idx=" in head
    if (is_json or is_lightgbm) and "\N{REPLACEMENT CHARACTER}" in text:
        raise BornAgainError(f"{name} is damaged, or not in UTF-8. Save the model again.")
    if is_json:
        return _read_json(text, name, n_trees)
    if is_lightgbm:
        with naming(name):
            return read_lightgbm_text(text).alone()
    raise _unread(head, name)


def _read_json(text: str, name: str, n_trees: float | None) -> Forest:
    with naming(name):
        document = parse_json(text)
        if isinstance(document, dict) and "learner" in document:
            return read_xgboost_document(document, n_trees).alone()
        if isinstance(document, dict) and "features_info" in document:
            return read_catboost_document(document).alone()
        if isinstance(document, dict) and "tree_info" in document:
            raise BornAgainError(_LIGHTGBM_DUMP)
    if isinstance(document, dict) and document.get("format") == tree_file.FORMAT:
        del document  # it is parsed again, more strictly
        return tree_as_forest(tree_file.from_json(text, name))
    raise _unread(text[:_HEAD], name)


def _unread(head: str, name: str) -> BornAgainError:
    """Say what a file is, where it is something that people mistake for a model file."""
    if not head:
        return BornAgainError(f"{name} is empty. Save the model again.")
    if re.match(r"booster\[0\]|0:(\[|leaf)", head) or '"nodeid"' in head:
        return BornAgainError(f"{name}: {_XGBOOST_DUMP}")
    if head.startswith("binf") or ("\0" in head and "gbtree" in head):
        return BornAgainError(
            f"{name} is in XGBoost's old binary format. Open it with the XGBoost that made it, "
            "and call model.save_model('model.json')."
        )
    if re.search(r"^flavors:", head, re.M):
        return BornAgainError(
            f"{name} only describes an MLflow model. Give its folder, or the model's file in it, "
            "such as model.pkl."
        )
    if head.startswith("version https://git-lfs"):
        return BornAgainError(f"{name} is only a Git LFS pointer. Fetch it with git lfs pull.")
    return BornAgainError(f"{name} is not a model file that can be read. {_FORMATS}")
