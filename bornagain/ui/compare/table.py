"""The one table that compares the forest and its trees."""

import streamlit as st

from bornagain.study.study import Study
from bornagain.ui.panels import Panel, Role
from bornagain.ui.text import escape
from bornagain.ui.workspace import Workspace
from bornagain.wording.comparison import NO_VALUE, comparison_notes, comparison_table
from bornagain.wording.conditions import region_text


def show_table(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> None:
    comparison = workspace.comparison(panels)
    text = comparison_table(comparison).set_index("Model")
    text = text.reindex([text.index[0], *(panel.title for panel in panels.values())])
    for panel in panels.values():
        if panel.tree is None:
            text.loc[panel.title, "Guarantee"] = panel.state
    st.table(text.fillna(NO_VALUE).reset_index().map(escape), border="horizontal", hide_index=True)
    notes = comparison_notes(comparison)
    if comparison.kind is None:
        notes.insert(1, "Add rows on the Forest page.")
    st.caption(f"**{escape(study.name)}.** {escape(' '.join(notes))}")
    if region := region_text(comparison.region):
        st.caption(escape(f"Region: {region}."))
