"""Beside the list: the curve of coverage, a rule's rows, or the editor."""

from functools import partial
from typing import get_args

import streamlit as st

from bornagain.exports.listing import Listing
from bornagain.figures.coverage import coverage_figure
from bornagain.model.rules import Rule
from bornagain.study.rules import rows_table, rows_under
from bornagain.ui.controls import bound
from bornagain.ui.explain.case import Case, DataRow
from bornagain.ui.rules.desk import Pane, RuleDesk
from bornagain.ui.rules.editor import show_editor
from bornagain.ui.slices.view import View
from bornagain.ui.text import escape
from bornagain.wording import rules as words
from bornagain.wording.shares import rows_text

_MOST_ROWS = 1000


def show_pane(desk: RuleDesk, listing: Listing | None) -> None:
    st.segmented_control(
        "Show",
        get_args(Pane),
        default=desk.pane,
        required=True,
        label_visibility="collapsed",
        **bound("rules-pane", desk.pane, partial(setattr, desk, "pane")),
    )
    if desk.pane == "Your own rule":
        show_editor(desk)
    elif listing is None or not len(listing.rules):
        st.caption("There is no rule to show yet. You can write your own.")
    elif desk.pane == "Rows" and desk.study.train is None:
        st.caption("This study was saved without its rows.")
    elif desk.pane == "Rows":
        _show_rows(desk, listing)
    else:
        figure = coverage_figure(listing.rules, listing.coverages)
        described = "The share of rows covered, by the number of rules"
        st.plotly_chart(figure, config={"displayModeBar": False}, alt=described)
        st.caption(escape(" ".join(words.class_shares(listing.rules, listing.coverage))))


def _show_rows(desk: RuleDesk, listing: Listing) -> None:
    listed = listing.rules.rules
    rule = desk.chosen if desk.chosen is not None and desk.chosen in listed else listed[0]
    title, rows = f"Rule {listed.index(rule) + 1}", rows_under(desk.study, listing.rules, rule)
    first = f" The first {_MOST_ROWS:,} are shown." * (len(rows) > _MOST_ROWS)
    st.markdown(f"**{title}** covers {rows_text(len(rows), rows.kind)}.{first}")
    with st.container(horizontal=True, gap="xsmall"):
        mark = partial(_outline, desk, title, rule)
        st.button("Outline in Slices", icon=":material/grid_view:", type="primary", on_click=mark)
        st.button("Edit", key="edit-rule", icon=":material/edit:", on_click=desk.edit, args=[rule])
        if rule in desk.added:
            st.button("Remove", on_click=desk.remove, args=[rule])
    st.dataframe(rows_table(desk.study, rows, rule).head(_MOST_ROWS), height=290)


def _outline(desk: RuleDesk, title: str, rule: Rule) -> None:
    """The slice has to pass through the rule, so the case moves into it."""
    case, train = Case.current(desk.workspace, desk.study), desk.study.train
    assert train is not None
    if not rule.region.contains(case.row[None])[0]:
        if (inside := rule.region.contains(train.X)).any():
            case.take(DataRow(int(train.numbers[inside.argmax()]), False, int(inside.argmax())))
        else:
            case.move_to(case.moves.into(rule.region))
    View.current(case).outline(title, rule)
    desk.next_page = "slices"
