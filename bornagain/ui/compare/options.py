"""The sidebar's choices for converting."""

from dataclasses import replace
from typing import Any

import streamlit as st

from bornagain.study.data import StudyData
from bornagain.study.work import Options
from bornagain.ui.compare.region import region_editor
from bornagain.ui.controls import bound
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.workspace import Workspace

_OBJECTIVES = {
    "depth": "Least depth",
    "leaves": "Fewest leaves",
    "depth-leaves": "Least depth, then fewest leaves",
}
_HEURISTICS = {"sampling": "The paper's (sampling)", "heuristic": "Ours (decision diagram)"}
_PRUNED = {"main": "Born-again tree", "heuristic": "Heuristic tree"}
_SECONDS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600)
_LEAVES = (2, 4, 8, 12, 16, 24, 32, 48, 64, 128, 256)


def choose_options(workspace: Workspace, study: StudyData) -> Options:
    options, ceiling = workspace.options, host().time_limit

    def keep_time_limit(seconds: float) -> None:
        workspace.options = replace(workspace.options, time_limit=seconds)

    with st.sidebar:
        objective = _choice("What is smallest?", "objective", _OBJECTIVES, options)
        heuristic = _choice(
            "Heuristic",
            "heuristic",
            _HEURISTICS,
            options,
            "Both give an identical tree without looking for the smallest. The paper's splits on "
            "random cells. Ours usually finds a smaller tree, but needs more memory.",
        )
        prune = _choice(
            "Tree to prune",
            "prune",
            _PRUNED,
            options,
            "Pruning removes the branches that no training row reaches.",
        )
        time_limit = st.select_slider(
            "Time limit for each tree",
            sorted({*(s for s in _SECONDS if s < ceiling), ceiling, options.time_limit}),
            options.time_limit,
            format_func="{:g} s".format,
            **bound("time_limit", options.time_limit, keep_time_limit),
        )
        max_leaves = st.select_slider(
            "Leaves of an approximate tree",
            sorted({*_LEAVES, options.max_leaves}),
            options.max_leaves,
            help="Used only when no identical tree fits the limits.",
            key="max_leaves",
        )
        within = region_editor(workspace, study)
    return Options(objective, heuristic, prune, time_limit, max_leaves, within)


def _choice(
    label: str, name: str, words: dict[str, str], options: Options, explanation: str | None = None
) -> Any:
    index = list(words).index(getattr(options, name))
    return st.radio(label, list(words), index, words.__getitem__, key=name, help=explanation)
