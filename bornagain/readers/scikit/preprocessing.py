"""Follow each of the user's features through a Pipeline, to the columns that its model sees."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from bornagain.model.features import Domain
from bornagain.readers.columns import Column
from bornagain.readers.limits import within_limit
from bornagain.readers.scikit import category_encoders
from bornagain.readers.scikit.bins import binarize, discretize
from bornagain.readers.scikit.curves import apply_function, power_transform, quantile_transform
from bornagain.readers.scikit.encoders import Encodings, target_encode
from bornagain.readers.scikit.numeric import SCALERS, common_type, impute, scale, weigh
from bornagain.readers.scikit.selectors import SELECTORS, kept_columns, takes_missing, with_width
from bornagain.readers.scikit.trees import input_domain
from bornagain.readers.stored.records import Record, as_record, scalars
from bornagain.runtime.errors import BornAgainError

PIPELINES = ("sklearn.Pipeline", "imblearn.Pipeline")
_SAMPLERS = ("imblearn.over_sampling", "imblearn.under_sampling", "imblearn.combine")
_ON_NUMBERS = {
    **dict.fromkeys(SCALERS, scale),
    "SimpleImputer": impute,
    "KBinsDiscretizer": discretize,
    "Binarizer": binarize,
    "FunctionTransformer": apply_function,
    "PowerTransformer": power_transform,
    "QuantileTransformer": quantile_transform,
}
_ENCODERS = ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
_STEPS = {f"sklearn.{name}" for name in ("ColumnTransformer", *_ON_NUMBERS, *_ENCODERS, *SELECTORS)}
_SUPPORTED = (
    "A Pipeline may hold scikit-learn's scalers, encoders, feature selectors and other steps on "
    "one column at a time, and most of category_encoders. Train without that step, or convert the "
    "model alone, pipeline[-1], to get a tree on the transformed columns."
)


def pipeline_steps(pipeline: Record) -> list[Any]:
    """The steps that take part in a prediction, which imbalanced-learn's samplers do not."""
    steps = [step for _, step in pipeline["steps"]]
    if pipeline.kind == "imblearn.Pipeline":
        return [step for step in steps[:-1] if not _is_sampler(as_record(step))] + steps[-1:]
    return steps


def _is_sampler(step: Record) -> bool:
    return step.module.startswith(_SAMPLERS) or step.kind == "imblearn.FunctionSampler"


def read_preprocessing(
    steps: list[Any], types: Mapping[str, np.dtype]
) -> tuple[list[Column], Domain] | None:
    """The columns that some steps give and the features behind them, or None if they do nothing.

    `types` are the number types of the features that do not come as float64.
    """
    walk = _ColumnTracer(types)
    columns = walk.through_all(steps, None)
    if columns is None or walk.encodings is None:
        return None
    domain, columns = walk.encodings.domain(), columns + walk.unused
    if not domain.named:
        return columns, domain
    # A column that the Pipeline drops, such as a name or an ID, is no feature of the tree.
    used = sorted({column.feature for column in columns})
    position = {feature: index for index, feature in enumerate(used)}
    columns = [replace(column, feature=position[column.feature]) for column in columns]
    return columns, Domain(tuple(domain.features[feature] for feature in used))


class _ColumnTracer:
    """Columns are None until the first step that does something tells what the features are."""

    def __init__(self, types: Mapping[str, np.dtype]) -> None:
        self.types = types
        self.encodings: Encodings | None = None
        self.unused: list[Column] = []
        self.work = 0

    def through_all(self, steps: list[Any], columns: list[Column] | None) -> list[Column] | None:
        for step in steps:
            columns = self.through(step, columns)
        return columns

    def through(self, value: Any, columns: list[Column] | None) -> list[Column] | None:
        self._count(len(columns or ()))
        if value is None or (isinstance(value, str) and value == "passthrough"):
            return columns
        step = as_record(value)
        if step.kind in PIPELINES:
            return self.through_all(pipeline_steps(step), columns)
        if step.kind == "sklearn.FrozenEstimator":
            return self.through(step["estimator"], columns)
        step = with_width(step) if step.kind == "sklearn.SelectFromModel" else step
        is_identity = step.kind == "sklearn.FunctionTransformer" and not step.has("func")
        if is_identity and not step.has("n_features_in_"):
            return columns
        if (
            not is_identity
            and step.kind not in _STEPS
            and step.kind not in category_encoders.READERS
        ):
            raise BornAgainError(
                f"The Pipeline's {step.title} step cannot be reproduced exactly. {_SUPPORTED}"
            )
        step.require_fitted("n_features_in_")
        if columns is None or self.encodings is None:
            self.encodings = Encodings(input_domain(step))
            columns = [
                Column(index, dtype=self.types.get(feature.name, np.dtype(np.float64)))
                for index, feature in enumerate(self.encodings.features)
            ]
        if step.count("n_features_in_") != len(columns):
            raise BornAgainError(
                f"The Pipeline's {step.title} step was fitted on other columns than it is given. "
                "Fit the Pipeline as a whole."
            )
        columns = columns if is_identity else self._transform(step, columns, self.encodings)
        within_limit(len(columns), "features")
        self._count(len(columns))
        return columns

    def _count(self, n_columns: int) -> None:
        self.work = within_limit(self.work + n_columns + 1, "preprocessing steps over all columns")

    def _transform(self, step: Record, columns: list[Column], encodings: Encodings) -> list[Column]:
        if step.kind in category_encoders.READERS:
            kept, dropped = category_encoders.encode_categories(step, columns, encodings)
            self.unused += [replace(column, unused=True) for column in dropped]
            return kept
        match step.name:
            case "ColumnTransformer":
                return self._side_by_side(step, columns)
            case "OneHotEncoder":
                return encodings.one_hot(step, columns)
            case "OrdinalEncoder":
                return encodings.ordinal(step, columns)
            case "TargetEncoder":
                return target_encode(step, columns, encodings)
            case name if name in SELECTORS:
                return self._select(step, columns)
            case "SimpleImputer":
                encodings.expect_gaps(step, columns)
        return _ON_NUMBERS[step.name](step, columns)

    def _select(self, selector: Record, columns: list[Column]) -> list[Column]:
        """A feature that is dropped here stays one: the steps so far could refuse its value."""
        kept, dtype = kept_columns(selector, len(columns)), common_type(columns)
        if not takes_missing(selector):
            columns = [column.refusing_missing() for column in columns]
        self.unused += [replace(column, unused=True) for column in compress(columns, ~kept)]
        return [replace(column, dtype=dtype, csc=False) for column in compress(columns, kept)]

    def _side_by_side(self, step: Record, columns: list[Column]) -> list[Column]:
        joined: list[Column] = []
        weights, sparse = step.get("transformer_weights") or {}, bool(step["sparse_output_"])
        for name, transformer, _ in step["transformers_"]:
            (name,) = scalars([name])
            chosen = scalars(step["_transformer_to_input_indices"][name])
            self._count(len(chosen))
            if chosen and not (isinstance(transformer, str) and transformer == "drop"):
                part = self.through(transformer, [columns[index] for index in chosen]) or []
                joined += weigh(part, *scalars([weights[name]])) if name in weights else part
        dtype = common_type(joined)
        return [replace(column, sparse=sparse, csc=False, dtype=dtype) for column in joined]
