"""The sidebar's choices for converting."""

from functools import partial

import streamlit as st

from bornagain.study.data import StudyData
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


def choose_options(workspace: Workspace) -> None:
    options, ceiling = workspace.options, host().time_limit
    _choice(workspace, "What is smallest?", "objective", _OBJECTIVES)
    _choice(
        workspace,
        "Heuristic",
        "heuristic",
        _HEURISTICS,
        "Both give an identical tree without looking for the smallest. The paper's chooses its "
        "splits from random samples. Ours usually finds a smaller tree, but needs more memory.",
    )
    _choice(
        workspace,
        "Tree to prune",
        "prune",
        _PRUNED,
        "Pruning removes the branches of an identical tree that no training row reaches.",
    )
    st.select_slider(
        "Time limit for each tree",
        sorted({*(s for s in _SECONDS if s < ceiling), ceiling, options.time_limit}),
        options.time_limit,
        format_func="{:g} s".format,
        **bound("time_limit", options.time_limit, partial(workspace.set_option, "time_limit")),
    )


def choose_region(workspace: Workspace, study: StudyData) -> None:
    store = partial(workspace.set_option, "within")
    store(region_editor(workspace, study, store=store))


def _choice(
    workspace: Workspace, label: str, name: str, words: dict[str, str], about: str | None = None
) -> None:
    value = getattr(workspace.options, name)
    binding = bound(name, value, partial(workspace.set_option, name))
    st.radio(label, list(words), list(words).index(value), words.__getitem__, help=about, **binding)
