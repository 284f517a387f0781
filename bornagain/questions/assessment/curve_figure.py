"""A size curve as a Plotly figure."""

from __future__ import annotations

from typing import TYPE_CHECKING

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from bornagain.figures.palette import NEUTRAL
from bornagain.questions.assessment.curve_text import COLOUR, measures, tick_sizes

if TYPE_CHECKING:
    from bornagain.questions.assessment.curve import SizeCurve


def curve_figure(curve: SizeCurve, selected: int) -> go.Figure:
    """A plot for each measure. Every point has its number of leaves as `x` and `customdata`."""
    shown, sizes = measures(curve), curve.table["leaves"].tolist()
    titles = [measure.title for measure in shown]
    figure = make_subplots(cols=max(1, len(shown)), subplot_titles=titles, horizontal_spacing=0.08)
    remarks = [" (suggested)" * (size == curve.suggested) for size in sizes]
    for column, measure in enumerate(shown, 1):
        points = go.Scatter(
            x=sizes,
            y=measure.values,
            customdata=sizes,
            name=measure.title,
            mode="lines+markers",
            cliponaxis=False,
            line={"color": COLOUR},
            marker={
                "size": [17 if size == selected else 9 for size in sizes],
                "symbol": ["circle-open-dot" if size == selected else "circle" for size in sizes],
                "line": {"width": [3 * (size == selected) for size in sizes]},
                "opacity": 1,
            },
            unselected={"marker": {"opacity": 1}},
            hovertext=[
                f"Leaves: {size:,}{remark}<br>{measure.title}: {measure.text(value)}"
                for size, remark, value in zip(sizes, remarks, measure.values, strict=True)
            ],
            hoverinfo="text",
        )
        figure.add_trace(points, row=1, col=column)
        figure.update_yaxes(tickformat=".1~%" if measure.is_share else ".3~f", col=column)
        if measure.of_model is not None:
            figure.add_hline(
                measure.of_model,
                row=1,
                col=column,
                line={"color": NEUTRAL, "dash": "dash", "width": 1.5},
                annotation_text=f"Model {measure.text(measure.of_model)}",
                annotation_position="bottom left",
            )
    figure.update_xaxes(type="log", title="Leaves", tickvals=tick_sizes(sizes), fixedrange=True)
    figure.update_yaxes(fixedrange=True)
    return figure.update_layout(
        height=260,
        margin={"t": 30, "b": 0, "l": 0, "r": 10},
        showlegend=False,
        clickmode="event+select",
        hovermode="closest",
        dragmode=False,
    )
