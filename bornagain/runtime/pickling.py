"""The versioned form in which public objects are pickled.

A pickle calls `bornagain._unpickle(version, form)`. A form is a dict of named fields, with the kind
of object under "@". Private parts are forms as well, so the pickle names no private module.

A class that moves needs its line in `_HOMES` changed and, if the first release pickled it, a line
in `migrations.pickles`. A new field needs a default. A field that is renamed, dropped or changes
its meaning needs a higher `VERSION` and a step in `migrations.pickles`. For each release, run
tests/compatibility/make.py on it and commit the files that it writes.
"""

import dataclasses
import pkgutil
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any, SupportsIndex

import bornagain
from bornagain.migrations.pickles import present_kind, upgraded

VERSION = 3

# Where each kind lives today. Pickles hold the kind, so a renamed class needs a step too.
_HOMES = {
    "model.arithmetic": "Arithmetic Cutoff Steps Voter",
    "model.curves": "Curve Output",
    "model.features": "Domain Feature",
    "model.forest": "Forest Member",
    "model.guarantee": "Claim Status",
    "model.input_types": "Dummies InputTypes",
    "model.matching": "Matching",
    "model.nodes": "Nodes",
    "model.origin": "Origin",
    "model.record": "Provenance",
    "model.region": "Region Span",
    "model.rules": "Reach Reason Rule Rules",
    "model.shares": "Counting RowKind Share",
    "model.tree": "LeafProof Tree",
    "proof.verifier": "Verdict",
    "questions.assessment.curve": "SizeCurve",
    "questions.assessment.result": "Assessment",
    "questions.audit.claims": "Relation",
    "questions.audit.result": "Affected ClaimSurvey Finding Findings Witness",
    "questions.changes.result": "Change Changes",
    "questions.conversion.attempts": "Attempt Obstacle Remedy Stage",
    "questions.conversion.estimator": "BornAgainClassifier",
    "questions.conversion.result": "NoTreeError Result",
    "questions.groups.result": "GroupRates",
    "questions.reasons.result": "Reasons",
    "questions.rules.own_rule": "RuleVerdict",
    "questions.shap.result": "ShapValues",
    "questions.versions.result": "ModelVerdict",
    "questions.versions.shifts": "Shifts",
    "readers.columns": "NoRuleError",
    "runtime.budget": "Progress",
    "runtime.errors": "BornAgainError CancelledError LimitError",
    "training.forests": "Trained",
}
_MODULES = {kind: f"bornagain.{home}" for home, kinds in _HOMES.items() for kind in kinds.split()}

Fields = dict[str, Any]


class Pickled:
    """The base of every public class. Its pickles outlast moves and changes of fields."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if not is_listed(type(self)):  # a subclass is pickled under its own name
            return super().__reduce_ex__(protocol)
        if isinstance(self, Exception) or dataclasses.is_dataclass(self):
            return bornagain._unpickle, (VERSION, _form(self, _fields))
        # An estimator's parameters and fitted attributes are public, and scikit-learn's to store.
        return bornagain._unpickle, (VERSION, {"@": type(self).__name__}), self.__getstate__()

    def __setstate__(self, state: Any) -> None:
        """Take over what a first-release pickle holds, whose parts still have their old fields."""
        if not dataclasses.is_dataclass(self):
            super().__setstate__(state)  # type: ignore[misc]
            return
        kind = next(each.__name__ for each in type(self).__mro__ if is_listed(each))
        form = {"@": kind} | {name: _plain(each, vars) for name, each in state.items()}
        own = {} if is_listed(type(self)) else state
        vars(self).update(own | _fields(_built(form, 1)))


def unpickle(version: int, form: Fields) -> Any:
    if version > VERSION:
        raise _too_new(f"is in version {version} of the form, and this release reads {VERSION}")
    return _built(form, version)


def is_listed(kind: type) -> bool:
    return _MODULES.get(kind.__name__) == kind.__module__


def _fields(value: Any) -> Fields:
    """Without cached properties, and without what the class itself leaves out of its state."""
    if isinstance(value, Exception):
        return {"args": value.args, **vars(value)}
    state = value.__getstate__()
    return {name: state[name] for name in _field_names(type(value)) if name in state}


def _form(value: Any, read: Callable[[Any], Fields]) -> Fields:
    fields = {"value": value.value} if isinstance(value, Enum) else read(value)
    return {"@": type(value).__name__} | {name: _plain(each, read) for name, each in fields.items()}


def _plain(value: Any, read: Callable[[Any], Fields]) -> Any:
    """A field with its private parts as forms. Public objects in it pickle themselves."""
    if type(value) in (tuple, list):
        return type(value)(_plain(each, read) for each in value)
    if type(value) is dict:
        return {"@": "dict", "items": _plain(list(value.items()), read)}
    is_part = is_listed(type(value)) and not isinstance(value, Pickled)
    return _form(value, read) if is_part else value


def _built(form: Any, version: int) -> Any:
    if type(form) in (tuple, list):
        return type(form)(_built(each, version) for each in form)
    if type(form) is not dict:
        return form
    fields = {name: _built(each, version) for name, each in form.items()}
    kind = present_kind(fields.pop("@"))
    if kind == "dict":
        return dict(fields["items"])
    return _instance(kind, upgraded(kind, fields, version, _class))


def _instance(kind: str, fields: Fields) -> Any:
    cls = _class(kind)
    if issubclass(cls, Exception):
        error = cls.__new__(cls, *fields.pop("args"))
        vars(error).update(fields)
        return error
    if dataclasses.is_dataclass(cls) and (unknown := fields.keys() - _field_names(cls)):
        raise _too_new(f"has {', '.join(sorted(unknown))} in its {kind}")
    return cls(**fields)


@cache
def _class(kind: str) -> Any:
    if kind not in _MODULES:
        raise _too_new(f"holds a {kind}")
    return pkgutil.resolve_name(f"{_MODULES[kind]}:{kind}")


def _field_names(cls: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(cls)]


def _too_new(what: str) -> Any:
    return _class("BornAgainError")(
        f"This pickle is from a newer release: it {what}. Upgrade bornagain to open it."
    )
