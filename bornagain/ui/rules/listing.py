"""The list of rules, and what is said about it."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from bornagain.model.forest import Forest
from bornagain.model.rules import Rule
from bornagain.questions.rules import text as words
from bornagain.questions.rules.coverage import Coverage
from bornagain.questions.rules.listing import Listing
from bornagain.runtime.phrases import counted
from bornagain.text.shares import rows_text
from bornagain.ui.explain.votes import class_text
from bornagain.ui.rules.state import RuleState
from bornagain.ui.text import escape


def rule_markdown(forest: Forest, rule: Rule, conditions: list[str]) -> str:
    said = class_text(forest, forest.classes.index(rule.prediction))
    when = " :gray[and] ".join(f":gray-background[{escape(each)}]" for each in conditions)
    if not conditions:
        return f"{said} {'everywhere in the region' if rule.region.narrowed else 'always'}"
    return f"{said} :gray[if] {when}"


def covered_text(coverage: Coverage, place: int) -> str:
    """Such as "It covers 120 test rows, of which 80 meet no earlier rule."."""
    inside, added = coverage.inside[place], coverage.added[place]
    rows = counted(inside, "row") if coverage.kind is None else rows_text(inside, coverage.kind)
    if added == inside:
        return f"It covers {rows}."
    if not added:
        return f"It covers {rows}, which earlier rules cover too."
    return (
        f"It covers {rows}, of which {added:,} {'meets' if added == 1 else 'meet'} no earlier rule."
    )


def show_headline(listing: Listing) -> None:
    """The answer in one sentence. It is green only if something is proven."""
    text = escape(words.plain_answer(listing.rules, listing.coverage))
    if len(listing.rules):
        st.success(text, icon=":material/verified:")
    else:
        st.warning(text, icon=":material/info:")


def offer_longer_search(state: RuleState, listing: Listing) -> None:
    if not listing.rules.gave_up or state.searching:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("The search ended early, because it was covering almost no rows.")
        if state.study.train is not None:
            st.button("Search longer", on_click=state.set_limit, args=("give_up", False))


def show_cards(
    state: RuleState, listing: Listing, on_click: Callable[[Rule], None], most: int | None = None
) -> None:
    """A button for each rule."""
    rules = listing.rules
    st.html(Path(__file__).with_name("cards.css"))
    for place, rule in enumerate(rules[:most]):
        text = rule_markdown(
            state.study.forest, rule, words.conditions_of(rule.region, rules.region)
        )
        facts = covered_text(listing.coverage, place) + " You added it." * (rule in state.added)
        lit = "-lit" if state.pane == "Rows" and rule == state.chosen else ""
        with st.container(key=f"rule-card-{place}{lit}"):
            label = f"**{place + 1}\\.** {text}  \n:gray[:small[{facts}]]"
            st.button(label, key=f"rule-{place}", width="stretch", on_click=on_click, args=[rule])


def show_details(state: RuleState, listing: Listing) -> None:
    """The conditions of the proof and what the list lacks, behind a click."""
    with st.expander("What is proven, and what is not", type="compact"):
        st.caption(escape(" ".join([listing.headline, *words.promise(listing.rules)])))
        show_caveats(state, listing)


def show_caveats(state: RuleState, listing: Listing) -> None:
    """What the list lacks. While the search goes on, that is not known yet."""
    if not state.searching:
        for line in words.reservations(listing.rules, listing.coverage):
            st.caption(escape(line))
