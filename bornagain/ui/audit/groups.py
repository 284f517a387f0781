"""The rate of a decision in each group of a column."""

import pandas as pd
import streamlit as st

from bornagain.questions.groups import text as words
from bornagain.questions.groups.html import rates_svg
from bornagain.questions.groups.result import GroupRates
from bornagain.study.calls import group_columns, groups_of_study
from bornagain.study.data import StudyData
from bornagain.text.conditions import label_text
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape, option_texts

_FEW_VALUES = 10
_PEEK = 2000  # rows that show whether a column has few values
_MOST_PLAIN_ROWS = 16  # a longer table scrolls


def show_groups(workspace: Workspace, study: StudyData) -> GroupRates | None:
    if study.train is None and study.test is None:
        st.info("Add rows on the Forest page to compare groups. Any of their columns will do.")
        return None
    with st.sidebar:
        question = _controls(study, workspace.memo("columns", study, lambda: group_columns(study)))
    job = workspace.jobs.run("groups", (study.key, *question), groups_of_study, study, *question)
    rates = show_job(job, "Counting", key="groups")
    if rates is not None:
        _show_rates(rates)
    return rates


def _controls(study: StudyData, columns: pd.DataFrame) -> tuple[str, int, tuple[float, ...] | None]:
    """The column, the position of the class, and any edges."""
    names, classes = list(columns), study.forest.classes
    n_values = columns.head(_PEEK).nunique(dropna=False)
    texts = dict(zip(names, option_texts(names), strict=True))
    column = st.selectbox(
        "Group the rows by",
        names,
        int(n_values.between(2, _FEW_VALUES).argmax()),
        lambda name: texts[name] + " (not a feature)" * (name not in study.forest.feature_names),
        help="Any column of the table, also one that the model never sees.",
        key=f"group-by-{study.key}",
        persist_state="session",
    )
    toward = st.selectbox(
        "Decision",
        range(len(classes)),
        len(classes) - 1,
        option_texts(map(label_text, classes)).__getitem__,
        help="The decision whose rate is compared.",
        key=f"group-toward-{study.key}",
        persist_state="session",
    )
    is_cut = n_values[column] > 2 and pd.api.types.is_numeric_dtype(columns[column])
    return column, toward, _edges(f"group-edges-{study.key}-{column}") if is_cut else None


def _edges(key: str) -> tuple[float, ...] | None:
    text = st.text_input(
        "Cut it at",
        placeholder="Such as 25 65",
        help="Numbers with spaces between them. Otherwise a column of more than ten different "
        "values is cut near its quartiles.",
        key=key,
        persist_state="session",
    )
    try:
        return tuple(float(word.rstrip(",;")) for word in text.split()) or None
    except ValueError:
        st.error("Write numbers with spaces between them, such as 25 65. These are not used.")
        return None


def _show_rates(rates: GroupRates) -> None:
    st.markdown(f"**{escape(words.headline(rates))}**")
    picture, proxies = st.columns([3, 2], gap="medium")
    picture.image(str(rates_svg(rates)), width="stretch")
    with proxies:
        st.markdown("**Can other features reveal the group?**")
        unseen = f"The model never sees {rates.by}. " * (rates.by_feature is None)
        st.markdown(escape(unseen + words.proxies_text(rates)))
        if rates.combined_strength is not None:
            with st.popover("How this is measured", type="tertiary", icon=":material/info:"):
                _table(words.proxies_table(rates))
                st.caption(escape(words.proxies_note(rates)))
    st.caption(words.LIMITS)
    with st.expander("The figures for each group", type="compact"):
        _table(words.rates_table(rates))
        st.caption(escape(" ".join(words.notes(rates)[:-1])))
    if len(rates.classes) > 2:
        with st.expander("The rate of every decision", type="compact"):
            _table(words.decisions_table(rates))


def _table(cells: pd.DataFrame) -> None:
    if len(cells) > _MOST_PLAIN_ROWS:
        st.dataframe(cells, hide_index=True)
    elif len(cells):
        st.table(cells.map(escape).rename(columns=escape), hide_index=True)
