"""The forest against another version of it."""

import streamlit as st

from bornagain.questions.versions import text as words
from bornagain.questions.versions.result import ModelVerdict
from bornagain.questions.versions.shifts import Shifts, draw_shifts
from bornagain.study.data import StudyData
from bornagain.study.versions import OtherVersion, VersionComparison, compare_study, table_of
from bornagain.text.cutoffs import cutoff_text
from bornagain.ui.audit.claims import BOXES
from bornagain.ui.forest.uploads import kept_upload
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape
from bornagain.ui.viewer import drawing_viewer

_SLOT = "new model"
_FILE, _FEWER = "A model file", "Fewer of its trees"


def other_version(workspace: Workspace, study: StudyData) -> OtherVersion | None:
    """The sidebar's choice of the model to compare with, its decision rule, and which is older."""
    forest = study.forest
    rounds = forest.n_trees // forest.round_size
    choices = [_FILE, _FEWER] if rounds > 1 else [_FILE]
    choice = st.radio("Compare the forest with", choices, key="versus", persist_state="session")
    upload, kept, same_rule = None, None, True
    if choice == _FEWER:
        key, unit = f"versus-trees-{study.key}", "rounds" if forest.vote == "boosted" else "trees"
        kept = st.slider(
            "Keep the first",
            1,
            rounds,
            rounds // 2,
            format=f"%d of {rounds} {unit}",
            key=key,
            persist_state="session",
        )
    else:
        upload = kept_upload(workspace, _SLOT, "The other model", None, lambda: _forget(workspace))
        if upload is None:
            return None
        if forest.cutoff and not forest.cutoff.own and not forest.cutoff.bands:
            rule = escape(cutoff_text(forest.cutoff, forest.classes))
            same_rule = st.toggle(
                "Same rule for both",
                True,
                help=f"Both decide by the {rule}. Otherwise the other model keeps its own rule.",
                key="versus-same-rule",
                persist_state="session",
            )
    swapped = st.toggle("Swap old and new", key="versus-swapped", persist_state="session")
    return OtherVersion(upload, kept, not same_rule, swapped)


def _forget(workspace: Workspace) -> None:
    workspace.uploads.pop(_SLOT, None)
    workspace.jobs.clear("versions")


def show_versions(
    workspace: Workspace, study: StudyData, rival: OtherVersion | None, seconds: float
) -> VersionComparison | None:
    if rival is None:
        st.info(
            "Choose a new version in the sidebar, to see which decisions it changes and whether it "
            "is more accurate."
        )
        return None
    question = study, rival, table_of(workspace.source, study), seconds
    job = workspace.jobs.run("versions", (study.key, rival, seconds), compare_study, *question)
    compared = show_job(job, "Comparing", key="versions")
    if compared is None:
        return None
    verdict = compared.verdict
    answer = f"**{words.verdict_word(verdict)}.** {escape(words.plain_answer(verdict))}"
    BOXES[verdict.equivalent](answer)
    st.caption("  \n".join(map(escape, words.models(verdict))))
    if verdict.agree is None:
        st.button("Search again", icon=":material/refresh:", on_click=job.forget)
    title = "A case on which they differ" if verdict.agree is False else "What exactly was checked"
    # It has to be in sight if the models were compared only in part, or could not be run.
    unchecked = any(claim.why_unchecked for claim in verdict.about)
    with st.expander(
        title, bool(verdict.unshared or verdict.read_apart or unchecked), type="compact"
    ):
        st.markdown(escape(" ".join([words.outcome(verdict), *words.details(verdict)])))
        if row := words.row_text(verdict):
            st.caption(escape(row))
    if verdict.shifts is not None:
        _show_scores(verdict)
        _show_shifts(verdict.shifts, verdict.agree is False)
    elif compared.uncounted:
        st.caption(escape(f"No changes are counted. {compared.uncounted}"))
    else:
        st.caption("Add rows on the Forest page to count the decisions that change.")
    return compared


def _show_scores(verdict: ModelVerdict) -> None:
    table = words.scores_table(verdict)
    if table is None:
        missing = "With the rows' true outcomes, you would also see which version is more accurate."
        st.caption(escape(verdict.unscored) or missing)
        return
    sentences, figures = st.columns(2, gap="medium")
    sentences.markdown(f"**{escape(words.scores_sentence(verdict))}**")
    sentences.caption(escape(" ".join(words.scores_notes(verdict))))
    figures.table(table.map(escape), hide_index=True)


def _show_shifts(shifts: Shifts, already_counted: bool) -> None:
    if not already_counted:
        st.markdown(words.shifts_text(shifts))
    if shifts.tree is None:
        return
    counts, picture = st.columns([1, 3], gap="medium")
    with counts:
        st.markdown("**Which decisions change?**")
        st.table(words.shifts_table(shifts).map(escape), hide_index=True)
        st.caption(words.TREE_NOTE)
    with picture:
        drawing_viewer(draw_shifts(shifts.tree), "shifts-viewer", 380)
    with st.expander("The same tree as a table", type="compact"):
        st.table(words.groups_table(shifts).map(escape), hide_index=True)
