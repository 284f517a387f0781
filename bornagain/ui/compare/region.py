"""The editor of the region within which the forest is converted."""

from typing import Any

import streamlit as st

from bornagain.model.features import Feature
from bornagain.questions.scales import Scale, measure
from bornagain.study.study import Study
from bornagain.ui.panels import WithinItems
from bornagain.ui.text import escape
from bornagain.ui.workspace import Workspace
from bornagain.wording.conditions import label_text

_PURPOSE = (
    "Convert only a part of the space. A forest that is too large as a whole often has "
    "a small exact tree there."
)


def region_editor(
    workspace: Workspace, study: Study, owner: str = "region", purpose: str = _PURPOSE
) -> WithinItems:
    """Each `owner` has a region of its own."""
    domain, scope = study.forest.domain, f"{owner}:{workspace.domain_key}"
    rows = None if study.train is None else study.train.X
    scales = workspace.memo("region scales", study, lambda: measure(study.forest, rows))
    st.subheader("Region", help=purpose)
    chosen = st.multiselect(
        "Features to limit or keep free",
        domain.names,
        placeholder="The whole space",
        key=scope,
        persist_state="session",
    )
    within: dict[str, Any] = {}
    for name in chosen:
        index = domain.index(name)
        limit = limit_input(domain.features[index], scales[index], f"{scope}:{index}")
        if limit is not None:
            within[name] = limit
    pin = st.checkbox(
        "Fix all others at a typical value",
        disabled=not chosen,
        help="The median or the commonest category of the training rows. Without data, the "
        "middle of the forest's thresholds.",
        key=f"{scope}:pin",
        persist_state="session",
    )
    if pin and chosen:
        for feature, scale in zip(domain.features, scales, strict=True):
            if feature.name not in chosen:
                within[feature.name] = feature.decode(scale.typical)
    return tuple(within.items())


def limit_input(feature: Feature, scale: Scale, key: str) -> Any:
    """One feature's range or categories as `within` takes them, or None for no limit."""
    return (_categories if feature.categories else _range)(feature, scale, key)


def _categories(feature: Feature, scale: Scale, key: str) -> Any:
    codes = st.multiselect(
        escape(feature.name),
        range(feature.n_codes),
        format_func=lambda code: label_text(feature.shown[code]),
        placeholder="Any",
        key=key,
        persist_state="session",
    )
    return tuple(feature.values[code] for code in sorted(codes)) or None


def _range(feature: Feature, scale: Scale, key: str) -> Any:
    st.caption(f"**{escape(feature.name)}**, usually {scale.low:g} to {scale.high:g}")
    low, high = (
        column.number_input(
            label,
            value=None,
            step=float(scale.step),
            format="%g",
            placeholder=label,
            label_visibility="collapsed",
            key=f"{key}:{label}",
            persist_state="session",
        )
        for label, column in zip(("From", "To"), st.columns(2, gap="xsmall"), strict=True)
    )
    if low is not None and high is not None and low > high:
        st.error("From is above To, so this limit is not applied.")
        return None
    return None if low is None and high is None else (low, high)
