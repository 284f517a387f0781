"""Rules: a few short rules under which the forest provably decides one way."""

import streamlit as st

from bornagain.ui.rules.listing import offer_longer_search, show_cards, show_details, show_headline
from bornagain.ui.rules.panes import show_pane
from bornagain.ui.rules.sidebar import choose_limits, offer_search_again
from bornagain.ui.rules.state import RuleState
from bornagain.ui.shell import start_page

workspace = start_page(__file__)
st.title("Proven rules")
state = RuleState.current(workspace, workspace.study())
with st.sidebar:
    choose_limits(state)

outcome = st.container(gap="xsmall")
cards, pane = st.columns([1.15, 1], gap="medium")
with cards:
    listing = state.search()
if listing is not None:
    with outcome:
        show_headline(listing)
        offer_longer_search(state, listing)
        show_details(state, listing)
    with cards, st.container(gap="xsmall"):
        show_cards(state, listing, state.choose)
with pane, st.container(key="rules-pane"):
    show_pane(state, listing)
with st.sidebar:
    offer_search_again(state, listing)
