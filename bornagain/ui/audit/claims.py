"""The survey of all features, and the finding on the claim that the visitor has chosen."""

from functools import partial

import streamlit as st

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
from bornagain.ui.text import escape
from bornagain.ui.workspace import Workspace
from bornagain.wording import audit as words
from bornagain.wording.conditions import label_text

BOXES = {True: st.success, False: st.error, None: st.warning}
_COUNTS = st.column_config.NumberColumn(format="localized")
_CLAIMS = {
    Relation.IGNORES: "It is ignored",
    Relation.RISES: "More never hurts",
    Relation.FALLS: "Less never hurts",
}


def claim_pickers(desk: Desk) -> None:
    forest, key = desk.study.forest, desk.study.key
    names = dict(enumerate(forest.feature_names))
    bound_select(
        f"audited-{key}", "Feature", names, desk.feature, partial(setattr, desk, "feature")
    )
    relation = desk.claim.relation
    st.radio(
        "Claim",
        desk.relations,
        desk.relations.index(relation),
        _CLAIMS.__getitem__,
        help="Categories without an order have no more or less.",
        **bound(f"claim-{key}-{desk.feature}", relation, partial(setattr, desk, "relation")),
    )
    bound_select(
        f"toward-{key}",
        "Wanted class",
        dict(enumerate(map(label_text, forest.classes))),
        desk.toward,
        partial(setattr, desk, "toward"),
        help="A change hurts if it takes a row out of this class.",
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
    if survey.n_rows:
        table, name = words.survey_table(survey), f"survey-{hash(key)}-{desk.claim}"

        def choose() -> None:
            for row, column in st.session_state[name].selection.cells:
                desk.feature = int(table.index[row])
                relations = dict(zip(table.columns[1:], Relation, strict=False))
                desk.relation = relations.get(column, Relation.IGNORES)

        st.dataframe(
            table,
            hide_index=True,
            height=min(len(table), 14) * 26 + 38,
            row_height=26,
            column_config=dict.fromkeys(table.columns[1:], _COUNTS),
            placeholder="",
            key=name,
            on_select=choose,
            selection_mode="single-cell",
        )
    hint = "**Click** a figure to put that claim to the proof. " * bool(survey.n_rows)
    st.caption(hint + escape(words.survey_text(survey)))
    if len({each[Relation.IGNORES].n_rows for each in survey.affected}) > 1:
        st.button("Survey again", icon=":material/refresh:", on_click=job.forget)
    return survey


def show_finding(workspace: Workspace, desk: Desk, within: WithinItems, seconds: float) -> None:
    study, claim = desk.study, desk.claim
    key = study.key, within, claim, seconds
    job = workspace.jobs.run("audit", key, audit_study, study, dict(within), claim, seconds)
    finding = show_job(job, "Auditing", key="audit")
    if finding is None:
        return
    BOXES[finding.holds](f"**{words.VERDICTS[finding.holds]}:** {escape(words.title(finding))}.")
    st.markdown(escape(words.outcome(finding)))
    if finding.witness is not None:
        st.image(str(line_svg(finding)), width="stretch")
    st.markdown(escape(" ".join(words.details(finding))))
    with st.container(horizontal=True):
        aim = partial(_aim_slices, workspace, desk.study, finding)
        if finding.witness and st.button("Open in Slices", icon=":material/grid_on:", on_click=aim):
            st.switch_page("pages/slices.py")
        if finding.holds is None:
            st.button("Search again", icon=":material/refresh:", on_click=job.forget)
        is_kept = desk.kept.get((claim, within)) is finding
        st.button(
            "In the report" if is_kept else "Add to the report",
            icon=":material/check:" if is_kept else ":material/add:",
            disabled=is_kept,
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
