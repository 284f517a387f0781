"""The sidebar's controls for training a forest."""

from dataclasses import asdict, replace
from typing import Any

import pandas as pd
import streamlit as st

from bornagain.model.features import Label
from bornagain.runtime.errors import BornAgainError
from bornagain.text.cutoffs import edges_text
from bornagain.training.forests import (
    PAPER_SETTINGS,
    TrainSettings,
    is_amount,
    likely_edges,
    target_classes,
)
from bornagain.ui.forest.cutoff import OWN, PROBABILITY_EDGES, cutoff_settings, positive_setting

SCIKIT_DEFAULTS: dict[str, Any] = {"n_trees": 100, "max_depth": None, "vote": "soft", "bins": None}
VOTE_HELP = (
    "Soft: the trees' class shares are averaged, as in scikit-learn. "
    "Hard: each tree casts one vote, as in the paper."
)
_TREES = [*range(1, 21), 25, 30, 40, 50, 75, 100, 150, 200, 300, 500]
_DEPTHS = [*range(1, 13), 15, 20, "no limit"]
_BINS = [*range(2, 11), 12, 15, 20, 30, 50, "off"]


def training_settings(
    scope: str, table: pd.DataFrame, preset: TrainSettings, target: str | None = None
) -> TrainSettings:
    """The settings as chosen, starting from `preset`. Each `scope` remembers its own.

    `target` is given if the page has asked for it already.
    """
    columns = list(table.columns)
    for name, value in _as_widgets(preset).items():
        st.session_state.setdefault(f"{scope}:{name}", value)

    def kept(name: str) -> dict[str, Any]:
        return {"key": f"{scope}:{name}", "persist_state": "session"}

    with st.sidebar:
        n_trees = st.select_slider("Number of trees", _TREES, **kept("n_trees"))
        depth = st.select_slider("Depth of each tree", _DEPTHS, **kept("max_depth"))
        bins = st.select_slider(
            "Bins for each continuous feature",
            _BINS,
            help="As in the paper, the trees may then only cut between bins of equal counts. "
            "That makes an identical tree far easier to find. Thresholds keep the data's units.",
            **kept("bins"),
        )
        above = st.container()  # for the controls that depend on the target
        if target is None:
            target = st.selectbox("Target", columns, **kept("target"))
        numeric = is_amount(table[target])
        edges = edges_text(likely_edges(table[target])) if numeric else PROBABILITY_EDGES
        threshold, bands = cutoff_settings(scope, edges)
        cuts_a_probability = threshold is not None or (bands is not None and not numeric)
        positive = _positive(scope, table[target]) if cuts_a_probability else None
        with above:
            vote: str | None = preset.vote
            if not (numeric and bands is not None):  # a regression forest has no vote
                vote = st.segmented_control(
                    "Vote", ["soft", "hard"], required=True, help=VOTE_HELP, **kept("vote")
                )
            _preset_buttons(scope, preset, numeric)
        _keep_target_out(scope, target, preset)
        others = [name for name in columns if name != target]
        chosen = st.multiselect("Features", others, **kept("features"))
        share = st.slider("Test share", 0, 50, step=5, format="%d%%", **kept("test_share"))
        seed = st.number_input("Seed", 0, 2**31 - 1, **kept("seed"))
    return TrainSettings(
        target,
        tuple(
            name for name in dict.fromkeys([*(preset.features or ()), *chosen]) if name in chosen
        ),
        int(n_trees),
        depth if isinstance(depth, int) else None,
        vote or "soft",
        seed,
        share / 100,
        bins if isinstance(bins, int) else None,
        threshold,
        bands,
        positive,
    )


def _positive(scope: str, target: pd.Series) -> Label | None:
    try:
        classes = target_classes(target)
    except BornAgainError:  # training refuses this target, and says why
        return None
    return positive_setting(scope, classes)


def _keep_target_out(scope: str, target: str, preset: TrainSettings) -> None:
    """The target is no feature. The one before it is again, if the preset has it as one."""
    state, key = st.session_state, f"{scope}:features"
    before, state[f"{scope}:last target"] = state.get(f"{scope}:last target", target), target
    back = [before] if before in (preset.features or ()) else []
    features = [name for name in dict.fromkeys([*state[key], *back]) if name != target]
    if features != state[key]:
        state[key] = features


def _preset_buttons(scope: str, preset: TrainSettings, numeric: bool) -> None:
    def button(label: str, explanation: str, settings: TrainSettings, names: Any) -> None:
        values = _as_widgets(settings)
        changes = {f"{scope}:{name}": values[name] for name in names}
        st.button(label, help=explanation, on_click=lambda: st.session_state.update(changes))

    with st.container(horizontal=True, gap="xsmall"):
        paper, default = replace(preset, **PAPER_SETTINGS), replace(preset, **SCIKIT_DEFAULTS)
        button("Paper's settings", "10 bins, 10 trees, depth 3, hard vote", paper, PAPER_SETTINGS)
        # A number is a target only with its bands, so those stay with it.
        staying = {"target", "decision"} if numeric else {"target"}
        names = _as_widgets(preset).keys() - staying
        button("Reset", "Back to the first settings. The target stays", preset, names)
        button(
            "scikit-learn's defaults", "100 trees of any depth, soft vote", default, SCIKIT_DEFAULTS
        )


def _as_widgets(settings: TrainSettings) -> dict[str, Any]:
    decision = ("threshold", "bands", "positive")  # these have controls of their own
    return {name: value for name, value in asdict(settings).items() if name not in decision} | {
        "decision": OWN,
        "features": list(settings.features or ()),
        "max_depth": settings.max_depth or _DEPTHS[-1],
        "bins": settings.bins or _BINS[-1],
        "test_share": round(100 * settings.test_share),
    }
