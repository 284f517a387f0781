"""Opening the pickles of earlier releases.

The first release pickled its classes as they were, so its pickles name modules that have since
moved. That form counts as version 1.
"""

import dataclasses
import pkgutil
import sys
from collections.abc import Callable
from enum import Enum
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

_MOVED = {
    "budget.Progress": "runtime.budget:Progress",
    "conversion.result.Result": "questions.conversion.result:Result",
    "errors.BornAgainError": "runtime.errors:BornAgainError",
    "errors.CancelledError": "runtime.errors:CancelledError",
    "errors.LimitError": "runtime.errors:LimitError",
    "estimator.BornAgainClassifier": "questions.conversion.estimator:BornAgainClassifier",
    "model.forest.Rule": "model.arithmetic:Arithmetic",
    "proof.reasons.Reason": "model.rules:Reason",
    "training.Trained": "training.forests:Trained",
}
_RENAMED = {"Intake": "InputTypes"}
_GONE = ("budget", "conversion", "conversion.result", "errors", "estimator", "proof.reasons")


def forward(module: str) -> None:
    """Let a module answer for the classes that it once held."""

    def find(name: str) -> Any:
        home = _MOVED.get(f"{module.removeprefix('bornagain.')}.{name}")
        if home is None:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return pkgutil.resolve_name(f"bornagain.{home}")

    vars(sys.modules[module])["__getattr__"] = find


def stand_in_for_gone_modules() -> None:
    for module in (f"bornagain.{name}" for name in _GONE):
        sys.modules[module] = module_from_spec(ModuleSpec(module, None))
        forward(module)


def present_kind(kind: str) -> str:
    return _RENAMED.get(kind, kind)


def upgraded(
    kind: str, fields: dict[str, Any], version: int, class_of: Callable[[str], Any]
) -> dict[str, Any]:
    """Today's fields for those of an earlier version. A new field that has a default needs none."""
    if kind == "Domain" and "intake" in fields:
        fields["input_types"] = fields.pop("intake")
    if version > 1 or issubclass(class_of(kind), Enum):
        return fields
    if kind == "Forest" and "rule" in fields:
        fields["arithmetic"] = fields["rule"]
    if kind == "Claim" and fields.get("held_out") is not None and fields["agreement"] is not None:
        rows = class_of("RowKind").HELD_BACK
        fields["agreement"] = class_of("Share")(fields["agreement"], fields["held_out"], rows)
    if kind == "Tree" and "counting" not in fields and fields["counts"] is not None:
        from bornagain.migrations.tree_files import counts_true_labels  # it loads NumPy

        true_labels = counts_true_labels(fields["labels"], fields["counts"])
        fields["counting"] = class_of("Counting")(class_of("RowKind").GIVEN, true_labels)
    # The rest are cached properties.
    return {
        each.name: fields[each.name]
        for each in dataclasses.fields(class_of(kind))
        if each.name in fields
    }
