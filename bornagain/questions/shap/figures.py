"""Plotly figures of SHAP values: by feature, along one feature's range, and for one row."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from bornagain.figures.labels import shortened
from bornagain.figures.palette import NEUTRAL, class_colours
from bornagain.questions.shap.effects import effects_along
from bornagain.questions.shap.text import FEATURES_SHOWN, drivers, signed, unit_text
from bornagain.runtime.phrases import counted
from bornagain.text.conditions import Wording
from bornagain.text.decimals import figure_text
from bornagain.text.direction import wrapped

if TYPE_CHECKING:
    from bornagain.questions.shap.result import ShapValues

_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "&<>$#%"})
_MEAN_COLOUR = "#555B66"
_BAR_HEIGHT = 25
_MOST_POINTS = 2000
_MOST_CATEGORIES = 14
_MOST_STEPS = 7  # features with a step of their own in a waterfall
_LONGEST = 24
_LONGEST_NUMBER = 12


def importance_figure(shap: ShapValues) -> go.Figure:
    found = drivers(shap)[:FEATURES_SHOWN]
    bars = go.Bar(
        x=[each.mean for each in found],
        orientation="h",
        marker_color=_colours(shap)[0],
        text=[figure_text(each.mean, 2) for each in found],
        textposition="outside",
        cliponaxis=False,
        hovertext=[_literal(", ".join(filter(None, [each.name, each.trend]))) for each in found],
        hoverinfo="text",
    )
    names = shortened([each.name for each in found], _LONGEST)
    return _by_line([bars], names, f"Mean size of the push on the {unit_text(shap)}")


def effect_figure(shap: ShapValues, feature: int) -> go.Figure:
    """A point for each row, and the mean for each category or each stretch of the range."""
    effects, colour = effects_along(shap, feature), _colours(shap)[0]
    every = 1 + len(shap.rows) // _MOST_POINTS
    given, values = shap.rows[::every, feature], shap.values[::every, feature]
    title = f"Push on the {unit_text(shap)}"
    dots: dict[str, Any] = {"mode": "markers", "hoverinfo": "skip"}
    dots["marker"] = {"color": colour, "size": 5, "opacity": 0.35}

    def means(shown: list[Any], **places: Any) -> go.Scatter:
        texts = [f"{e.where}: {signed(e.mean)} on {counted(e.n_rows, 'row')}" for e in shown]
        marker = {"color": _MEAN_COLOUR, "size": 9, "line": {"color": "white", "width": 1}}
        hover = {"hovertext": list(map(_literal, texts)), "hoverinfo": "text"}
        return go.Scatter(marker=marker, line_color=_MEAN_COLOUR, **hover, **places)

    if shap.domain.features[feature].categories:
        shown = sorted(effects, key=lambda each: -each.n_rows)[:_MOST_CATEGORIES]
        shown.sort(key=lambda each: -each.mean)
        lines = np.full(len(given), np.nan)
        for line, each in enumerate(shown):
            lines[np.isnan(given) if np.isnan(each.middle) else given == each.middle] = line
        lines += np.random.default_rng(0).uniform(-0.25, 0.25, len(lines))
        traces = [
            go.Scatter(x=values, y=lines, **dots),
            means(shown, x=[each.mean for each in shown], mode="markers"),
        ]
        if len(effects) > len(shown):
            title += f" ({len(shown)} commonest of {len(effects):,} categories)"
        return _by_line(traces, shortened([each.label for each in shown], _LONGEST), title)

    shown = [each for each in effects if not np.isnan(each.middle)]
    places = {"x": [each.middle for each in shown], "y": [each.mean for each in shown]}
    figure = go.Figure(
        [go.Scatter(x=given, y=values, **dots), means(shown, mode="lines+markers", **places)]
    )
    if effects and np.isnan(effects[-1].middle):
        dashes = {"color": NEUTRAL, "dash": "dash"}
        figure.add_hline(effects[-1].mean, line=dashes, annotation_text="where it is missing")
    figure.update_xaxes(title=_title(Wording(shap.domain).names[feature]))
    figure.update_yaxes(title=_title(title, 32), zerolinecolor=NEUTRAL)
    return _styled(figure, _BAR_HEIGHT * FEATURES_SHOWN)


def waterfall_figure(shap: ShapValues, place: int) -> go.Figure:
    """The steps from the background's mean to one row's output. They include its main factors."""
    values, wording = shap.values[place], Wording(shap.domain)
    by_size = [at for at in np.argsort(-np.abs(values), kind="stable").tolist() if values[at]]
    factors = [at for at in shap.ranked(4)[place].tolist() if at in by_size]
    chosen = list(dict.fromkeys([*factors, *by_size]))[:_MOST_STEPS]
    shown, rest = ([at for at in by_size if (at in chosen) == wanted] for wanted in (True, False))
    facts = [(wording.names[at], wording.value(at, shap.rows[place, at])) for at in shown]
    names = shortened([name for name, _ in facts], _LONGEST - 4)
    brief = [_brief_value(shap, place, at, v) for at, (_, v) in zip(shown, facts, strict=True)]
    labels = [
        f"{name} = {shortened([value], _LONGEST + 8 - min(len(name), _LONGEST))[0]}"
        for name, value in zip(names, brief, strict=True)
    ]
    steps, others = values[shown].tolist(), [counted(len(rest), "other feature")] * bool(rest)
    steps += [float(values[rest].sum())] * bool(rest)
    ends = shap.base + np.cumsum([0.0, *steps])
    up, down = _colours(shap)
    bars = go.Bar(
        x=steps,
        y=np.arange(1, len(steps) + 1),
        base=ends[:-1],
        orientation="h",
        marker_color=[up if step > 0 else down for step in steps],
        text=list(map(signed, steps)),
        textposition="outside",
        cliponaxis=False,
        hovertext=[_literal(text) for text in [*map(" = ".join, facts), *others]],
        hoverinfo="text",
    )
    totals = go.Scatter(
        x=ends[[0, -1]],
        y=[0, len(steps) + 1],
        mode="markers+text",
        marker={"color": NEUTRAL, "size": 11, "symbol": "diamond"},
        text=[figure_text(round(end, 12)) for end in ends[[0, -1]].tolist()],
        textposition="middle right",
        cliponaxis=False,
        hoverinfo="skip",
    )
    links = go.Scatter(
        x=[x for end in ends.tolist() for x in (end, end, None)],
        y=[y for line in range(len(ends)) for y in (line, line + 1, None)],
        mode="lines",
        line={"color": NEUTRAL, "width": 1},
        hoverinfo="skip",
    )
    unit, lines = unit_text(shap), ["The average case", *labels, *others, "This case"]
    figure = _by_line([links, bars, totals], lines, unit[0].upper() + unit[1:])
    room = 0.3 * (np.ptp(ends) or 1.0)  # for the figures beside the bars
    return figure.update_xaxes(range=[ends.min() - room, ends.max() + room], zeroline=False)


def _brief_value(shap: ShapValues, place: int, feature: int, text: str) -> str:
    """A long number is rounded in a label. The bar's hover text has all its digits."""
    if shap.domain.features[feature].categories or len(text) <= _LONGEST_NUMBER:
        return text
    return figure_text(float(shap.rows[place, feature]), 6)


