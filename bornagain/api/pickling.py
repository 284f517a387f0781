"""The versioned form in which public objects are pickled. See docs/compatibility.md.

A pickle calls `bornagain._unpickle(version, form)`. A form is a dict of named fields, with the kind
of object under "@". Private parts are forms as well, so the pickle names no private module.
"""

import dataclasses
import pkgutil
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any

import bornagain
from bornagain.runtime.attached import Pickled
from bornagain.runtime.errors import BornAgainError

# Raise it once a release's fields change, and give `_upgraded` the step. Version 1 is the first
# release, which pickled its classes as they were.
VERSION = 3

# Where each kind lives today. Pickles hold the kind, so a renamed class needs a step too.
_HOMES = {
    "api.estimator": "BornAgainClassifier",
    "conversion.attempts": "Attempt NoTreeError Obstacle Remedy Stage",
    "conversion.result": "Result",
    "model.arithmetic": "Arithmetic Cutoff Steps Voter",
    "model.curves": "Curve Output",
    "model.features": "Domain Feature",
    "model.forest": "Forest",
    "model.guarantee": "Claim Status",
    "model.intake": "Intake Dummies",
    "model.matching": "Matching",
    "model.member": "Member",
    "model.nodes": "Nodes",
    "model.origin": "Origin",
    "model.record": "Provenance",
    "model.region": "Region Span",
    "model.rules": "Reach Rule Rules",
    "model.shares": "Counting RowKind Share",
    "model.tree": "LeafProof Tree",
    "proof.verifier": "Verdict",
    "questions.assessment": "Assessment",
    "questions.audit.findings": "Affected Finding Findings Relation Witness",
    "questions.audit.shifts": "Shifts",
    "questions.audit.versions": "ModelVerdict",
    "questions.changes.change": "Change Changes",
    "questions.own_rule": "RuleVerdict",
    "questions.reasons": "Reason Reasons",
    "readers.columns": "NoRuleError",
    "runtime.budget": "Progress",
    "runtime.errors": "BornAgainError CancelledError LimitError",
    "training.forests": "Trained",
}
_MODULES = {kind: f"bornagain.{home}" for home, kinds in _HOMES.items() for kind in kinds.split()}

Fields = dict[str, Any]


def __reduce_ex__(value: Any, protocol: int) -> Any:
    if not is_listed(type(value)):  # a subclass is pickled under its own name
        return super(Pickled, value).__reduce_ex__(protocol)
    if isinstance(value, BornAgainError) or dataclasses.is_dataclass(value):
        return bornagain._unpickle, (VERSION, _form(value, _fields))
    # An estimator's parameters and fitted attributes are public, and scikit-learn's to store.
    return bornagain._unpickle, (VERSION, {"@": type(value).__name__}), value.__getstate__()


def __setstate__(value: Any, state: Fields) -> None:
    """Take over what a first-release pickle holds, whose parts still have their old fields."""
    if not dataclasses.is_dataclass(value):
        super(Pickled, value).__setstate__(state)
        return
    kind = next(each.__name__ for each in type(value).__mro__ if is_listed(each))
    form = {"@": kind} | {name: _plain(each, vars) for name, each in state.items()}
    own = {} if is_listed(type(value)) else state
    vars(value).update(own | _fields(_built(form, 1)))


def unpickle(version: int, form: Fields) -> Any:
    if version > VERSION:
        raise _too_new(f"is in version {version} of the form, and this release reads {VERSION}")
    return _built(form, version)


def is_listed(kind: type) -> bool:
    return _MODULES.get(kind.__name__) == kind.__module__


def _fields(value: Any) -> Fields:
    """Without cached properties, and without what the class itself leaves out of its state."""
    if isinstance(value, BornAgainError):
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
    kind = fields.pop("@")
    if kind == "dict":
        return dict(fields["items"])
    return _instance(kind, _upgraded(kind, fields, version))


def _instance(kind: str, fields: Fields) -> Any:
    cls = _class(kind)
    if issubclass(cls, BornAgainError):
        error = cls.__new__(cls, *fields.pop("args"))
        vars(error).update(fields)
        return error
    if dataclasses.is_dataclass(cls) and (unknown := fields.keys() - _field_names(cls)):
        raise _too_new(f"has {', '.join(sorted(unknown))} in its {kind}")
    return cls(**fields)


def _upgraded(kind: str, fields: Fields, version: int) -> Fields:
    """Today's fields for those of an earlier version. A new field that has a default needs none."""
    if version > 1 or issubclass(_class(kind), Enum):
        return fields
    if kind == "Forest" and "rule" in fields:
        fields["arithmetic"] = fields["rule"]
    if kind == "Claim" and fields.get("held_out") is not None and fields["agreement"] is not None:
        rows = _class("RowKind").HELD_BACK
        fields["agreement"] = _class("Share")(fields["agreement"], fields["held_out"], rows)
    if kind == "Tree" and "counting" not in fields and fields["counts"] is not None:
        fields["counting"] = _class("Counting").inferred(fields["labels"], fields["counts"])
    # The rest are cached properties.
    return {name: fields[name] for name in _field_names(_class(kind)) if name in fields}


@cache
def _class(kind: str) -> Any:
    if kind not in _MODULES:
        raise _too_new(f"holds a {kind}")
    return pkgutil.resolve_name(f"{_MODULES[kind]}:{kind}")


def _field_names(cls: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(cls)]


def _too_new(what: str) -> BornAgainError:
    return BornAgainError(
        f"This pickle is from a newer release: it {what}. Upgrade bornagain to open it."
    )
