"""A tree as one SQL CASE expression."""

from collections import Counter
from collections.abc import Iterator

from bornagain.exports.branches import chain
from bornagain.exports.sql_conditions import allowed, condition, literal
from bornagain.exports.subject import check_leaves
from bornagain.model.features import Domain, Label
from bornagain.model.region import Region
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.wording.statement import guarantee_lines

_MOST_NESTED = 8  # SQLite's parser gives up at about 16; below this, tests are joined by AND
_NOTE = (
    "The result is NULL for a row that the tree does not decide: outside its region, with a",
    "category that the model refuses, or with a NULL or NaN where the tree knows no missing value.",
    "Written for SQLite, DuckDB and PostgreSQL.",
)


def sql_expression(tree: Tree) -> str:
    """An expression over columns named like the features, for any SELECT list."""
    check_sql(tree)
    comments = ["A born-again tree.", *guarantee_lines(tree), *_NOTE]
    lines = [
        *(f"-- {comment}" for comment in comments),
        "CASE",
        *guard_arms(tree.region),
        *_arms(tree, 0, 1, []),
        "END",
    ]
    return "\n".join(lines) + "\n"


def guard_arms(region: Region) -> list[str]:
    """The lines that open a CASE, so that it gives NULL for every row outside a region."""
    guards = map(allowed, region.domain.features, region.spans)
    return [f"  WHEN ({guard}) IS NOT TRUE THEN NULL" for guard in guards]


def class_literal(label: Label, classes: tuple[Label, ...]) -> str:
    """The results of a CASE must be of one type, so classes that mix types are all text."""
    mixed = len({(isinstance(each, str), isinstance(each, bool)) for each in classes}) > 1
    return literal(str(label) if mixed else label)


def check_sql(tree: Tree) -> None:
    check_leaves(tree)
    check_names(tree.domain, tree.classes)


def check_names(domain: Domain, classes: tuple[Label, ...]) -> None:
    categories = (category for feature in domain.features for category in feature.categories)
    for text in (*domain.names, *classes, *categories):
        if "\0" in str(text):
            raise BornAgainError(f"SQL cannot hold the NUL character in {text!r}. Rename it.")
    name, count = Counter(name.lower() for name in domain.names).most_common(1)[0]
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
        tests = [*given, condition(test)]
        if tree.nodes.is_leaf[child] or level == _MOST_NESTED:
            yield from _arms(tree, child, level, tests)
        else:
            yield f"{indent}WHEN {tests[0]} THEN CASE"
            yield from _arms(tree, child, level + 1, [])
            yield f"{indent}END"
    start = f"WHEN {' AND '.join(given)} THEN" if given else "ELSE"
    yield f"{indent}{start} {class_literal(otherwise, tree.classes)}"
