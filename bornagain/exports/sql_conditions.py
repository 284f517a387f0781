"""Conditions and values in the SQL that SQLite, DuckDB and PostgreSQL all read alike."""

import math
import re
from fractions import Fraction
from operator import ge, gt, le

from bornagain.exports.branches import ValueTest, categories_in, categories_outside
from bornagain.model.features import Feature, Label
from bornagain.model.region import LARGEST, Span

_WHOLE_IN_A_FLOAT = 2**53
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")
_TRUTH_SPELLINGS = {False: ("false", "0", "0.0"), True: ("true", "1", "1.0")}


def condition(test: ValueTest) -> str:
    """True where a row that is `allowed` passes the test, and false or NULL where it fails."""
    value = _value(test.feature)
    if test.operator == "none":
        return f"{value} IS NULL" if test.missing else "1 = 0"
    if test.operator == "any":
        return "1 = 1" if test.missing else f"{value} IS NOT NULL"
    if test.feature.categories:
        passes = _among(test.feature, test.operands, test.operator)
    elif test.feature.boolean:
        compare = {"<=": le, ">": gt, ">=": ge}[test.operator]
        truths = tuple(each for each in (False, True) if compare(each, float(test.operands[0])))
        passes = _among(test.feature, truths)
    else:
        passes = f"{value} {test.operator} {literal(test.operands[0])}"
    return f"({passes} OR {value} IS NULL)" if test.missing else passes


def allowed(feature: Feature, span: Span) -> str:
    """True just where a column holds a value of the span, whatever else it might hold."""
    value = _value(feature)
    options = [f"{value} IS NULL"] * span.missing
    if feature.other_code in (span.codes or ()):
        options.insert(0, _any_but(feature, categories_outside(feature, span.codes or frozenset())))
    elif span.codes:
        among = _among(feature, categories_in(feature, span.codes))
        options.insert(0, among + _is_number(feature))
    elif span.has_values and feature.boolean:
        truths = tuple(each for each in (False, True) if span.low <= each <= span.high)
        options.insert(0, _among(feature, truths))
    elif span.has_values:
        # Even without a region, the bounds keep out infinities and NaN.
        bounds = f"{literal(float(span.low))} AND {literal(float(span.high))}"
        options.insert(0, f"{value} BETWEEN {bounds}{_is_number(feature)}")
    return " OR ".join(options)


def dummies_among(columns: tuple[str, ...], passing: list[bool]) -> str:
    """For valid 0/1 columns. `passing` has a value for a 1 in each, and lastly for no 1."""
    *ones, none_set = passing
    tests = [
        _among(Feature(name, boolean=True), (not none_set,))
        for name, passes in zip(columns, ones, strict=True)
        if passes != none_set
    ]
    if len(tests) > 1:
        return f"({(' AND ' if none_set else ' OR ').join(tests)})"
    return tests[0] if tests else f"1 = {none_set:d}"


def valid_dummies(columns: tuple[str, ...]) -> str:
    """True just where each column holds 0 or 1, and at most one holds 1."""
    counts = []
    for name in columns:
        zero, one = (_among(Feature(name, boolean=True), (truth,)) for truth in (False, True))
        counts.append(f"CASE WHEN {zero} THEN 0 WHEN {one} THEN 1 END")
    return "\n    + ".join(counts) + " <= 1"


def literal(value: Label) -> str:
    if isinstance(value, str):
        return quoted(value, "'")
    return _digits(value) if isinstance(value, float) else str(value).upper()


def _value(feature: Feature) -> str:
    """The column in one type, whichever it is stored in, and NULL where it is missing."""
    if _holds_truths(feature):  # PostgreSQL compares no boolean with a number
        text = f"LOWER(CAST({_column(feature)} AS CHAR(8)))"
        return f"NULLIF({text}, 'nan')" if feature.missing else text
    if _holds_numbers(feature):  # or DuckDB would round the threshold to a REAL column's precision
        number = f"CAST({_column(feature)} AS DOUBLE PRECISION)"
        return f"NULLIF({number}, 'NaN')" if feature.missing else number
    if feature.spaces_lost:
        return f"REPLACE(CAST({_column(feature)} AS TEXT), ' ', '_')"
    return f"CAST({_column(feature)} AS TEXT)" if _may_differ_in_type(feature) else _column(feature)


