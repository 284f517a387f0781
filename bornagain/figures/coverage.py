"""The curve of coverage: the share of rows under the first so many rules."""

from collections.abc import Sequence

import plotly.graph_objects as go

from bornagain.figures.palette import NEUTRAL, class_colours
from bornagain.model.rules import Rules
from bornagain.questions.coverage import Coverage, labels_of
from bornagain.wording.rules import counted_on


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
