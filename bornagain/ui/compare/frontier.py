"""The plot of fewest leaves against the depth allowed."""

import plotly.graph_objects as go
import streamlit as st

from bornagain.questions.conversion.frontier import FrontierPoint, leaves_by_depth
from bornagain.study.data import StudyData
from bornagain.ui.session.panels import Panel
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace

JOB = "frontier"
_COLOUR = "#1f9e8f"  # none of the classes' colours


def show_frontier(workspace: Workspace, study: StudyData, main: Panel) -> None:
    if main.result is None or not main.result.faithful:
        workspace.jobs.drop(JOB)
        st.info(
            "This plot needs an identical tree. Wait for one, or choose a smaller forest or a "
            "region."
        )
        return
    within, seconds = workspace.options.within, workspace.options.time_limit
    key = (study.key, within, seconds)
    job = workspace.jobs.run(JOB, key, leaves_by_depth, study.forest, None, dict(within), seconds)
    steps = show_job(job, "Finding the fewest leaves for each depth", key=JOB)
    if steps is None:
        return
    if steps:
        st.markdown(_reading(steps))
        st.plotly_chart(_figure(steps), config={"displayModeBar": False})
    else:
        st.warning("No tree was verified in time. Raise the time limit.")
    if job.state == "stopped":
        st.button("Search again", key=f"again-{JOB}", on_click=job.forget)


def _reading(steps: list[FrontierPoint]) -> str:
    first, last = steps[0], steps[-1]
    text = f"An identical tree of depth {first.depth} has **{first.upper:,} leaves**"
    if last.upper < first.upper:
        text += f"; allowing depth {last.depth} brings that down to **{last.upper:,}**."
    else:
        text += ", and none with fewer was found at a greater depth."
    if any(step.lower < step.upper for step in steps):
        text += " Open points are not proven to be the fewest: a higher time limit may settle them."
    return text


def _figure(steps: list[FrontierPoint]) -> go.Figure:
    depths, lower, upper = zip(*steps, strict=True)
    proven = [step.lower == step.upper for step in steps]
    figure = go.Figure(
        go.Scatter(
            x=depths,
            y=upper,
            name="Fewest leaves" if all(proven) else "Fewest leaves found",
            mode="lines+markers+text",
            text=[f"{leaves:,}" for leaves in upper],
            textposition="top center",
            cliponaxis=False,
            line={"color": _COLOUR},
            marker={"size": 12, "symbol": ["circle" if p else "circle-open" for p in proven]},
        )
    )
    if not all(proven):
        dashed = {"color": _COLOUR, "dash": "dot"}
        figure.add_scatter(x=depths, y=lower, name="Proven lower bound", line=dashed)
    return figure.update_layout(
        height=360,
        margin={"t": 30, "b": 0},
        font={"size": 15},
        xaxis={"title": "Depth allowed", "tickvals": depths},
        yaxis={"title": "Leaves", "tickformat": ",d", "rangemode": "tozero"},
        legend={"orientation": "h", "y": 1.15},
    )
