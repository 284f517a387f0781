"""A tree as a Python module that imports nothing."""

from collections.abc import Iterator
from typing import Any

from bornagain.exports.branches import (
    ValueTest,
    categories_in,
    categories_outside,
    chain,
    check_names_known,
)
from bornagain.exports.columns import (
    column_name,
    doubtful_categories,
    dummy_values,
    needs_a_one,
)
from bornagain.exports.leaves import detail_notes
from bornagain.exports.subject import check_leaves
from bornagain.figures.templates import templates
from bornagain.model.features import Feature
from bornagain.model.hashed_categories import is_unnamed
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.tree import Tree
from bornagain.text.guarantee import guarantee_lines
from bornagain.text.leaves import NO_OUTPUTS, grade_names


def python_module(tree: Tree) -> str:
    """Source of `predict(row)` and its like. Every name and label enters it through `repr`."""
    check_python(tree)
    module = templates(__name__).get_template("module.py.jinja")
    return module.render(
        heading=[*guarantee_lines(tree), *detail_notes(tree)],
        body=_block(tree, _leaves(tree), 0, "    "),
        regression=tree.is_regression,
        classes=repr(tree.output_classes or tree.classes),
        no_outputs=repr(NO_OUTPUTS) if tree.outputs is None else None,
        **described_inputs(tree.region, tree.required),
    )


def check_python(tree: Tree) -> None:
    check_leaves(tree)
    check_names_known(tree)


def described_inputs(region: Region, required: list[int], optional: bool = False) -> dict[str, Any]:
    """What a module's template needs to read rows. Other features are `optional`, or never read."""
    domain, entries, needed = region.domain, [], set(required)
    groups = {group.feature: group for group in domain.input_types.dummies}
    for index in range(len(domain)) if optional else required:
        feature = domain.features[index]
        entry = _allowed(feature, region.spans[index])
        if (column := column_name(domain, index)) != feature.name:
            entry["column"] = column
        if index in groups:
            *values, none_set = dummy_values(feature, groups[index])
            entry |= {} if needs_a_one(feature, groups[index]) else {"none set": none_set}
            entry["dummies"] = dict(zip(groups[index].columns, values, strict=True))
        if doubtful := doubtful_categories(domain, index):
            entry["doubtful"] = doubtful
        if feature.hashed or feature.has_unnamed:
            entry["hashed"] = True
        if feature.spaces_lost:
            entry["space is underscore"] = True
        if feature.missing_as is not None:
            entry["missing as"] = {"nan": "NaN", "none": "None"}[feature.missing_as]
            blank = feature.other_blank
            if blank is not None and blank in (region.spans[index].codes or ()):
                entry["other blank"] = feature.values[blank]
        if index not in needed:
            entry["optional"] = True
        entries.append(f"{str(feature.name)!r}: {entry!r}")
    orders = [list(map(str, names)) for names in (domain.names, domain.input_types.spread_names)]
    return {
        "features": entries,
        "orders": repr([order for order in orders if order]),
        "has_dummies": bool(groups),
        "has_hashes": any(feature.hashed or feature.has_unnamed for feature in domain.features),
    }


def _allowed(feature: Feature, span: Span) -> dict[str, Any]:
    allowed: dict[str, Any] = {}
    if span.codes is None:
        ends = {"low": float(span.low), "high": float(span.high)}
        allowed = {end: at for end, at in ends.items() if abs(at) < LARGEST or not span.has_values}
    elif feature.other_code in span.codes:
        # No test names a category that is known only by a hash, so it goes with any other.
        names = enumerate(feature.categories if feature.has_unnamed else ())
        hashed = {code for code, name in names if is_unnamed(name)}
        number = "whole number" if feature.holds_whole_numbers else "number"
        allowed["categories"] = list(categories_in(feature, span.codes - hashed))
        allowed["any other"] = number if feature.holds_numbers else "value"
        allowed["but not"] = list(categories_outside(feature, span.codes))
    else:
        allowed["categories"] = list(categories_in(feature, span.codes))
    return allowed | {"missing": bool(span.missing)}


def _leaves(tree: Tree) -> list[str]:
    """For each node, what a leaf there returns: its class, its grade and any outputs."""
    outputs = [[]] * len(tree.nodes) if tree.outputs is None else tree.outputs.tolist()
    return [
        ", ".join(map(repr, (tree.classes[label], grade, *values))) if grade else ""
        for label, grade, values in zip(tree.labels, grade_names(tree), outputs, strict=True)
    ]


def _block(tree: Tree, leaves: list[str], node: int, indent: str) -> Iterator[str]:
    branches, otherwise = chain(tree, node)
    for test, child in branches:
        yield f"{indent}if {condition(test)}:"
        yield from _block(tree, leaves, child, indent + "    ")
    yield f"{indent}return {leaves[otherwise]}"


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
