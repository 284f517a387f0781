"""Turn a random forest into one decision tree with exactly the same decisions.

The names listed here are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bornagain.migrations import pickles as _old_pickles

if TYPE_CHECKING:
    from bornagain.model.forest import Forest
    from bornagain.model.pruning import prune
    from bornagain.model.rules import Reason, Rules
    from bornagain.model.tree import Tree
    from bornagain.model.tree_file import load_tree
    from bornagain.questions.assessment.api import assess
    from bornagain.questions.assessment.curve import size_curve
    from bornagain.questions.assessment.result import Assessment
    from bornagain.questions.audit.api import audit
    from bornagain.questions.changes.api import find_changes
    from bornagain.questions.conversion.api import convert
    from bornagain.questions.conversion.estimator import BornAgainClassifier
    from bornagain.questions.conversion.result import Result
    from bornagain.questions.groups.api import compare_groups
    from bornagain.questions.reasons.api import explain, find_reasons
    from bornagain.questions.rules.api import check_rule, find_rules
    from bornagain.questions.rules.saved import load_rules
    from bornagain.questions.shap.api import shap_values
    from bornagain.questions.versions.api import verify
    from bornagain.readers.models import load_forest
    from bornagain.readers.tables.api import load_table
    from bornagain.runtime.errors import BornAgainError
    from bornagain.study.api import Study, load_study
    from bornagain.training.forests import train_forest
    from bornagain.training.samples import load_sample

# Each is imported on first use, so that `bornagain --help` does not wait for numba and pandas.
_HOMES = {
    "Assessment": "questions.assessment.result",
    "BornAgainClassifier": "questions.conversion.estimator",
    "BornAgainError": "runtime.errors",
    "Forest": "model.forest",
    "Reason": "model.rules",
    "Result": "questions.conversion.result",
    "Rules": "model.rules",
    "Study": "study.api",
    "Tree": "model.tree",
    "assess": "questions.assessment.api",
    "audit": "questions.audit.api",
    "check_rule": "questions.rules.api",
    "compare_groups": "questions.groups.api",
    "convert": "questions.conversion.api",
    "explain": "questions.reasons.api",
    "find_changes": "questions.changes.api",
    "find_reasons": "questions.reasons.api",
    "find_rules": "questions.rules.api",
    "load_forest": "readers.models",
    "load_rules": "questions.rules.saved",
    "load_sample": "training.samples",
    "load_study": "study.api",
    "load_table": "readers.tables.api",
    "load_tree": "model.tree_file",
    "prune": "model.pruning",
    "shap_values": "questions.shap.api",
    "size_curve": "questions.assessment.curve",
    "train_forest": "training.forests",
    "verify": "questions.versions.api",
}

_old_pickles.stand_in_for_gone_modules()

__all__ = [
    "Assessment",
    "BornAgainClassifier",
    "BornAgainError",
    "Forest",
    "Reason",
    "Result",
    "Rules",
    "Study",
    "Tree",
    "assess",
    "audit",
    "check_rule",
    "compare_groups",
    "convert",
    "explain",
    "find_changes",
    "find_reasons",
    "find_rules",
    "load_forest",
    "load_rules",
    "load_sample",
    "load_study",
    "load_table",
    "load_tree",
    "prune",
    "shap_values",
    "size_curve",
    "train_forest",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bornagain' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"bornagain.{_HOMES[name]}"), name)
    return globals()[name]


def _unpickle(version: int, form: dict[str, Any]) -> Any:
    """Pickles call this by name, so it never moves."""
    return import_module("bornagain.runtime.pickling").unpickle(version, form)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
