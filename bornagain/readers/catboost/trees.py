"""CatBoost's trees and the columns that they test."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from bornagain.model.hashed_categories import UNNAMED, placeholder, placeholder_for
from bornagain.model.nodes import LEAF, Nodes
from bornagain.readers.catboost.binary import Document
from bornagain.readers.codings import IN_NO_SET, Coding
from bornagain.readers.known import refuse_unknown
from bornagain.readers.limits import SizeCounter, within_limit
from bornagain.readers.thresholds import from_float32_test

_LAST_FINITE = math.nextafter(2.0**128 - 2.0**103, 0)  # once it is rounded to float32


class _ByHash(dict[Any, float]):
    """Finds a value by its hash, in whichever type the steps of a Pipeline pass it on."""

    @cached_property
    def _codes(self) -> dict[str, float]:
        return {placeholder_for(name): code for name, code in self.items() if name == name}

    def get(self, value: Any, default: Any = None) -> Any:
        if value is None:
            return None  # which CatBoost refuses, and does not take for the text "None"
        return self._codes.get(placeholder_for(value), default) if value == value else math.nan


class TreeReader:
    """A row goes right if its float32 is above a border, or if its category has a split's hash."""

    def __init__(self, features: Document, n_outputs: int) -> None:
        self.numbers, self.categories = (
            {each["feature_index"]: each for each in features.get(key) or ()}
            for key in ("float_features", "categorical_features")
        )
        self.n_columns = len(self.numbers) + len(self.categories)
        self.n_outputs, self.counter = n_outputs, SizeCounter(max(2, n_outputs))
        # For each column of categories, the code of each hash that has been met.
        self.codes: dict[int, dict[str, int]] = {
            each["flat_feature_index"]: {} for each in self.categories.values()
        }

    def codings(self, names: list[Document]) -> dict[int, Coding]:
        """`names` are in a file that was saved with the training rows."""
        known = {placeholder(each["hash"]): str(each["value"]) for each in names}
        codings = {}
        for column, met in self.codes.items():
            within_limit(len(met), "categories in one feature")
            codes = {known.get(key, key): float(code) for key, code in met.items()}
            by_value = _ByHash(codes or {UNNAMED: IN_NO_SET})
            by_value[math.nan] = math.nan
            codings[column] = Coding(by_value, IN_NO_SET, hashed=True)
        return codings

    def even(self, tree: Document, place: str) -> tuple[Nodes, np.ndarray]:
        """A tree with one test per level. The first test sets the lowest bit of a leaf's number."""
        refuse_unknown(tree, "a CatBoost tree")
        splits = (tree["splits"] or [])[::-1]
        n_leaves = 2 ** min(len(splits), 40)
        self.counter.add(2 * n_leaves - 1)
        values = np.array(tree["leaf_values"], np.float64).reshape(n_leaves, self.n_outputs)
        tests = np.repeat(np.arange(len(splits) + 1), 2 ** np.arange(len(splits) + 1))
        left = np.where(tests < len(splits), 2 * np.arange(len(tests)) + 1, LEAF)
        nodes, order = self._nodes(splits, tests, left, place)
        return nodes, np.vstack([np.zeros_like(values[1:]), values])[order]

    def uneven(self, tree: Document, place: str) -> tuple[Nodes, np.ndarray]:
        found, splits, left = [tree], [], []
        self.counter.add(1)
        for node in found:
            refuse_unknown(node, "a CatBoost tree")
            left.append(len(found) if "split" in node else LEAF)
            if "split" in node:
                self.counter.add(2, n_trees=0)
                splits.append(node["split"])
                found += node["left"], node["right"]
        is_split, values = np.array(left) != LEAF, np.zeros((len(found), self.n_outputs))
        leaves = np.array([node["value"] for node in found if "split" not in node], np.float64)
        values[~is_split] = leaves.reshape(len(leaves), self.n_outputs)
        tests = np.where(is_split, np.cumsum(is_split) - 1, len(splits))
        nodes, order = self._nodes(splits, tests, np.array(left), place)
        return nodes, values[order]

    def _nodes(
        self, splits: list[Document], tests: np.ndarray, left: np.ndarray, place: str
    ) -> tuple[Nodes, np.ndarray]:
        """`tests` are each node's position in `splits`, and for a leaf the one after them."""
        described = [*map(self._test, splits), (LEAF, 0.0, False, None)]
        column, border, missing_left, codes = map(np.array, zip(*described, strict=True))
        threshold = np.minimum(from_float32_test(border.astype(np.float32)), _LAST_FINITE)
        has_set = codes.astype(bool)[tests]  # a set sends its members left, so the sides change
        return Nodes.checked(
            left=left + has_set,
            right=np.where(left == LEAF, LEAF, left + ~has_set),
            feature=column[tests],
            threshold=np.where(has_set, -np.inf, threshold[tests]),
            missing_left=missing_left[tests],
            codes=codes[tests] if has_set.any() else None,
            n_features=self.n_columns,
            place=place,
        )

    def _test(self, split: Document) -> tuple[int, float, bool, frozenset[int] | None]:
        if split["split_type"] == "OneHotFeature":
            column = self.categories[split["cat_feature_index"]]["flat_feature_index"]
            codes = self.codes[column]
            code = codes.setdefault(placeholder(split["value"]), len(codes))
            return column, 0.0, False, frozenset([code])
        refuse_unknown([split["split_type"]], "CatBoost's kinds of split")
        feature = self.numbers[split["float_feature_index"]]
        refuse_unknown([feature["nan_value_treatment"]], "CatBoost's ways with NaN")
        missing_right = feature["has_nans"] and feature["nan_value_treatment"] == "AsTrue"
        return feature["flat_feature_index"], float(split["border"]), not missing_right, None
