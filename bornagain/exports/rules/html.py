"""Rules in HTML: a section of a tree's report, a report of their own, and a notebook's table."""

from markupsafe import Markup

from bornagain.exports.listing import Listing
from bornagain.exports.record import record_section
from bornagain.figures.palette import class_colours
from bornagain.figures.templates import templates
from bornagain.model.rules import Rule
from bornagain.questions.coverage import labels_of
from bornagain.runtime.phrases import percent
from bornagain.wording import rules as words
from bornagain.wording.conditions import label_text


def rules_section(listing: Listing) -> Markup:
    rules, coverage = listing.rules, listing.coverage
    return _rendered(
        "rules_section.html",
        headline=listing.headline,
        promise=words.promise(rules),
        conditions=[words.conditions_of(rule.region) for rule in rules],
        labels=labels_of(rules).tolist(),
        classes=[label_text(label) for label in rules.classes],
        colours=class_colours(len(rules.classes)),
        coverage=coverage,
        curve=coverage.curve,
        counted_on=words.counted_on(rules, coverage),
        notes=[*words.class_shares(rules, coverage), *words.reservations(rules, coverage)],
        percent=percent,
    )


def rules_report(listing: Listing) -> str:
    section = rules_section(listing)
    facts = {"source": listing.source, "notes": listing.notes}
    record = record_section(listing.rules.claim.record, "the rules")
    return str(_rendered("rules_report.html", section=section, record=record, **facts))


def rules_in_notebook(listing: Listing) -> str:
    return str(_rendered("rules_notebook.html", section=rules_section(listing), rule=None))


def rule_in_notebook(rule: Rule) -> str:
    conditions, note = words.said_of(rule)
    note = f"{note} {words.scope_text(rule)}".lstrip()
    said = {"label": label_text(rule.prediction), "conditions": conditions, "note": note}
    return str(_rendered("rules_notebook.html", rule=said))


def _rendered(name: str, **values: object) -> Markup:
    return Markup(templates("bornagain.exports", "templates").get_template(name).render(values))
