"""Beside the list: the curve of coverage, a rule's rows, or the editor."""

from functools import partial
from typing import get_args

import streamlit as st

from bornagain.model.rules import Rule
from bornagain.questions.rules import text as words
from bornagain.questions.rules.html import coverage_figure
from bornagain.questions.rules.listing import Listing
from bornagain.study.rules import rows_table, rows_under
from bornagain.text.shares import rows_text, share_text
from bornagain.ui.controls import bound
from bornagain.ui.explain.case import Case, DataRow
from bornagain.ui.rules.editor import show_editor
from bornagain.ui.rules.state import Pane, RuleState
from bornagain.ui.slices.view import View
from bornagain.ui.text import escape

_MOST_ROWS = 1000


def show_pane(state: RuleState, listing: Listing | None) -> None:
    st.segmented_control(
        "Show",
        get_args(Pane),
        default=state.pane,
        required=True,
        label_visibility="collapsed",
        **bound("rules-pane", state.pane, partial(setattr, state, "pane")),
    )
    if state.pane == "Your own rule":
        show_editor(state)
    elif listing is None or not len(listing.rules):
        st.caption("There is no rule to show yet. You can write your own.")
    elif state.pane == "Rows" and state.study.train is None:
        st.caption("This study was saved without its rows.")
    elif state.pane == "Rows":
        _show_rows(state, listing)
    else:
        shares = words.class_shares(listing.rules, listing.coverage)
        st.markdown(escape(" ".join(shares[:1])))
        figure = coverage_figure(listing.rules, listing.coverages)
        described = "The share of rows covered, by the number of rules"
        st.plotly_chart(figure, config={"displayModeBar": False}, alt=described)
        if shares[1:]:
            with st.expander("Is the forest right where a rule applies?", type="compact"):
                st.markdown(escape(" ".join(shares[1:])))


def _show_rows(state: RuleState, listing: Listing) -> None:
    listed = listing.rules.rules
    rule = state.chosen if state.chosen is not None and state.chosen in listed else listed[0]
    title, rows = f"Rule {listed.index(rule) + 1}", rows_under(state.study, listing.rules, rule)
    first = f" The first {_MOST_ROWS:,} are shown." * (len(rows) > _MOST_ROWS)
    st.markdown(f"**{title}** covers {rows_text(len(rows), rows.kind)}.{first}")
    if (right := listing.coverage.accuracy[listed.index(rule)]) is not None:
        st.caption(f"Under this rule, the forest has {share_text(right, 'accuracy')}.")
    with st.container(horizontal=True, gap="xsmall"):
        mark = partial(_outline, state, title, rule)
        st.button("Outline in Slices", icon=":material/grid_view:", type="primary", on_click=mark)
        st.button("Edit", key="edit-rule", icon=":material/edit:", on_click=state.edit, args=[rule])
        if rule in state.added:
            st.button("Remove", on_click=state.remove, args=[rule])
    st.dataframe(rows_table(state.study, rows, rule).head(_MOST_ROWS), height=290)


def _outline(state: RuleState, title: str, rule: Rule) -> None:
    """The slice has to pass through the rule, so the case moves into it."""
    case, train = Case.current(state.workspace, state.study), state.study.train
    assert train is not None
    if not rule.region.contains(case.row[None])[0]:
        if (inside := rule.region.contains(train.X)).any():
            case.take(DataRow(int(train.numbers[inside.argmax()]), False, int(inside.argmax())))
        else:
            case.move_to(case.moves.into(rule.region))
    View.current(case).outline(title, rule)
    state.next_page = "slices"
