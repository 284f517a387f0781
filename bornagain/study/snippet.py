"""Python code that makes a tree again, using only the public interface.

An origin says where the forest came from. Its lines leave `forest` and `data` defined.
"""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np

from bornagain.figures.tree import guarantee_lines
from bornagain.model.tree import Tree
from bornagain.training.forests import TrainSettings

_LINE = 88
_PANDAS_READERS = {".xlsx": "read_excel", ".parquet": "read_parquet", ".tsv": "read_table"}


class _Code(str):
    """An argument that is written as it is. Any other string is quoted."""


@dataclass(frozen=True)
class FromSample:
    key: str
    settings: TrainSettings

    def lines(self) -> list[str]:
        return _training(_Code(f"bornagain.load_sample({self.key!r})"), self.settings, {})


@dataclass(frozen=True)
class FromTable:
    """`reading` holds the `header_row`, `sheet` or `decimal` that were chosen for the file."""

    file: str
    settings: TrainSettings
    reading: Mapping[str, Any] = field(default_factory=dict)

    def lines(self) -> list[str]:
        chosen = {name: value for name, value in self.reading.items() if value is not None}
        return _training(self.file, self.settings, chosen)


@dataclass(frozen=True)
class FromModel:
    """A model file with `load_forest`'s options, and a table whose `columns` are its features."""

    file: str
    options: Mapping[str, Any] = field(default_factory=dict)
    data_file: str | None = None
    columns: tuple[str, ...] | None = None

    def lines(self) -> list[str]:
        loading = _call("forest = bornagain.load_forest", self.file, **self.options)
        if self.data_file is None:
            return ["import bornagain", "", loading, "data = None"]
        reader = _PANDAS_READERS.get(PurePath(self.data_file).suffix.lower(), "read_csv")
        reading = [_call(f"data = pd.{reader}", self.data_file)]
        if self.columns is not None:
            reading.append(f"data = data[{_literal(list(self.columns))}]")
        return ["import pandas as pd", "", "import bornagain", "", loading, *reading]


Origin = FromSample | FromTable | FromModel


def snippet(
    origin: Origin, options: Mapping[str, Any], pruned: bool = False, shown: Tree | None = None
) -> str:
    """Code that ends with `tree`. `options` are `convert`'s, and `shown` is what they gave."""
    lines = [
        *origin.lines(),
        _call("result = bornagain.convert", _Code("forest"), data=_Code("data"), **options),
        f"tree = {'bornagain.prune(result.tree, data)' if pruned else 'result.tree'}",
        "print(tree)",
    ]
    if shown is not None:
        lines.append(
            f"# Depth {shown.depth}, leaves {shown.n_leaves:,}. {guarantee_lines(shown)[0]}"
        )
        lines.append("# A search that reaches its time limit may end at another tree.")
    return "\n".join(lines) + "\n"


def _training(table: str, settings: TrainSettings, reading: Mapping[str, Any]) -> list[str]:
    return [
        "import bornagain",
        "",
        _call("trained = bornagain.train_forest", table, **asdict(settings), **reading),
        "forest, data = trained.forest, trained.X_train",
    ]


def _call(start: str, first: Any, /, **named: Any) -> str:
    arguments = [_literal(first), *(f"{name}={_literal(value)}" for name, value in named.items())]
    line = f"{start}({', '.join(arguments)})"
    if len(line) <= _LINE:
        return line
    return "\n".join([f"{start}(", *(f"    {argument}," for argument in arguments), ")"])


def _literal(value: Any) -> str:
    """As `repr`, also for NumPy's values, NaN and infinities, at any depth."""
    if isinstance(value, _Code):
        return value
    if isinstance(value, np.generic | np.ndarray):
        return _literal(value.tolist())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple | set | frozenset):
        items = ", ".join(map(_literal, value))
        return f"({items})" if isinstance(value, tuple) and len(value) == 2 else f"[{items}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float({str(value)!r})"
    return repr(value)
