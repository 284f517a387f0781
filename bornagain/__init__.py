"""Turn a random forest into one decision tree with exactly the same decisions.

The names listed here are the public interface. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bornagain.runtime import attached as _attached
from bornagain.runtime import former_names as _former_names

if TYPE_CHECKING:
    from bornagain.api.assess import assess
    from bornagain.api.audit import audit
    from bornagain.api.cases import explain, find_changes, find_reasons
    from bornagain.api.conversion import convert, verify
    from bornagain.api.estimator import BornAgainClassifier
    from bornagain.api.rules import check_rule, find_rules
    from bornagain.api.tables import load_table
    from bornagain.conversion.result import Result
    from bornagain.model.forest import Forest
    from bornagain.model.pruning import prune
    from bornagain.model.rules import Rules
    from bornagain.model.rules_file import load_rules
    from bornagain.model.tree import Tree
    from bornagain.model.tree_file import load_tree
    from bornagain.questions.assessment import Assessment
    from bornagain.questions.reasons import Reason
    from bornagain.readers.models import load_forest
    from bornagain.runtime.errors import BornAgainError
    from bornagain.training.forests import train_forest
    from bornagain.training.samples import load_sample

# Each is imported on first use, so that `bornagain --help` does not wait for numba and pandas.
_HOMES = {
    "Assessment": "questions.assessment",
    "BornAgainError": "runtime.errors",
    "BornAgainClassifier": "api.estimator",
    "Forest": "model.forest",
    "Reason": "questions.reasons",
    "Result": "conversion.result",
    "Rules": "model.rules",
    "Tree": "model.tree",
    "assess": "api.assess",
    "check_rule": "api.rules",
    "audit": "api.audit",
    "convert": "api.conversion",
    "explain": "api.cases",
    "find_changes": "api.cases",
    "find_reasons": "api.cases",
    "find_rules": "api.rules",
    "load_forest": "readers.models",
    "load_rules": "model.rules_file",
    "load_sample": "training.samples",
    "load_table": "api.tables",
    "load_tree": "model.tree_file",
    "prune": "model.pruning",
    "train_forest": "training.forests",
    "verify": "api.conversion",
}

_former_names.stand_in_for_gone_modules()
_attached.HOMES["Pickled"] = "bornagain.api.pickling"
_attached.HOMES["Tree"] = "bornagain.api.tree"
_attached.HOMES["Rules"] = _attached.HOMES["Rule"] = "bornagain.api.rule_members"
_attached.MEMBERS["Rules._text"] = "bornagain.wording.rules:rules_str"
_attached.MEMBERS["Rule._text"] = "bornagain.wording.rules:rule_str"
_attached.MEMBERS["Rule._short_text"] = "bornagain.wording.rules:rule_repr"
_attached.MEMBERS["Assessment.__repr__"] = "bornagain.wording.assessment:short_text"
_attached.MEMBERS["Assessment.__str__"] = "bornagain.wording.assessment:brief_text"
_attached.MEMBERS["Assessment._repr_html_"] = "bornagain.exports.assessment:assessment_html"
_attached.MEMBERS["Finding.__repr__"] = "bornagain.wording.audit:finding_str"
_attached.MEMBERS["Findings.__repr__"] = "bornagain.wording.audit:findings_str"
_attached.MEMBERS["ModelVerdict.__repr__"] = "bornagain.wording.versions:verdict_str"
for _kind in ("Finding", "Findings", "ModelVerdict"):
    _attached.MEMBERS[f"{_kind}._repr_html_"] = "bornagain.exports.audit:notebook_html"
_attached.MEMBERS["Change.__repr__"] = "bornagain.wording.changes:change_repr"
_attached.MEMBERS["Change.__str__"] = "bornagain.wording.changes:change_str"
_attached.MEMBERS["Change._repr_html_"] = "bornagain.exports.answers:change_html"
_attached.MEMBERS["Changes.__repr__"] = "bornagain.wording.changes:changes_repr"
_attached.MEMBERS["Changes.__str__"] = "bornagain.wording.changes:changes_str"
_attached.MEMBERS["Changes._repr_html_"] = "bornagain.exports.answers:changes_html"
_attached.MEMBERS["Changes.to_frame"] = "bornagain.wording.changes:changes_table"
_attached.MEMBERS["Reasons.__repr__"] = "bornagain.wording.reasons:reasons_repr"
_attached.MEMBERS["Reasons.__str__"] = "bornagain.wording.reasons:reasons_str"
_attached.MEMBERS["Reasons._repr_html_"] = "bornagain.exports.answers:reasons_html"
_attached.MEMBERS["Reasons.to_frame"] = "bornagain.wording.reasons:reasons_table"
_attached.MEMBERS["Tree._label"] = "bornagain.wording.guarantee:label"
_attached.MEMBERS["NoTreeError.__str__"] = "bornagain.wording.summary:no_tree_text"

__all__ = [
    "Assessment",
    "BornAgainClassifier",
    "BornAgainError",
    "Forest",
    "Reason",
    "Result",
    "Rules",
    "Tree",
    "assess",
    "audit",
    "check_rule",
    "convert",
    "explain",
    "find_changes",
    "find_reasons",
    "find_rules",
    "load_forest",
    "load_rules",
    "load_sample",
    "load_table",
    "load_tree",
    "prune",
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
    return import_module("bornagain.api.pickling").unpickle(version, form)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
