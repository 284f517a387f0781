"""A tree as one SQL CASE expression, or as one for each thing that its leaves say."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bornagain.exports.branches import ValueTest, chain, check_names_known
from bornagain.exports.columns import column_name, doubtful_categories, dummy_values, needs_a_one
from bornagain.exports.leaves import PREDICTION, detail_notes, leaf_details
from bornagain.exports.sql_conditions import (
    allowed,
    condition,
    dummies_among,
    literal,
    not_spaced,
    quoted,
    valid_dummies,
)
from bornagain.exports.subject import check_leaves
from bornagain.model.features import Feature, Label
from bornagain.model.region import Region
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.text.direction import plain
from bornagain.text.guarantee import guarantee_lines

_MOST_NESTED = 8  # SQLite's parser gives up at about 16; below this, tests are joined by AND
_NOTE = (
    "The result is NULL for a row that the tree does not decide: outside its region, with a",
    "category that the model refuses, or with a NULL or NaN where the tree knows no missing value.",
    "Written for SQLite, DuckDB and PostgreSQL.",
)
_SQLITE_NOTE = (
    "SQLite takes a quoted name that is no column for text. The next line makes it stop with an",
    "error instead. The other databases do so anyway, and read the line as a comment.",
)


class SqlColumns:
    """Conditions on the features of a region, written for the columns of the user's table."""

    def __init__(self, region: Region) -> None:
        self._region, self._domain = region, region.domain
        input_types = region.domain.input_types
        self._dummies = {
            group.feature: group
            for group in input_types.dummies
            if group.feature in input_types.given_as_dummies
        }

    def names(self, indices: Iterable[int]) -> list[str]:
        return [
            name
            for index in indices
            for name in (
                self._dummies[index].columns
                if index in self._dummies
                else [column_name(self._domain, index)]
            )
        ]

    def guards(self, indices: list[int]) -> list[str]:
        """The lines that open a CASE, so that it gives NULL for every row outside the region."""
        tests = (test for index in indices for test in self._allowed(index))
        arms = [f"  WHEN ({test}) IS NOT TRUE THEN NULL" for test in tests]
        notes = [
            _null_note(self._feature(index))
            for index in indices
            if self._domain.features[index].other_blank is not None and index not in self._dummies
        ]
        return [*_existence_arms(self.names(indices)), *comments(notes, "  "), *arms]

    def condition(self, test: ValueTest) -> str:
        index = self._domain.index(test.feature.name)
        if index not in self._dummies:
            if (code := _null_code(test.feature)) is not None:
                test = test._replace(missing=test.passes(test.feature.values[code]))
            return condition(test._replace(feature=self._feature(index)))
        values = dummy_values(test.feature, self._dummies[index])
        return dummies_among(self._dummies[index].columns, list(map(test.passes, values)))

    def _allowed(self, index: int) -> Iterator[str]:
        feature, span = self._feature(index), self._region.spans[index]
        if group := self._dummies.get(index):
            yield valid_dummies(group.columns)
            passing = [
                span.missing if value is None else feature.code(value) in (span.codes or ())
                for value in dummy_values(feature, group)
            ]
            passing[-1] &= not needs_a_one(feature, group)
            if not all(passing):
                yield dummies_among(group.columns, passing)
        else:
            code = _null_code(self._domain.features[index])
            null = span.missing if code is None else code in (span.codes or ())
            yield allowed(feature, replace(span, missing=null))
            if feature.other and (doubtful := doubtful_categories(self._domain, index)):
                yield not_spaced(feature, doubtful)

    def _feature(self, index: int) -> Feature:
        feature, name = self._domain.features[index], column_name(self._domain, index)
        return feature if name == feature.name else replace(feature, name=name)


