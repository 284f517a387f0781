"""Rules in HTML for a report or a notebook, and the curve of their coverage."""

from collections.abc import Sequence

import plotly.graph_objects as go
from markupsafe import Markup

from bornagain.exports.record import record_section
from bornagain.figures.palette import NEUTRAL, class_colours
from bornagain.figures.templates import templates
from bornagain.model.rules import Rule, Rules
from bornagain.questions.rules import text as words
from bornagain.questions.rules.coverage import Coverage, labels_of
from bornagain.questions.rules.listing import Listing
from bornagain.questions.rules.text import counted_on
from bornagain.runtime.phrases import percent
from bornagain.text.conditions import label_text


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


def rules_in_notebook(rules: Rules) -> str:
    listing = Listing.recorded(rules)
    return str(_rendered("rules_notebook.html", section=rules_section(listing), rule=None))


def rule_in_notebook(rule: Rule) -> str:
    conditions, note = words.said_of(rule)
    note = f"{note} {words.scope_text(rule)}".lstrip()
    said = {"label": label_text(rule.prediction), "conditions": conditions, "note": note}
    return str(_rendered("rules_notebook.html", rule=said))


def _rendered(name: str, **values: object) -> Markup:
    return Markup(templates(__name__).get_template(name).render(values))


def coverage_figure(rules: Rules, coverages: Sequence[Coverage]) -> go.Figure:
    """A line for each kind of rows. On the first, each rule is a dot in its class's colour."""
    palette = class_colours(len(rules.classes))
    colours = [NEUTRAL, *(palette[label] for label in labels_of(rules))]
    dots = {"color": colours, "size": [0, *[11] * len(rules)], "opacity": 1}
    traces = [
        go.Scatter(
            y=coverage.curve,
            name=counted_on(rules, coverage),
            mode="lines" if rank else "lines+markers",
            line={"color": NEUTRAL, "width": 2, "dash": "dot" if rank else "solid"},
            marker=dots,
            hovertemplate="%{y:.1%}",
        )
        for rank, coverage in enumerate(coverages)
    ]
    layout = {
        "height": 280,
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
        "showlegend": True,
        "hovermode": "x unified",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"title": "Rules", "dtick": len(rules) // 12 + 1, "fixedrange": True},
        "yaxis": {"title": "Covered", "range": [0, 1.04], "tickformat": ".0%", "fixedrange": True},
    }
    return go.Figure(traces, layout)
