"""A tree as one standard SQL CASE expression."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from bornagain.exports.branches import Comparison, categories_in, chain
from bornagain.exports.subject import check_leaves
from bornagain.model.features import Feature, Label
from bornagain.model.region import Span
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.wording.statement import guarantee_lines

_MOST_NESTED = 8  # SQLite's parser gives up at about 16; below this, tests are joined by AND
_NOTE = (
    "The result is NULL for a row that the tree does not decide: outside its region, with an",
    "unseen category, or with a NULL where the tree knows no missing value.",
)


def sql_expression(tree: Tree) -> str:
    """An expression over columns named like the features, for any SELECT list."""
    check_sql(tree)
    comments = ["A born-again tree.", *guarantee_lines(tree), *_NOTE]
    guards = map(_allowed, tree.domain.features, tree.region.spans)
    lines = [
        *(f"-- {comment}" for comment in comments),
        "CASE",
        *(f"  WHEN ({guard}) IS NOT TRUE THEN NULL" for guard in guards),
        *_arms(tree, 0, 1, []),
        "END",
    ]
    return "\n".join(lines) + "\n"


def check_sql(tree: Tree) -> None:
    check_leaves(tree)
    categories = (category for feature in tree.domain.features for category in feature.categories)
    for text in (*tree.feature_names, *tree.classes, *categories):
        if "\0" in str(text):
            raise BornAgainError(f"SQL cannot hold the NUL character in {text!r}. Rename it.")
    name, count = Counter(name.lower() for name in tree.feature_names).most_common(1)[0]
    if count > 1:
        raise BornAgainError(
            f"SQL cannot tell apart the {count} features named {name!r} in upper or lower case. "
            "Rename them, and train again."
        )


def _arms(tree: Tree, node: int, level: int, given: list[str]) -> Iterator[str]:
    """The WHEN and ELSE lines that decide the rows at a node, which pass the tests in `given`."""
    indent = "  " * level
    branches, otherwise = chain(tree, node)
    for test, child in branches:
        tests = [*given, _condition(test)]
        if tree.nodes.is_leaf[child] or level == _MOST_NESTED:
            yield from _arms(tree, child, level, tests)
        else:
            yield f"{indent}WHEN {tests[0]} THEN CASE"
            yield from _arms(tree, child, level + 1, [])
            yield f"{indent}END"
    start = f"WHEN {' AND '.join(given)} THEN" if given else "ELSE"
    yield f"{indent}{start} {_literal(otherwise)}"


def _condition(test: Comparison) -> str:
    column = _quoted(test.feature.name, '"')
    if test.operator == "none":
        return f"{column} IS NULL" if test.missing else "1 = 0"
    if test.operator == "any":
        return "1 = 1" if test.missing else f"{column} IS NOT NULL"
    passes = _compared(column, test.operator, test.operands)
    return f"({passes} OR {column} IS NULL)" if test.missing else passes


def _allowed(feature: Feature, span: Span) -> str:
    column = _quoted(feature.name, '"')
    options = [f"{column} IS NULL"] * span.missing
    if span.codes:
        options.insert(0, _compared(column, "in", categories_in(feature, span.codes)))
    elif span.has_values:
        # Even without a region this keeps out infinities, and text where a number belongs.
        options.insert(0, f"{column} BETWEEN {_literal(span.low)} AND {_literal(span.high)}")
    return " OR ".join(options)


def _compared(column: str, operator: str, operands: tuple[Label, ...]) -> str:
    listed = ", ".join(map(_literal, operands))
    if len(operands) > 1:
        return f"{column} {operator.upper()} ({listed})"
    symbol = {"in": "=", "not in": "<>"}.get(operator, operator)
    return f"{column} {symbol} {listed}"


def _literal(value: Label) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    return _digits(value) if isinstance(value, float) else str(value).upper()


def _digits(value: float) -> str:
    """The shortest digits, unless they lie so near the next float that SQLite may read that one."""
    gap = abs(value - math.nextafter(value, 0))
    safe = abs(Fraction(str(value)) - Fraction(value)) <= 0.45 * gap
    return str(value) if safe else f"{value:.17g}"


def _quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote
