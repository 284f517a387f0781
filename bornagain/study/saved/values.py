"""Results such as a size curve or group rates, as JSON in a study file.

A dataclass is written as its fields, with its kind under "@". Reading follows the declared types:
a field can only become what its annotation allows, so a file cannot choose which class is built.
Trees, domains and regions get the same checks as in a tree file.
"""

import dataclasses
import math
from collections.abc import Mapping
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np
import pandas as pd

from bornagain.model import tree_file
from bornagain.model.documents import checked_claim, checked_domain, checked_region
from bornagain.model.features import Domain
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.study.saved.archive import Parts, StudyArchive, as_part

_DTYPES = {"b": "?", "i": "<i8", "u": "<i8", "f": "<f8"}
_SCALARS = (NoneType, bool, int, float, str)


class ValueWriter:
    """Turns values into JSON. Trees, domains and arrays become `parts` in a `folder`."""

    def __init__(self, parts: Parts, folder: str, with_rows: bool) -> None:
        self._parts, self._folder, self._with_rows = parts, folder, with_rows
        self._names: dict[bytes, str] = {}

    def write(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return value.value
        if isinstance(value, np.generic) and value.dtype.kind not in "mM":
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"@": "float", "text": repr(value)}
        if isinstance(value, _SCALARS):
            return value
        if isinstance(value, tuple | list | frozenset):
            return [self.write(each) for each in value]
        if isinstance(value, Mapping):
            return [self.write(pair) for pair in value.items()]
        if (fields := self._fields(value)) is not None:
            return {"@": type(value).__name__} | fields
        return None if pd.isna(value) is True else str(value)  # such as a date in a table

    def _fields(self, value: Any) -> dict[str, Any] | None:
        if isinstance(value, Tree):
            return {"part": self._part(tree_file.to_json(value, self._with_rows).encode(), ".json")}
        if isinstance(value, Domain):
            text = msgspec.json.encode(value, enc_hook=np.generic.item)
            return {"part": self._part(text, ".json")}
        if isinstance(value, np.ndarray):
            if (dtype := _DTYPES.get(value.dtype.kind)) is None:
                return {"shape": value.shape, "values": self.write([*value.ravel()])}
            return {"shape": value.shape, "dtype": dtype, "part": self._part(as_part(value, dtype))}
        if isinstance(value, pd.DataFrame):
            return {
                "index": self.write(value.index.to_numpy()),
                "titles": self.write([*value.columns]),
                "columns": [self._column(column) for _, column in value.items()],
            }
        if dataclasses.is_dataclass(value):
            return {f.name: self.write(getattr(value, f.name)) for f in dataclasses.fields(value)}
        return None

    def _column(self, column: pd.Series) -> dict[str, Any]:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in _DTYPES:
            return {"values": self.write(column.to_numpy())}
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, values = column.cat.codes.to_numpy(), column.cat.categories
            return self._coded(codes, values) | {"ordered": column.cat.ordered}
        try:
            return self._coded(*pd.factorize(column))
        except TypeError:  # cells that hold lists
            return self._coded(*pd.factorize(column.map(str)))

    def _coded(self, codes: np.ndarray, values: pd.Index) -> dict[str, Any]:
        return {"codes": self.write(codes), "values": self.write([*values])}

    def _part(self, content: bytes, ending: str = "") -> str:
        name = self._names.setdefault(content, f"{self._folder}/{len(self._names)}{ending}")
        self._parts[name] = content
        return name


class ValueReader:
    """The reverse of `ValueWriter`, for a file that may hold anything."""

    def __init__(self, archive: StudyArchive) -> None:
        self._archive = archive
        self._read_parts: dict[tuple[Any, ...], Any] = {}  # so that naming one often costs nothing

    def read(self, raw: Any, hint: Any) -> Any:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Annotated:
            return self.read(raw, arguments[0])
        if origin in (Union, UnionType):
            return self.read(raw, _alternative(raw, arguments))
        if hint is Any or (hint is float and isinstance(raw, dict)):
            return self._untyped(raw)
        if origin in (tuple, list, frozenset):
            items = msgspec.convert(raw, list)
            fixed = origin is tuple and arguments[-1] is not ...
            hints = arguments if fixed else [arguments[0]] * len(items)
            return origin(self.read(*each) for each in zip(items, hints, strict=True))
        if origin in (dict, Mapping):
            return dict(self.read(raw, list[tuple[arguments]]))  # type: ignore[valid-type]
        if _is_named_tuple(hint):
            return hint(*self.read(raw, tuple[*_hints(hint).values()]))  # type: ignore[misc]
        if dataclasses.is_dataclass(hint) or hint in (np.ndarray, pd.DataFrame):
            return self._object(msgspec.convert(raw, dict), hint)
        return msgspec.convert(raw, hint)

    def read_fields(self, raw: dict[str, Any], hints: Mapping[str, Any]) -> dict[str, Any]:
        """Each field as its type in `hints`. Any other field is refused."""
        if unknown := raw.keys() - hints.keys() - {"@"}:
            raise BornAgainError(f"a result has {min(unknown)[:40]!r}, which this release lacks")
        return {name: self.read(each, hints[name]) for name, each in raw.items() if name != "@"}

    def _untyped(self, raw: Any) -> Any:
        if isinstance(raw, list):
            return tuple(map(self._untyped, raw))
        return float(raw["text"]) if isinstance(raw, dict) else raw

    def _object(self, raw: dict[str, Any], kind: Any) -> Any:
        if kind is np.ndarray and "part" not in raw:
            return np.fromiter(self._untyped(raw["values"]), object).reshape(raw["shape"])
        if kind in (np.ndarray, Tree, Domain):
            key = kind, raw["part"], raw.get("dtype"), *raw.get("shape", ())
            if key not in self._read_parts:
                self._read_parts[key] = self._part(raw, kind)
            return self._read_parts[key]
        if kind is pd.DataFrame:
            table = pd.DataFrame(dict(enumerate(map(self._column, raw["columns"]))))
            index, titles = self.read(raw["index"], np.ndarray), self._untyped(raw["titles"])
            return table.set_axis(titles, axis=1).set_axis(index, axis=0)
        fields = self.read_fields(raw, _hints(kind))
        if kind is Region:
            return checked_region(fields["domain"], fields["spans"])
        return checked_claim(kind(**fields)) if kind is Claim else kind(**fields)

    def _part(self, raw: dict[str, Any], kind: Any) -> Any:
        name = raw["part"]
        if kind is Tree:
            return tree_file.from_json(self._archive.read(name), name)
        if kind is Domain:
            domain = msgspec.json.decode(self._archive.read(name), type=Domain)
            return checked_domain(list(domain.features), domain.named, domain.input_types)
        if raw["dtype"] not in _DTYPES.values():
            raise BornAgainError(f"{name} does not hold numbers")
        return self._archive.array(name, raw["dtype"], *raw["shape"])

    def _column(self, raw: dict[str, Any]) -> pd.Series:
        if "codes" not in raw:
            return pd.Series(self.read(raw["values"], np.ndarray))
        codes, values = self.read(raw["codes"], np.ndarray), self._untyped(raw["values"])
        if "ordered" in raw:
            return pd.Series(pd.Categorical.from_codes(codes, values, raw["ordered"]))
        return pd.Series(np.fromiter((*values, None), object)[codes], dtype=object)


@cache
def _hints(kind: Any) -> dict[str, Any]:
    """The fields' types. In a subclass of a generic, such as `Answers[Change]`, they are filled."""
    hints = get_type_hints(kind)
    for name, hint in hints.items():
        if getattr(hint, "__parameters__", ()):
            hints[name] = hint[get_args(kind.__orig_bases__[0])]
    return hints


def _is_named_tuple(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, tuple) and hasattr(hint, "_fields")


def _alternative(raw: Any, hints: tuple[Any, ...]) -> Any:
    """Which type of a union a value was written from."""
    kind = raw.get("@") if isinstance(raw, dict) else type(raw).__name__
    for hint in hints:
        if getattr(hint, "__name__", None) == kind:
            return hint
    others = [hint for hint in hints if hint is not NoneType]
    if len(others) > 1 and not isinstance(raw, dict | list):
        return Union[*others]  # such as words from two lists, or a number
    if len(others) > 1:
        others = [hint for hint in others if get_origin(hint) and isinstance(raw, list)]
    if not others:
        raise BornAgainError(f"a result holds a {str(kind)[:40]} where none belongs")
    return others[0]
