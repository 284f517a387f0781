"""Rules as a Python module and as an SQL expression. Neither answers where no rule applies."""

from collections.abc import Iterator

from bornagain.exports import python, sql, sql_conditions
from bornagain.exports.branches import ValueTest, comparisons
from bornagain.exports.listing import Listing
from bornagain.figures.templates import templates
from bornagain.model.region import Region
from bornagain.model.rules import Rules

_SQL_NOTE = (
    "The result is NULL where no rule applies, also for a row with a category that the model",
    "refuses, or with a NULL or NaN where the rules know no missing value.",
    "Written for SQLite, DuckDB and PostgreSQL.",
)


def rules_module(listing: Listing) -> str:
    """Source with one function, `predict(row)`. Every name and label enters it through `repr`."""
    rules = listing.rules
    module = templates("bornagain.exports", "templates").get_template("rules.py.jinja")
    return module.render(
        heading=listing.heading,
        features=map(python.feature_entry, rules.domain.features, rules.region.spans),
        body=_statements(rules),
    )


def rules_sql(listing: Listing) -> str:
    """An expression over columns named like the features, for any SELECT list."""
    rules = listing.rules
    check_sql(rules)
    lines = [f"-- {line}" for line in (*listing.heading, *_SQL_NOTE)]
    lines += ["CASE", *sql.guard_arms(rules.region)]
    for number, rule in enumerate(rules, 1):
        tests = map(sql_conditions.condition, _tests(rule.region, rules.region))
        when = "\n   AND ".join(tests) or "1 = 1"
        said = sql.class_literal(rule.prediction, rules.classes)
        lines += [f"  -- Rule {number}", f"  WHEN {when}", f"  THEN {said}"]
    return "\n".join([*lines, "  ELSE NULL", "END"]) + "\n"


def check_sql(rules: Rules) -> None:
    sql.check_names(rules.domain, rules.classes)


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
