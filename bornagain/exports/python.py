"""A tree as a Python module that imports nothing."""

from collections.abc import Iterator

from bornagain.exports.branches import ValueTest, categories_in, categories_outside, chain
from bornagain.exports.subject import check_leaves
from bornagain.figures.templates import templates
from bornagain.model.features import Feature
from bornagain.model.region import LARGEST, Span
from bornagain.model.tree import Tree
from bornagain.wording.statement import guarantee_lines


def python_module(tree: Tree) -> str:
    """Source with one function, `predict(row)`. Every name and label enters it through `repr`."""
    check_leaves(tree)
    module = templates("bornagain.exports", "templates").get_template("module.py.jinja")
    return module.render(
        heading=guarantee_lines(tree),
        features=map(feature_entry, tree.domain.features, tree.region.spans),
        body=_block(tree, 0, "    "),
    )


def feature_entry(feature: Feature, span: Span) -> str:
    if span.codes is not None:
        allowed = f'"categories": {list(categories_in(feature, span.codes))!r}, '
        if feature.other_code in span.codes:
            number = "whole number" if feature.holds_whole_numbers else "number"
            allowed += f'"any other": {number if feature.holds_numbers else "value"!r}, '
            allowed += f'"but not": {list(categories_outside(feature, span.codes))!r}, '
    else:
        allowed = f'"low": {span.low!r}, ' * (span.low > -LARGEST)
        allowed += f'"high": {span.high!r}, ' * (span.high < LARGEST)
    return f'{str(feature.name)!r}: {{{allowed}"missing": {bool(span.missing)}}}'


def _block(tree: Tree, node: int, indent: str) -> Iterator[str]:
    branches, otherwise = chain(tree, node)
    for test, child in branches:
        yield f"{indent}if {condition(test)}:"
        yield from _block(tree, child, indent + "    ")
    yield f"{indent}return {otherwise!r}"


def condition(test: ValueTest) -> str:
    """An expression on the checked row `x`. It may hold `or`, so bracket it to join it."""
    value = f"x[{str(test.feature.name)!r}]"
    if test.operator == "none":
        return f"{value} is None" if test.missing else "False"
    if test.operator == "any":
        return "True" if test.missing else f"{value} is not None"
    if len(test.operands) > 1:
        passes = f"{value} {test.operator} {test.operands!r}"
    else:
        operator = {"in": "==", "not in": "!="}.get(test.operator, test.operator)
        passes = f"{value} {operator} {test.operands[0]!r}"
    if not test.feature.missing:
        return passes
    return f"{value} is None or {passes}" if test.missing else f"{value} is not None and {passes}"