def _among(feature: Feature, values: tuple[Label, ...], operator: str = "in") -> str:
    if _holds_truths(feature):
        values = tuple(text for each in values for text in _TRUTH_SPELLINGS[bool(each)])
    elif _may_differ_in_type(feature):
        values = tuple(text for each in values for text in _spellings(feature, each))
    if feature.spaces_lost and not _holds_numbers(feature):
        values = tuple(str(each).replace(" ", "_") for each in values)
    listed = ", ".join(map(literal, values))
    if len(values) == 1:
        return f"{_value(feature)} {'=' if operator == 'in' else '<>'} {listed}"
    return f"{_value(feature)} {operator.upper()} ({listed})" if values else "1 = 0"


def _any_but(feature: Feature, barred: tuple[Label, ...]) -> str:
    """A condition for all other categories, known or not, that are of the feature's type."""
    value = _value(feature)
    tests = [_among(feature, barred, "not in") if barred else f"{value} IS NOT NULL"]
    if feature.holds_numbers:
        number = f"CAST({_column(feature)} AS DOUBLE PRECISION)"
        tests.append(f"{number} BETWEEN {literal(-LARGEST)} AND {literal(LARGEST)}")
        tests += [f"ROUND({number}) = {number}"] * feature.holds_whole_numbers
    return " AND ".join(tests) + _is_number(feature)


def _is_number(feature: Feature) -> str:
    """What a column of numbers must meet as well, because SQLite casts a word to 0."""
    needed = _holds_numbers(feature) and not _holds_truths(feature)
    return f" AND {_value(feature)} = {_column(feature)}" if needed else ""


def not_spaced(feature: Feature, categories: list[str]) -> str:
    """False for a value that is one of the categories, but with a space for an underscore."""
    text, listed = f"CAST({_column(feature)} AS TEXT)", ", ".join(map(literal, categories))
    return f"({text} NOT IN ({listed}) AND REPLACE({text}, ' ', '_') IN ({listed})) IS NOT TRUE"


def _holds_truths(feature: Feature) -> bool:
    return feature.boolean or set(map(type, feature.categories)) == {bool}


def _holds_numbers(feature: Feature) -> bool:
    return all(
        not isinstance(each, str) and abs(each) < _WHOLE_IN_A_FLOAT for each in feature.categories
    )


def _may_differ_in_type(feature: Feature) -> bool:
    """Whether a column of numbers or booleans could hold some of the categories, which are text.

    It is then compared as text, as the tree does. A database would take 7 for "007".
    """
    texts = [each for each in feature.categories if isinstance(each, str)]
    mixed = 0 < len(texts) < len(feature.categories)
    return mixed or any(each in ("True", "False") or _NUMBER.fullmatch(each) for each in texts)


def _spellings(feature: Feature, category: Label) -> list[str]:
    """The texts that databases make of the values which are this category."""
    text, code = str(category), feature.find(category)
    values: list[Label] = [False, True]
    if _NUMBER.fullmatch(text) and float(text).is_integer():
        values += [int(float(text)), float(text)]
    others = [
        spelled
        for value in values
        if feature.find(value) == code
        for spelled in (_TRUTH_SPELLINGS[value][:2] if isinstance(value, bool) else [str(value)])
    ]
    taken = set(map(str, feature.categories))
    return list(dict.fromkeys([text, *(each for each in others if each not in taken)]))


def _column(feature: Feature) -> str:
    return quoted(feature.name, '"')


def _digits(value: float) -> str:
    """The shortest digits, unless they lie so near the next float that SQLite may read that one.

    Without an exponent DuckDB reads a decimal, which it may not round to the nearest float.
    """
    gap = abs(value - math.nextafter(value, 0))
    safe = abs(Fraction(str(value)) - Fraction(value)) <= 0.45 * gap
    text = str(value) if safe else f"{value:.17g}"
    return text if "e" in text else f"{text}e0"


def quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote
