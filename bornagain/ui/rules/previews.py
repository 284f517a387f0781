"""What the Forest and Explain pages show of the rules."""

import streamlit as st

from bornagain.model.rules import NO_RULE
from bornagain.questions.rules import text as words
from bornagain.runtime.phrases import counted
from bornagain.ui.explain.case import Case
from bornagain.ui.rules.listing import rule_markdown, show_cards, show_headline, show_reservations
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
            show_reservations(state, listing)


def show_covering_rule(state: RuleState, case: Case) -> None:
    if state.study.train is None and state.job is None:
        return
    top = st.container()
    if (listing := state.search()) is None:
        return
    rules = listing.rules
    place = int(rules.apply(case.row[None])[0])
    if place == NO_RULE:
        listed = counted(len(rules), "proven rule") + " so far" * state.searching
        top.caption(f"This case is not covered by the list of {listed}.")
        return
    text = rule_markdown(case.forest, rules[place], words.conditions_of(rules[place].region))
    facts = words.evidence(listing.coverage, place)
    said, button = top.container(border=True).columns([6, 1], vertical_alignment="center")
    said.markdown(f"**Proven rule {place + 1} covers this case:** {text} :gray[({facts})]")
    button.button("See the rule", on_click=state.open, args=[rules[place]])
