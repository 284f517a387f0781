"""The names under which the first release's pickles look for classes that have since moved."""

import pkgutil
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

_MOVED = {
    "budget.Progress": "runtime.budget:Progress",
    "errors.BornAgainError": "runtime.errors:BornAgainError",
    "errors.CancelledError": "runtime.errors:CancelledError",
    "errors.LimitError": "runtime.errors:LimitError",
    "estimator.BornAgainClassifier": "api.estimator:BornAgainClassifier",
    "model.forest.Rule": "model.arithmetic:Arithmetic",
    "proof.reasons.Reason": "questions.reasons:Reason",
    "training.Trained": "training.forests:Trained",
}
_GONE = ("budget", "errors", "estimator", "proof.reasons")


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
