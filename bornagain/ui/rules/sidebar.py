"""The Rules page's sidebar: the limits of the search."""

from collections.abc import Sequence

import streamlit as st

from bornagain.questions.rules.listing import Listing
from bornagain.ui.controls import bound
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.jobs.host import host

_ANY = "any"
_RULES = (1, 2, 3, 5, 10, 15, 20, 30, 50)
_FEATURES = (1, 2, 3, 4, 5, 6, 8, 10, 15, _ANY)
_SECONDS = (2, 5, 15, 30, 60, 120, 300, 600)


def choose_limits(state: RuleState) -> None:
    allowed = {each for each in _SECONDS if each <= host().time_limit}
    _slider(state, "max_rules", "Maximum number of rules", _RULES)
    _slider(state, "max_features", "Maximum features in a rule", _FEATURES)
    _slider(
        state, "time_limit", "Time limit in seconds", sorted(allowed | {state.limits.time_limit})
    )


def _slider(state: RuleState, name: str, label: str, options: Sequence[float | str]) -> None:
    value = getattr(state.limits, name) or _ANY
    binding = bound(name, value, lambda new: state.set_limit(name, None if new == _ANY else new))
    options = options if value in options else [value, *options]
    st.select_slider(label, options, value, lambda each: str(each).removesuffix(".0"), **binding)


def offer_search_again(state: RuleState, listing: Listing | None) -> None:
    if state.job is not None and listing and listing.rules.stopped == "cancelled":
        st.button("Search again", icon=":material/refresh:", on_click=state.job.forget)
