"""The form for a study's title, its class names, and its features' labels and units."""

import uuid
from contextlib import suppress

import pandas as pd
import streamlit as st

from bornagain.model.naming import LONGEST_NAME, checked_names
from bornagain.runtime.errors import BornAgainError
from bornagain.study.data import FeatureLabel, StudyData
from bornagain.study.naming import (
    LONGEST_TITLE,
    LONGEST_UNIT,
    Classes,
    Renaming,
    checked_labels,
    checked_title,
)
from bornagain.study.saved.results import plain_within
from bornagain.text.conditions import class_word, label_text
from bornagain.ui.downloads import kept_results
from bornagain.ui.session.workspace import Workspace, fill_region_editor
from bornagain.ui.studies.gathering import gather
from bornagain.ui.text import escape

_MOST_NAMED = 30  # classes
_NAMES_PER_LINE = 3


def show_names(workspace: Workspace, study: StudyData) -> None:
    own = study.own_forest
    labels = study.feature_labels or (FeatureLabel(),) * len(own.domain)
    title_key, labels_key = f"title-{study.key}", f"labels-{study.key}"
    class_keys = [f"name-{study.key}-{place}" for place in range(len(own.classes))]
    names = [str(name) if study.own_classes else "" for name in study.forest.classes]

    def entered() -> tuple[str, Classes, tuple[FeatureLabel, ...]]:
        state, texts = st.session_state, dict(zip(own.feature_names, labels, strict=True))
        for place, cells in state.get(labels_key, {}).get("edited_rows", {}).items():
            name, before = own.feature_names[int(place)], labels[int(place)]
            texts[name] = FeatureLabel(
                cells.get("Label", before.text), cells.get("Unit", before.unit)
            )
        return (
            checked_title(state.get(title_key, study.title)),
            checked_names(own.classes, [*map(state.get, class_keys, names)]),
            checked_labels(own.domain, texts),
        )

    def rename() -> None:
        # A callback, since any rerun before the end of the page would lose the click.
        if workspace.has(study):
            with suppress(BornAgainError):  # it is shown below
                use_names(workspace, study, *entered())

    with st.form(f"names-{study.key}", border=False):
        st.text_input("Title", study.title, LONGEST_TITLE, key=title_key, placeholder=study.name)
        word = class_word(study.forest.cutoff)
        for place, label in enumerate(own.classes if len(own.classes) <= _MOST_NAMED else ()):
            if place % _NAMES_PER_LINE == 0:
                columns = st.columns(min(_NAMES_PER_LINE, len(own.classes)))
            columns[place % _NAMES_PER_LINE].text_input(
                f"Name of {escape(label_text(label))}",
                names[place],
                LONGEST_NAME,
                key=class_keys[place],
                help=f"What people read for this {word}." if place == 0 else None,
                placeholder=label_text(label),
            )
        table = pd.DataFrame(labels, columns=["Label", "Unit"])
        table.insert(0, "Feature", own.feature_names)
        st.data_editor(
            table,
            height=min(210, 38 + 35 * len(table)),
            hide_index=True,
            disabled=["Feature"],
            column_config={
                "Label": st.column_config.TextColumn(max_chars=LONGEST_NAME),
                "Unit": st.column_config.TextColumn(max_chars=LONGEST_UNIT, width="small"),
            },
            key=labels_key,
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Use these names", type="primary", on_click=rename)
            st.caption("Python, SQL and JSON files keep the model's own names.")
        try:
            entered()
        except BornAgainError as error:
            st.error(escape(error))


def use_names(
    workspace: Workspace,
    study: StudyData,
    title: str,
    classes: Classes,
    labels: tuple[FeatureLabel, ...],
) -> None:
    """Go on with all results under the new names."""
    contents = gather(workspace, study).titled(title).renamed(classes, labels)
    to, forest = Renaming(study, contents.study), contents.study.forest
    kept = {kind: to(result) for kind, result in kept_results(workspace, study).items()}
    if forest.feature_names != study.forest.feature_names:  # the region's controls go by name
        workspace.domain_key = uuid.uuid4().hex
        within = plain_within(forest, contents.options.within)
        fill_region_editor(f"region:{workspace.domain_key}", forest.domain, within)
    workspace.take(contents)
    kept_results(workspace, contents.study).update(kept)
