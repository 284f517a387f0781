"""The editor of the region within which the forest is converted."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.scales import measure
from bornagain.study.contents import WithinItems
from bornagain.study.data import StudyData
from bornagain.ui.controls import entered_limit, limit_input
from bornagain.ui.session.workspace import Workspace

_PURPOSE = (
    "Convert the forest only for inputs within these limits. A forest that is too large as a "
    "whole often has a small identical tree there."
)


def region_editor(
    workspace: Workspace,
    study: StudyData,
    owner: str = "region",
    purpose: str = _PURPOSE,
    store: Callable[[WithinItems], object] = lambda _: None,
) -> WithinItems:
    """Each `owner` has a region of its own. `store` gets each change before the page runs again."""
    domain, scope = study.forest.domain, f"{owner}:{workspace.domain_key}"
    rows = None if study.train is None else study.train.X
    scales = workspace.memo("region scales", study, lambda: measure(study.forest, rows))

    def entered() -> dict[str, Any]:
        names, within = st.session_state.get(scope, []), {}
        for index in map(domain.index, names):
            if (limit := entered_limit(domain.features[index], f"{scope}:{index}")) is not None:
                within[domain.names[index]] = limit
        if names and st.session_state.get(f"{scope}:pin"):
            for feature, scale in zip(domain.features, scales, strict=True):
                if feature.name not in names:
                    within[feature.name] = feature.decode(scale.typical)
        return within

    def on_change() -> None:
        store(tuple(entered().items()))

    st.subheader("Region", help=purpose)
    chosen = st.multiselect(
        "Features to limit or keep free",
        domain.names,
        placeholder="No limits",
        key=scope,
        on_change=on_change,
        persist_state="session",
    )
    for index in map(domain.index, chosen):
        limit_input(domain.features[index], scales[index], f"{scope}:{index}", on_change)
    pin = st.checkbox(
        "Fix all others at a typical value",
        disabled=not chosen,
        help="The median or the commonest category of the training rows. Without data, the "
        "middle of the forest's thresholds.",
        key=f"{scope}:pin",
        on_change=on_change,
        persist_state="session",
    )
    within = entered()
    if within and study.train is not None:
        _count_rows(study, study.train, within, pin)
    return tuple(within.items())


def _count_rows(study: StudyData, train: Rows, within: dict[str, Any], pinned: bool) -> None:
    n_rows = len(train.inside(study.forest.within(within)[1]))
    text = f"It holds {f'{n_rows:,}' if n_rows else 'none'} of the {len(train):,} training rows"
    why = ", since a row has to have every fixed value exactly" if pinned else ""
    st.caption(f"{text}{why}. Proofs cover all of it, with or without rows.")
