"""Where an approximate tree gives the forest's answers, and where it does not."""

import streamlit as st

from bornagain.model.tree import Tree
from bornagain.study.study import Study
from bornagain.ui.text import escape
from bornagain.ui.workspace import Workspace
from bornagain.wording import assessment as words

_MOST_LEAVES = 64


def show_assessment(workspace: Workspace, study: Study, tree: Tree) -> None:
    report = workspace.memo("assessment", (study, tree), lambda: study.assess(tree))
    if report is None:
        st.info("No row lies in the tree's region, so there is nothing to count.")
        return
    headline, *findings = map(escape, words.findings(report))
    st.markdown("\n".join([f"**{headline}**", *(f"- {finding}" for finding in findings)]))
    st.caption(escape(" ".join(words.caveats(report))))
    for title, table in (
        (words.class_title(report), words.class_table(report)),
        (words.leaf_title(report, _MOST_LEAVES), words.leaf_table(report, _MOST_LEAVES)),
    ):
        st.markdown(f"**{escape(title)}**")
        st.table(table.map(escape), border="horizontal", hide_index=True)
