"""Rules as a Python module and as an SQL expression. Neither answers where no rule applies."""

from collections.abc import Iterator

from bornagain.exports import python, sql
from bornagain.exports.branches import ValueTest, comparisons
from bornagain.exports.columns import check_categories_known
from bornagain.exports.listing import Listing
from bornagain.figures.templates import templates
from bornagain.model.region import Region
from bornagain.model.rules import Rules

_SQL_NOTE = (
    "The result is NULL where no rule applies, also for a row with a category that the model",
    "refuses, or with a NULL or NaN where the rules know no missing value.",
    "Written for SQLite, DuckDB and PostgreSQL.",
)
_UNTESTED_NOTE = (
    "No rule tests the next columns, but the rules are not proven for every value in them. If your",
    "table lacks them, delete these lines: the result then holds for the values that they allow.",
)


def rules_module(listing: Listing) -> str:
    """Source with one function, `predict(row)`. Every name and label enters it through `repr`."""
    rules = listing.rules
    check_python(rules)
    module = templates("bornagain.exports", "templates").get_template("rules.py.jinja")
    return module.render(
        heading=listing.heading,
        body=_statements(rules),
        **python.described_inputs(rules.region, rules.required, optional=True),
    )


def rules_sql(listing: Listing) -> str:
    """An expression over columns named like the features, for any SELECT list."""
    rules = listing.rules
    check_sql(rules)
    columns = sql.SqlColumns(rules.region)
    lines = [*sql.comments([*listing.heading, *_SQL_NOTE]), "CASE", *columns.guards(rules.required)]
    if untested := _limited(rules):
        lines += [*sql.comments(_UNTESTED_NOTE, "  "), *columns.guards(untested)]
        lines += sql.comments(["The lines that may be deleted end here."], "  ")
    if not rules.rules:  # a CASE needs a WHEN
        lines.append("  WHEN 1 = 0 THEN NULL")
    for number, rule in enumerate(rules, 1):
        tests = map(columns.condition, _tests(rule.region, rules.region))
        when = "\n   AND ".join(tests) or "1 = 1"
        said = sql.class_literal(rule.prediction, rules.classes)
        lines += [f"  -- Rule {number}", f"  WHEN {when}", f"  THEN {said}"]
    return "\n".join([*lines, "  ELSE NULL", "END"]) + "\n"


def check_sql(rules: Rules) -> None:
    check_python(rules)
    sql.check_names(rules.region, [*rules.required, *_limited(rules)], rules.classes)


def check_python(rules: Rules) -> None:
    """Refuse rules that test a category which the model knows only by a position or a hash."""
    check_categories_known(rules.domain, rules.required)
    for rule in rules:
        list(_tests(rule.region, rules.region))


def _limited(rules: Rules) -> list[int]:
    """The features that no rule tests, but whose gaps or unseen categories no proof covers."""
    required = set(rules.required)
    return [
        index
        for index, feature in enumerate(rules.domain.features)
        if index not in required
        and not (feature.missing and (feature.other or not feature.categories))
    ]


def _statements(rules: Rules) -> Iterator[str]:
    for number, rule in enumerate(rules, 1):
        tests = [f"({python.condition(test)})" for test in _tests(rule.region, rules.region)]
        yield f"    if (  # rule {number}"
        yield "        " + ("\n        and ".join(tests) or "True")
        yield "    ):"
        yield f"        return {rule.prediction!r}"


def _tests(region: Region, given: Region) -> Iterator[ValueTest]:
    """What a row of `given` must pass, with lower bounds as short as they are printed."""
    for feature, span, outer in zip(region.domain.features, region.spans, given.spans, strict=True):
        for test in comparisons(feature, span) if span != outer else ():
            at_least = test._replace(operator=">=", operands=(float(span.low),))
            yield at_least if test.operator == ">" else test
