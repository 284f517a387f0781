"""Methods that a class declares and the top of the package supplies.

`tree.save(path)` needs the exports, and the exports need `Tree`. So `Tree` only declares `save`,
and `bornagain/__init__.py` names the module that holds it, which is imported on first use.
"""

import pkgutil
from importlib import import_module
from typing import Any, Generic, TypeVar

Member = TypeVar("Member")

HOMES: dict[str, str] = {}  # by the name of a class, the module of its attached members
MEMBERS: dict[str, str] = {}  # by "Class.member", the "module:name" of one that lives elsewhere


class Attached(Generic[Member]):
    """Stands for the function or property of the same name in the class's home module."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner.__name__, name

    def __get__(self, instance: Any, owner: type | None = None) -> Member:
        if found := MEMBERS.get(f"{self._owner}.{self._name}"):
            member = pkgutil.resolve_name(found)
        else:
            member = getattr(import_module(HOMES[self._owner]), self._name)
        bound: Member = member.__get__(instance, owner)
        return bound


class Pickled:
    """The base of every public class. Its pickles outlast moves and changes of fields."""

    __reduce_ex__: Any = Attached[Any]()
    __setstate__: Any = Attached[Any]()
