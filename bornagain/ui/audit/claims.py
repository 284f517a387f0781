"""The survey of all features, and the finding on the claim that the visitor has chosen."""

from functools import partial

import streamlit as st

from bornagain.figures.labels import shortened
from bornagain.questions.answers import example_notes
from bornagain.questions.audit import text as words
from bornagain.questions.audit.claims import Relation
from bornagain.questions.audit.html import line_svg
from bornagain.questions.audit.result import ClaimSurvey, Finding
from bornagain.study.calls import audit_study, survey_study
from bornagain.study.contents import WithinItems
from bornagain.study.data import StudyData
from bornagain.text.direction import in_reading_order
from bornagain.ui.audit.state import AuditState
from bornagain.ui.controls import bound, bound_select
from bornagain.ui.explain.case import Case
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.slices.view import View
from bornagain.ui.text import escape, option_texts

BOXES = {True: st.success, False: st.info, None: st.warning}  # green is only for a proof
_REPLIES = {True: "**No, and that is proven.** ", False: "**Yes.** ", None: "**Not known.** "}
# These keep the figures in sight beside long names. The sidebar has the names in full.
_LONGEST_NAME = 27
_NAME_WIDTH, _COUNT_WIDTH = 204, 74  # pixels
_QUESTIONS = {
    Relation.IGNORES: "Does it matter at all?",
    Relation.RISES: "Can a higher value change it?",
    Relation.FALLS: "Can a lower value change it?",
}


def claim_pickers(state: AuditState) -> None:
    forest, key = state.study.forest, state.study.key
    names = dict(enumerate(option_texts(forest.feature_names)))
    bound_select(
        f"audited-{key}", "Feature", names, state.feature, partial(setattr, state, "feature")
    )
    relation = state.claim.relation
    st.radio(
        "Question",
        state.relations,
        state.relations.index(relation),
        _QUESTIONS.__getitem__,
        help="Categories without an order have no higher or lower.",
        **bound(f"claim-{key}-{state.feature}", relation, partial(setattr, state, "relation")),
    )
    bound_select(
        f"toward-{key}",
        "Change of decision",
        {
            place: in_reading_order(words.move_text(label, forest.classes))
            for place, label in enumerate(forest.classes)
        },
        state.toward,
        partial(setattr, state, "toward"),
        help="The change that is looked for when a value is made higher or lower.",
    )


def show_survey(workspace: Workspace, state: AuditState, within: WithinItems) -> ClaimSurvey | None:
    study = state.study
    if study.train is None and study.test is None:
        st.info("Add rows on the Forest page to count the decisions that each feature can change.")
        return None
    key = study.key, within, state.toward
    job = workspace.jobs.run("survey", key, survey_study, study, dict(within), state.toward)
    survey = show_job(job, "Surveying", key="survey")
    if survey is None:
        return None
    st.markdown(f"**{escape(words.survey_headline(survey))}**")
    if survey.n_counted:
        table, name = words.survey_table(survey), f"survey-{hash(key)}-{state.claim}"
        columns = words.survey_columns(survey)
        short = shortened(list(survey.names), _LONGEST_NAME)
        table["Feature"] = [in_reading_order(short[index]) for index in table.index]

        def choose() -> None:
            for row, column in st.session_state[name].selection.cells:
                state.feature = int(table.index[row])
                state.relation = columns[column][0] if column in columns else Relation.IGNORES

        st.dataframe(
            table,
            hide_index=True,
            height=min(len(table), 14) * 26 + 38,
            row_height=26,
            column_config={"Feature": st.column_config.TextColumn(width=_NAME_WIDTH)}
            | {
                heading: st.column_config.NumberColumn(
                    heading.partition(":")[0].replace(words.ANY_CHANGE, "Any"),
                    width=_COUNT_WIDTH,
                    help=escape(heading),
                    format="localized",
                )
                for heading in columns
            },
            placeholder="",
            key=name,
            on_select=choose,
            selection_mode="single-cell",
        )
        before, after = words.ends_of_move(survey.classes[state.toward], survey.classes)
        st.caption(
            "**Any** counts the rows whose decision another value changes. **Higher** and "
            f"**Lower** count those for which such a value turns {escape(before)} into "
            f"{escape(after)}. **Click** a figure to check it on all inputs."
        )
        with st.expander("How this was counted", type="compact"):
            st.markdown(escape(f"{words.survey_text(survey)} {words.PROXIES}"))
    if survey.stopped:
        st.button("Survey again", icon=":material/refresh:", on_click=job.forget)
    return survey


def show_finding(
    workspace: Workspace, state: AuditState, within: WithinItems, seconds: float
) -> None:
    study, claim = state.study, state.claim
    key = study.key, within, claim, seconds
    job = workspace.jobs.run("audit", key, audit_study, study, dict(within), claim, seconds)
    finding = show_job(job, "Auditing", key="audit")
    if finding is None:
        return
    box = st.info if finding.nothing_to_test else BOXES[finding.holds]
    st.markdown(f"**{escape(words.question(finding))}**")
    box(_REPLIES[finding.holds] * (not finding.nothing_to_test) + escape(words.answer(finding)))
    if finding.witness is not None:
        st.markdown(escape(f"Here is an example. {words.outcome(finding)}"))
        st.image(str(line_svg(finding)), width="stretch")
        # These say that the example may be no real case, so they stay in sight.
        for note in example_notes(finding.witness.outside, finding.witness.set_together):
            st.caption(escape(note))
    elif finding.holds and finding.relation is Relation.IGNORES:
        st.caption("Other features may stand in for it. **Groups** shows whether they do.")
    with st.container(horizontal=True):
        aim = partial(_aim_slices, workspace, state.study, finding)
        if finding.witness and st.button("Open in Slices", icon=":material/grid_on:", on_click=aim):
            st.switch_page("pages/slices.py")
        if finding.stopped:
            st.button("Search again", icon=":material/refresh:", on_click=job.forget)
        kept = state.kept.get((claim, within))
        is_kept = kept is not None and kept.holds == finding.holds
        st.button(
            "In the report" if is_kept else "Add to the report",
            icon=":material/check:" if is_kept else ":material/add:",
            disabled=is_kept or finding.nothing_to_test,
            on_click=state.kept.__setitem__,
            args=((claim, within), finding),
        )
    if not finding.nothing_to_test:
        with st.expander("What exactly was checked", type="compact"):
            claim_text = (
                f"The claim {words.title(finding)} is {words.verdict_word(finding).lower()}."
            )
            outcome = [] if finding.witness else [words.outcome(finding)]
            st.markdown(escape(" ".join([claim_text, *outcome, *words.details(finding)])))
            st.caption(escape(words.shared_text(finding)))


def _aim_slices(workspace: Workspace, study: StudyData, finding: Finding) -> None:
    assert finding.witness is not None
    case = Case.current(workspace, study)
    case.move_to(finding.witness.rows[0].copy())
    View.current(case).set_x(finding.index)
