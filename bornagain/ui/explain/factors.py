"""What pushed a case toward its decision: its main factors, and a waterfall of SHAP values."""

import streamlit as st

from bornagain.questions.shap import text
from bornagain.ui.drivers import NEEDS_ROWS, show_figure, start_job
from bornagain.ui.explain.case import Case
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape


def show_factors(workspace: Workspace, case: Case, label: int) -> None:
    """`label` is the forest's class for the case, which the values push toward."""
    if case.data is None:
        st.info(NEEDS_ROWS)
        return
    forest = case.forest
    toward = None if forest.cutoff and forest.cutoff.bands else forest.classes[label]
    job = start_job(workspace, case.study, "factors", case.key, case.row[None], toward)
    if (shap := show_job(job, "Weighing the features", key="factors")) is None:
        return
    sentence = " ".join(filter(None, [text.case_sentence(shap), text.against_sentence(shap)]))
    st.markdown(escape(sentence))
    show_figure(shap.figure(row=0), sentence, "factors-waterfall")
    with st.popover("How this is measured", type="tertiary", icon=":material/info:"):
        st.markdown(escape(text.DIFFERENCE))
        st.markdown(escape(" ".join(text.notes(shap))))
