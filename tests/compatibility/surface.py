"""The public names, signatures and flags of whichever version is imported, as JSON values."""

import argparse
import inspect

import bornagain
from bornagain.cli.parser import build_parser

_METHODS = {
    "Tree": ("predict", "save", "to_sklearn", "sklearn_inputs", "_repr_mimebundle_"),
    "Forest": ("predict",),
    "Rules": ("predict", "coverage", "save"),
    "BornAgainClassifier": ("__init__", "fit", "predict"),
}


def signatures():
    """For each function and method, its parameters as [name, kind, default]."""
    named = {name: getattr(bornagain, name) for name in bornagain.__all__}
    calls = {name: call for name, call in named.items() if not inspect.isclass(call)}
    found = {name: _parameters(call) for name, call in calls.items()}
    for owner, methods in _METHODS.items():
        for method in methods:
            found[f"{owner}.{method}"] = _parameters(getattr(named[owner], method))[1:]
    return found


def _parameters(call):
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(call).parameters.values()
    ]


def commands():
    """For each command, and "" for none, its arguments by flag or else by position."""
    parser = build_parser()
    (subparsers,) = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return {name: _arguments(each) for name, each in {"": parser, **subparsers.choices}.items()}


def _arguments(parser):
    positional = [action for action in parser._actions if not action.option_strings]
    return {
        name: {
            "values": action.nargs,
            "choices": list(action.choices or ()),
            "required": action.required,
            "repeats": isinstance(action, argparse._AppendAction),
        }
        for action in parser._actions
        for name in action.option_strings or [str(positional.index(action))]
    }
