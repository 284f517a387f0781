"""The test rows with each tree's answers, to download."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from bornagain.exports.tables import TABLE_FORMATS, TableFormat
from bornagain.model.tree import Tree
from bornagain.study.answers import answers_table
from bornagain.study.study import Study
from bornagain.ui.downloads import file_stem, held
from bornagain.ui.panels import Panel


def show_answers(study: Study, panels: Iterable[Panel]) -> None:
    if (rows := study.test or study.train) is None:
        return
    trees = {panel.title: panel.tree for panel in panels if panel.tree is not None}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**The answers**", width=120)
        for ending, form in TABLE_FORMATS.items():
            name = file_stem(study, "answers", next(iter(trees.values())).region) + ending
            st.download_button(
                f"{rows.kind.capitalize()} rows as {form.name}",
                partial(held, partial(_content, form, study, trees), form.mime, name),
                file_name=name,
                mime=form.mime,
                help="Each row with the true answer, the forest's answer and every tree's.",
                on_click="ignore",
                icon=":material/download:",
            )


def _content(form: TableFormat, study: Study, trees: dict[str, Tree]) -> bytes:
    return form.content(answers_table(study, trees))
