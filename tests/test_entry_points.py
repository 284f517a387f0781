"""The app, the command line and a study ask each question through its public call."""

import ast
from pathlib import Path

import bornagain

PACKAGE = Path(bornagain.__file__).parent
CALLERS = [PACKAGE / "ui", PACKAGE / "cli", PACKAGE / "study", Path(__file__).parents[1] / "pages"]

# Whatever searches or proves takes a `Budget`, or makes one from a time limit.
LIMITS = {"budget", "time_limit"}
ENGINES = ("questions", "proof", "search", "approximate")

ALLOWED = {
    "leaves_by_depth": "the plot of `convert(objective='leaves', max_depth=...)` for each depth",
    "slice_tree": "calls `convert` for the region of a slice",
}


def takes_limits(node):
    functions = (each for each in ast.walk(node) if isinstance(each, ast.FunctionDef))
    return any(LIMITS & {arg.arg for arg in (*f.args.args, *f.args.kwonlyargs)} for f in functions)


def test_only_public_calls_are_used_to_search_or_prove():
    searches = {
        (".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts), node.name)
        for engine in ENGINES
        for path in (PACKAGE / engine).rglob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and takes_limits(node)
    }
    used = {
        alias.name
        for folder in CALLERS
        for path in folder.rglob("*.py")
        if path.name != "warm_up.py"  # it only compiles kernels, and shows no result
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if (node.module, alias.name) in searches
    }
    assert {"convert", "explain", "check_rule", "verify", "audit", "shap_values"} <= used
    assert used - set(bornagain.__all__) == set(ALLOWED)
