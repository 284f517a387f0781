"""Why a rule of one's own fails: a case that meets it, and what the rule overlooks."""

import numpy as np
import pandas as pd
import streamlit as st

from bornagain.model.rules import Rule
from bornagain.questions.rules.own_rule import RuleVerdict
from bornagain.study.calls import changes_of_case
from bornagain.text.conditions import Wording
from bornagain.text.shares import rows_text
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.path import show_conditions
from bornagain.ui.explain.votes import class_text
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.progress import show_job
from bornagain.ui.text import escape

NEAREST = "own rule's nearest case"  # the job's name
_SECONDS = 3


def show_counterexample(state: RuleState, case: Case, rule: Rule, verdict: RuleVerdict) -> None:
    forest = case.forest
    row = forest.encode(verdict.row)[0]
    answer, label = map(forest.classes.index, (verdict.forest_class, rule.prediction))
    which = "a case that is not in the data"
    if verdict.position is not None and case.data is not None:
        which = f"row {case.data.numbers[verdict.position]:,} of the data"
    meets = ", which meets your conditions" * bool(rule.region.narrowed)
    st.error(
        f"**Counterexample.** The forest says {class_text(forest, answer)}, and not "
        f"{class_text(forest, label)}, for {which}{meets}.{_how_often(case, rule, label)}",
        icon=":material/cancel:",
    )
    wording = Wording(rule.region.domain, case=row).exact_at(rule.region)
    if rule.region.narrowed:
        show_conditions(row, rule.region, wording)
    for note in verdict.notes:
        st.caption(escape(note))
    _show_overlooked(case, rule, row, wording)
    with st.container(horizontal=True, gap="xsmall"):
        given = state, case, row
        st.button("Explain this case", icon=":material/lightbulb:", on_click=_explain, args=given)
        with st.popover("All of its values"):
            values = [wording.value(index, value) for index, value in enumerate(row)]
            table = pd.DataFrame({"Feature": wording.names, "Value": values})
            st.dataframe(table, hide_index=True, width=420)


def _how_often(case: Case, rule: Rule, label: int) -> str:
    covered = case.data.inside(rule.region) if case.data else None
    if not covered:
        return ""
    against = int((case.forest.decide(covered.X) != label).sum())
    count = f"{against:,}" if against else "none"
    return (
        f" The rule fails on {count} of the {rows_text(len(covered), covered.kind)} that it covers."
    )


def _show_overlooked(case: Case, rule: Rule, row: np.ndarray, wording: Wording) -> None:
    """A small change that stays within the rule and gets its answer shows what else matters."""
    forest = case.forest
    asked = {
        "to": [rule.prediction],
        "within": dict(enumerate(rule.region.spans)),
        "alternatives": 0,
        "time_limit": _SECONDS,
    }
    key = case.study.key, rule, row.tobytes()
    job = case.jobs.run(NEAREST, key, changes_of_case, case.study, row, asked)
    change = show_job(job, "Looking for what the rule overlooks", key="own-rule-nearest")
    if change is None or change.row is None:
        return
    steps = []
    for index in sorted(map(forest.domain.index, change.changed)):
        feature = forest.domain.features[index]
        new = change.changed[feature.name][1]
        value = wording.value(index, feature.code(new) if feature.categories else float(new))
        steps.append(
            f"**{escape(wording.names[index])}** at {escape(value)} "
            f"instead of {escape(wording.value(index, row[index]))}"
        )
    said = class_text(forest, forest.classes.index(rule.prediction))
    st.markdown(f"What the rule overlooks: the forest would say {said} with {' and '.join(steps)}.")


def _explain(state: RuleState, case: Case, row: np.ndarray) -> None:
    case.move_to(row.copy())
    state.next_page = "explain"
