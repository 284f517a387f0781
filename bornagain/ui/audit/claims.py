"""The survey of all features, and the finding on the claim that the visitor has chosen."""

from functools import partial

import streamlit as st

from bornagain.figures.labels import shortened
from bornagain.figures.line import line_svg
from bornagain.questions.audit.findings import Finding, Relation
from bornagain.questions.audit.survey import ClaimSurvey
from bornagain.study.audits import audit_study, survey_study
from bornagain.study.options import WithinItems
from bornagain.study.study import Study
from bornagain.ui.audit_desk import Desk
from bornagain.ui.controls import bound, bound_select
from bornagain.ui.explain.case import Case
from bornagain.ui.progress import show_job
from bornagain.ui.slices.view import View
from bornagain.ui.text import escape, option_texts
from bornagain.ui.workspace import Workspace
from bornagain.wording import audit as words
from bornagain.wording.direction import in_reading_order

BOXES = {True: st.success, False: st.error, None: st.warning}
_LONGEST_NAME = 28  # so that the figures stay in sight
_CLAIMS = {
    Relation.IGNORES: "It is ignored",
    Relation.RISES: "A higher value never makes the move",
    Relation.FALLS: "A lower value never makes the move",
}


def claim_pickers(desk: Desk) -> None:
    forest, key = desk.study.forest, desk.study.key
    names = dict(enumerate(option_texts(forest.feature_names)))
    bound_select(
        f"audited-{key}", "Feature", names, desk.feature, partial(setattr, desk, "feature")
    )
    relation = desk.claim.relation
    st.radio(
        "Claim",
        desk.relations,
        desk.relations.index(relation),
        _CLAIMS.__getitem__,
        help="Categories without an order have no higher or lower.",
        **bound(f"claim-{key}-{desk.feature}", relation, partial(setattr, desk, "relation")),
    )
    bound_select(
        f"toward-{key}",
        "Move",
        {
            place: in_reading_order(words.move_text(label, forest.classes))
            for place, label in enumerate(forest.classes)
        },
        desk.toward,
        partial(setattr, desk, "toward"),
        help="The change of decision that the survey counts, and that a claim rules out.",
    )


def show_survey(workspace: Workspace, desk: Desk, within: WithinItems) -> ClaimSurvey | None:
    study = desk.study
    if study.train is None and study.test is None:
        st.info("Add rows on the Forest page to survey every feature. Claims need none.")
        return None
    key = study.key, within, desk.toward
    job = workspace.jobs.run("survey", key, survey_study, study, dict(within), desk.toward)
    survey = show_job(job, "Surveying", key="survey")
    if survey is None:
        return None
    if survey.n_counted:
        table, name = words.survey_table(survey), f"survey-{hash(key)}-{desk.claim}"
        columns = words.survey_columns(survey)
        short = shortened(list(survey.names), _LONGEST_NAME)
        table["Feature"] = [in_reading_order(short[index]) for index in table.index]

        def choose() -> None:
            for row, column in st.session_state[name].selection.cells:
                desk.feature = int(table.index[row])
                desk.relation = columns[column][0] if column in columns else Relation.IGNORES

        before, after = words.ends_of_move(survey.classes[desk.toward], survey.classes)
        st.markdown(
            "**Higher** and **Lower** count the rows for which such a value "
            f"**turns {escape(before)} into {escape(after)}**."
        )
        st.dataframe(
            table,
            hide_index=True,
            height=min(len(table), 14) * 26 + 38,
            row_height=26,
            column_config={
                heading: st.column_config.NumberColumn(
                    heading.partition(":")[0], help=escape(heading), format="localized"
                )
                for heading in columns
            },
            placeholder="",
            key=name,
            on_select=choose,
            selection_mode="single-cell",
        )
    hint = "**Click** a figure to put that claim to the proof. " * bool(survey.n_counted)
    st.caption(hint + escape(words.survey_text(survey)))
    if survey.stopped:
        st.button("Survey again", icon=":material/refresh:", on_click=job.forget)
    return survey


def show_finding(workspace: Workspace, desk: Desk, within: WithinItems, seconds: float) -> None:
    study, claim = desk.study, desk.claim
    key = study.key, within, claim, seconds
    job = workspace.jobs.run("audit", key, audit_study, study, dict(within), claim, seconds)
    finding = show_job(job, "Auditing", key="audit")
    if finding is None:
        return
    box = st.info if finding.nothing_to_test else BOXES[finding.holds]
    box(f"**{words.verdict_word(finding)}:** {escape(words.title(finding))}.")
    st.markdown(escape(words.outcome(finding)))
    if finding.witness is not None:
        st.image(str(line_svg(finding)), width="stretch")
    st.markdown(escape(" ".join(words.details(finding))))
    with st.container(horizontal=True):
        aim = partial(_aim_slices, workspace, desk.study, finding)
        if finding.witness and st.button("Open in Slices", icon=":material/grid_on:", on_click=aim):
            st.switch_page("pages/slices.py")
        if finding.stopped:
            st.button("Search again", icon=":material/refresh:", on_click=job.forget)
        kept = desk.kept.get((claim, within))
        is_kept = kept is not None and kept.holds == finding.holds
        st.button(
            "In the report" if is_kept else "Add to the report",
            icon=":material/check:" if is_kept else ":material/add:",
            disabled=is_kept or finding.nothing_to_test,
            on_click=desk.kept.__setitem__,
            args=((claim, within), finding),
        )
    if shared := words.shared_text(finding):
        st.caption(escape(shared))


def _aim_slices(workspace: Workspace, study: Study, finding: Finding) -> None:
    assert finding.witness is not None
    case = Case.current(workspace, study)
    case.move_to(finding.witness.rows[0].copy())
    View.current(case).set_x(finding.index)