def _colours(shap: ShapValues) -> tuple[str, str]:
    """For pushes up and down: those of the classes that they lead to, as in every other view."""
    if shap.scored != shap.classes or not shap.scored:
        return class_colours(2)[1], class_colours(2)[0]
    colours = class_colours(len(shap.classes))
    return colours[shap.column], colours[1 - shap.column] if len(colours) == 2 else NEUTRAL


def _by_line(traces: list[Any], names: list[str], title: str) -> go.Figure:
    """A figure with one named line for each of 0, 1, 2 and so on, from the top down."""
    figure = go.Figure(traces)
    figure.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=list(map(_literal, names)),
        range=[len(names) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
    )
    figure.update_xaxes(title=_title(title), zeroline=True, zerolinecolor=NEUTRAL)
    return _styled(figure, _BAR_HEIGHT * max(len(names), 4))


def _styled(figure: go.Figure, height: int) -> go.Figure:
    axis = {"automargin": True, "fixedrange": True, "title_font_size": 13}
    margin = {"l": 0, "r": 36, "t": 4, "b": 44}
    return figure.update_layout(
        height=height + 60, margin=margin, showlegend=False, xaxis=axis, yaxis=axis
    )


def _title(text: str, width: int = 52) -> str:
    return "<br>".join(map(_literal, wrapped(text, width)[:3]))


def _literal(text: str) -> str:
    """Text in which Plotly finds no markup."""
    return text.translate(_ENTITIES)
