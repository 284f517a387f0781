"""OneHotEncoder and OrdinalEncoder, which make the features that they encode categorical."""

import math
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bornagain.model.features import Domain
from bornagain.readers.codings import Coding, as_key, coded
from bornagain.readers.columns import Column, Step
from bornagain.readers.limits import within_limit
from bornagain.readers.stored.records import Record, plain, scalars
from bornagain.runtime.errors import BornAgainError

_NO_COLUMN = -1.0  # the code of a value for which every one-hot column is zero


class Encodings:
    """The user's features, which learn their categories from the first encoder that they meet."""

    def __init__(self, domain: Domain) -> None:
        self.named, self.features = domain.named, list(domain.features)
        self.n_categories = 0

    def domain(self) -> Domain:
        return Domain(tuple(self.features), self.named)

    def expect_gaps(self, imputer: Record, columns: list[Column]) -> None:
        """A feature whose empty cells an imputer fills is meant to have some."""
        (marker,) = scalars([imputer["missing_values"]])
        for column in columns if marker is None or marker != marker else ():
            if not column.encoded:
                self.features[column.feature] = replace(self.features[column.feature], missing=True)

    def one_hot(self, encoder: Record, columns: list[Column]) -> list[Column]:
        drops = encoder.get("_drop_idx_after_grouping")
        drops = encoder.get("drop_idx_") if drops is None else drops
        drops = [None] * len(columns) if drops is None else scalars(drops)
        encoded = []
        for index, (column, drop) in enumerate(zip(columns, drops, strict=True)):
            categories = self.categories(encoder, index)
            groups = _groups(encoder, index) or range(len(categories))
            codes = dict(zip(categories, map(float, groups), strict=True))
            unknown = _one_hot_unknown(encoder, index)
            column = self.encode(encoder, column, codes, unknown, ordered=False)
            column = replace(column, sparse=bool(encoder["sparse_output"]))
            for code in sorted(set(groups) - {drop}):
                encoded.append(column.then(Step(partial(np.equal, code))))
            within_limit(len(encoded), "features")
        return encoded

    def ordinal(self, encoder: Record, columns: list[Column]) -> list[Column]:
        refuses = encoder.text("handle_unknown") == "error"
        held = partial(_held_in, _output_type(encoder))
        unknown = None if refuses else held([encoder.number("unknown_value")])[0]
        encoded = []
        for index, column in enumerate(columns):
            categories = self.categories(encoder, index)
            groups = _groups(encoder, index) or range(len(categories))
            codes = dict(zip(categories, held(list(groups)), strict=False))  # NaN has no group
            if math.nan in categories:
                codes[math.nan] = held([encoder.number("encoded_missing_value")])[0]
            encoded.append(self.encode(encoder, column, codes, unknown, ordered=True))
        return encoded

    def categories(self, encoder: Record, index: int) -> list[Any]:
        categories = plain(encoder["categories_"][index])
        self.n_categories += within_limit(len(categories), "categories in one feature")
        within_limit(self.n_categories, "preprocessing steps over all columns")
        keys = [as_key(category) for category in scalars(categories)]
        if -(2**63) in keys:
            raise BornAgainError(
                "An encoder has the lowest integer among its categories, which is what an empty "
                "cell becomes when it is cast to an integer. Make that column text or floats, and "
                "fit the model again."
            )
        return keys

    def encode(
        self,
        encoder: Record,
        column: Column,
        codes: dict[Any, Any],
        unknown: float | None,
        ordered: bool,
        met_gaps: bool | None = None,
    ) -> Column:
        """`met_gaps` says whether training had missing values. By default, `codes` shows that."""
        met_gaps = None in codes or math.nan in codes if met_gaps is None else met_gaps
        coding, index = Coding(codes, unknown, ordered=ordered), column.feature
        column, self.features[index] = coded(column, self.features[index], coding, encoder.title)
        if met_gaps and not column.binned:
            self.features[index] = replace(self.features[index], missing=True)
        dtype = _output_type(encoder)
        floats = dtype.kind == "f"
        narrow = floats and dtype.itemsize < 8
        return replace(
            column, by_encoder=True, sparse=False, dtype=dtype, floats=floats, narrow=narrow
        )


def _groups(encoder: Record, index: int) -> list[int] | None:
    """Each category's code, if infrequent ones share the last."""
    if not encoder.get("_infrequent_enabled"):
        return None
    groups = plain(encoder["_default_to_infrequent_mappings"][index])
    return None if groups is None else scalars(groups[: len(plain(encoder["categories_"][index]))])


def _one_hot_unknown(encoder: Record, index: int) -> float | None:
    policy, groups = encoder.text("handle_unknown"), _groups(encoder, index)
    if policy == "error" or (policy == "warn" and groups and encoder.version < (1, 9)):
        return None  # what "warn" did with infrequent categories changed between versions
    return float(max(groups)) if groups and policy != "ignore" else _NO_COLUMN


def _output_type(encoder: Record) -> np.dtype:
    """An encoder's `dtype`, which is a name, a class or a dtype, or the record of one."""
    has_option = encoder.kind in ("sklearn.OneHotEncoder", "sklearn.OrdinalEncoder")
    dtype = encoder["dtype"] if has_option else "float64"
    if isinstance(dtype, Record):
        dtype = dtype.args[0] if dtype.args else dtype.name
    name = dtype if isinstance(dtype, str) else getattr(dtype, "name", None) or dtype.__name__
    if name in np.sctypeDict or re.fullmatch(r"[<=|]?[biufO][1248]?", name):
        found = np.dtype(name)
        if found.kind in "biufO":
            return np.dtype(np.float64) if found.kind == "O" else found
    raise BornAgainError(
        f"The Pipeline's {encoder.title} has dtype={name[:40]}, which cannot be reproduced "
        "exactly. Leave it at its default."
    )


def _held_in(dtype: np.dtype, codes: list[float]) -> list[float]:
    """Codes as a narrow type holds them: integers wrap round, and floats are rounded."""
    numbers = np.array(codes)
    numbers = numbers if dtype.kind == "f" else numbers.astype(np.int64)
    return numbers.astype(dtype).astype(np.float64).tolist()


def target_encode(encoder: Record, columns: list[Column], encodings: Encodings) -> list[Column]:
    """A category that the encoder never saw gets the target's mean."""
    if encoder.text("target_type_") == "multiclass":
        means = scalars(encoder["target_mean_"])
    else:
        means = [encoder.number("target_mean_")]
    within_limit(len(columns) * len(means), "features")
    encoded = []
    for index, column in enumerate(columns):
        for output, mean in enumerate(means):
            numbers = plain(encoder["encodings_"][index * len(means) + output]).astype(float)
            codes = dict(zip(encodings.categories(encoder, index), numbers.tolist(), strict=True))
            encoded.append(encodings.encode(encoder, column, codes, mean, ordered=False))
    return encoded
