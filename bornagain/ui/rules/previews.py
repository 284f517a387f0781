"""What the Forest and Explain pages show of the rules."""

import streamlit as st

from bornagain.model.rules import NO_RULE
from bornagain.questions.rules import text as words
from bornagain.ui.explain.case import Case
from bornagain.ui.rules.listing import (
    covered_text,
    rule_markdown,
    show_cards,
    show_caveats,
    show_headline,
)
from bornagain.ui.rules.state import RuleState
from bornagain.ui.text import escape

_LEADING = 3
_USEFUL_SHARE = 0.2


def show_leading_rules(state: RuleState) -> None:
    """The first few rules, if the list covers a useful share. A click opens one on its page."""
    top = st.container(gap="xsmall")
    if (listing := state.search()) is None:
        return
    rules, coverage = listing.rules, listing.coverage
    if not len(rules) or sum(coverage.added) < _USEFUL_SHARE * coverage.n_rows:
        return
    with top:
        st.subheader("What is proven", anchor=False)
        show_headline(listing)
        show_cards(state, listing, state.open, _LEADING)
        label = f"See all {len(rules)} rules" if len(rules) > _LEADING else "Open the Rules page"
        st.page_link("pages/rules.py", label=label, icon=":material/rule:")
        with st.expander("What the proof covers", type="compact"):
            st.caption(escape(" ".join(words.promise(rules))))
            show_caveats(state, listing)


def show_covering_rule(state: RuleState, case: Case) -> None:
    if state.study.train is None and state.job is None:
        return
    top = st.container()
    if (listing := state.search()) is None:
        return
    rules = listing.rules
    place = int(rules.apply(case.row[None])[0])
    if place == NO_RULE:
        if len(rules):
            top.caption(f"No rule on the Rules page covers this case{' so far' * state.searching}.")
        return
    text = rule_markdown(case.forest, rules[place], words.conditions_of(rules[place].region))
    with top.expander(f"Proven rule {place + 1} covers this case too", type="compact"):
        st.markdown(text)
        st.caption(covered_text(listing.coverage, place))
        st.button("See the rule", on_click=state.open, args=[rules[place]])