def sql_expression(tree: Tree, details: bool = False) -> str:
    """An expression over columns named like the features, for any SELECT list.

    With `details` it is several named expressions: the class, and then each of `leaf_details`.
    """
    check_sql(tree)
    classes = [class_literal(label, tree.classes) for label in tree.classes]
    class_case = _case(tree, [classes[label] for label in tree.labels.tolist()])
    lines = ["A born-again tree.", *guarantee_lines(tree), *_NOTE]
    if not details:
        return "\n".join([*comments(lines), class_case]) + "\n"
    cases = {PREDICTION: class_case}
    for name, values in leaf_details(tree).items():
        cases[name] = _case(tree, [literal(value) for value in values.tolist()])
    listed = ",\n".join(case + " AS " + quoted(name, '"') for name, case in cases.items())
    return "\n".join([*comments([*lines, *detail_notes(tree)]), listed]) + "\n"


def _case(tree: Tree, results: list[str]) -> str:
    """`results` has a literal for each node."""
    columns = SqlColumns(tree.region)
    guards = columns.guards(tree.required) or ["  WHEN 1 = 0 THEN NULL"]  # a CASE needs a WHEN
    return "\n".join(["CASE", *guards, *_arms(tree, columns, results, 0, 1, []), "END"])


def comments(lines: Iterable[str], indent: str = "") -> list[str]:
    return [f"{indent}-- {plain(line)}" for line in lines]


def _null_code(feature: Feature) -> int | None:
    """The category of NULL, if the only empty cell that is decided is no missing value."""
    return None if feature.missing else feature.other_blank


def _null_note(feature: Feature) -> str:
    is_nan = (feature.missing_as == "nan") == feature.missing
    meant, other = ("NaN", "None") if is_nan else ("None", "NaN")
    return f"In {feature.name!r}, NULL stands for {meant}, which the model tells from {other}."


def _existence_arms(names: list[str]) -> list[str]:
    """SQLite alone does not nest comments, and it knows that a name in backticks is a column."""
    awkward = [name for name in names if "*/" in name or "/*" in name]  # unsafe in a comment
    listed = ", ".join(quoted(name, "`") for name in names if name not in awkward)
    arms = [f"  /* /* */ WHEN NULL IN ({listed}) THEN NULL -- */"]
    arms = [*comments(_SQLITE_NOTE, "  "), *arms] if listed else []
    for name in awkward:
        column = quoted(name, '"')
        arms.append(f"  WHEN CAST({column} AS TEXT) = {literal(name)} THEN NULL")
    return arms


def class_literal(label: Label, classes: tuple[Label, ...]) -> str:
    """The results of a CASE must be of one type, so classes that mix types are all text."""
    mixed = len({(isinstance(each, str), isinstance(each, bool)) for each in classes}) > 1
    return literal(str(label) if mixed else label)


def check_sql(tree: Tree) -> None:
    check_leaves(tree)
    check_names_known(tree)
    check_names(tree.region, tree.required, tree.classes)


def check_names(region: Region, read: list[int], classes: tuple[Label, ...]) -> None:
    """`read` holds the features that the expression reads."""
    columns, features = SqlColumns(region), region.domain.features
    categories = (category for index in read for category in features[index].categories)
    for text in (*columns.names(read), *classes, *categories):
        if "\0" in str(text):
            raise BornAgainError(f"SQL cannot hold the NUL character in {text!r}. Rename it.")
    counts = Counter(name.lower() for name in columns.names(range(len(features))))
    for name in map(str.lower, columns.names(read)):
        if counts[name] > 1:
            raise BornAgainError(
                f"SQL cannot tell apart the {counts[name]} features named {name!r} in upper or "
                "lower case. Rename them, and train again."
            )


def _arms(
    tree: Tree, columns: SqlColumns, results: list[str], node: int, level: int, given: list[str]
) -> Iterator[str]:
    """The WHEN and ELSE lines that decide the rows at a node, which pass the tests in `given`."""
    indent = "  " * level
    branches, otherwise = chain(tree, node)
    for test, child in branches:
        tests = [*given, columns.condition(test)]
        if tree.nodes.is_leaf[child] or level == _MOST_NESTED:
            yield from _arms(tree, columns, results, child, level, tests)
        else:
            yield f"{indent}WHEN {tests[0]} THEN CASE"
            yield from _arms(tree, columns, results, child, level + 1, [])
            yield f"{indent}END"
    start = f"WHEN {' AND '.join(given)} THEN" if given else "ELSE"
    yield f"{indent}{start} {results[otherwise]}"
