"""Filling in the region editor from elsewhere."""

import streamlit as st

from bornagain.model.features import Domain
from bornagain.study.options import WithinItems


def fill_region_editor(scope: str, domain: Domain, within: WithinItems) -> None:
    """`scope` must be new, and each limit a tuple of categories or of two bounds."""
    st.session_state[scope] = [name for name, _ in within]
    for name, limit in within:
        index = domain.index(name)
        feature, key = domain.features[index], f"{scope}:{index}"
        if feature.categories:
            st.session_state[key] = [*map(feature.listed_code, limit)]
        else:
            st.session_state[f"{key}:From"], st.session_state[f"{key}:To"] = limit
