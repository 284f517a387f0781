"""Writing a rule of one's own, and its proof or counterexample."""

from typing import Any

import streamlit as st

from bornagain.model.features import Feature
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.rules import Rule
from bornagain.questions.rules.api import check_rule
from bornagain.questions.rules.own_rule import RuleVerdict
from bornagain.questions.rules.text import conditions_of
from bornagain.questions.scales import Scale
from bornagain.text.conditions import label_text
from bornagain.text.decimals import figure_text
from bornagain.text.guarantee import inputs_text
from bornagain.text.shares import rows_text
from bornagain.ui.explain.case import Case
from bornagain.ui.rules.counterexample import NEAREST, show_counterexample
from bornagain.ui.rules.listing import rule_markdown
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.progress import show_job
from bornagain.ui.text import escape, option_texts

_MISSING = -1  # among a feature's category codes


def show_editor(state: RuleState) -> None:
    case = Case.current(state.workspace, state.study)
    outcome = st.container(gap="xsmall")
    with st.container(gap="xsmall"):
        rule = _edited(state, case)
    if state.asked:
        state.submitted, state.asked = rule, False
    if rule is None or rule != state.submitted:
        state.workspace.jobs.drop("own rule")
        state.workspace.jobs.drop(NEAREST)
        return
    study, seconds = state.study, state.limits.time_limit
    question = study.forest, dict(enumerate(rule.region.spans)), rule.prediction, state.data
    job = state.workspace.jobs.run(
        "own rule", (study.key, rule, seconds), check_rule, *question, seconds
    )
    with outcome:
        if (verdict := show_job(job, "Checking", key="own-rule")) is not None:
            _show_outcome(state, case, rule, verdict)


def _edited(state: RuleState, case: Case) -> Rule | None:
    """The rule as it stands, unless it holds no case."""
    classes, scope = state.study.forest.classes, f"own:{state.study.key}:{state.n_drafts}"
    draft = state.draft or Rule(classes[0], state.region)
    domain = draft.region.domain
    top = st.container(horizontal=True, vertical_alignment="bottom")
    label = top.selectbox(
        "The forest always says",
        range(len(classes)),
        classes.index(draft.prediction),
        option_texts(map(label_text, classes)).__getitem__,
        **_kept(f"{scope}:class"),
    )
    names = [domain.names[index] for index in draft.region.narrowed]
    texts = dict(zip(domain.names, option_texts(domain.names), strict=True))
    chosen = st.multiselect(
        "if these features are as below",
        domain.names,
        names,
        texts.__getitem__,
        **_kept(f"{scope}:features"),
    )
    region = Region.whole(domain)
    for index in map(domain.index, chosen):
        feature, span, key = domain.features[index], draft.region.spans[index], f"{scope}:{index}"
        if feature.categories:
            region = region.with_span(index, _categories(feature, span, key))
        else:
            region = region.with_span(index, _range(feature, span, case.scales[index], key))
    top.button("Check this rule", type="primary", disabled=region.empty, on_click=state.ask)
    return None if region.empty else Rule(classes[label], region)


def _categories(feature: Feature, span: Span, key: str) -> Span:
    texts = dict(enumerate(option_texts(map(label_text, feature.shown))))
    texts |= {_MISSING: "(missing)"} if feature.missing else {}
    start = sorted(span.codes or ()) + [_MISSING] * span.missing
    codes = st.multiselect(
        escape(feature.name),
        list(texts),
        [] if len(start) == len(texts) else start,
        texts.__getitem__,
        placeholder="Any",
        **_kept(key),
    )
    held = frozenset(codes or texts)
    return Span(missing=_MISSING in held, codes=held - {_MISSING})


def _range(feature: Feature, span: Span, scale: Scale, key: str) -> Span:
    ends = []
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for title, word, end, usual in (
            (f"{escape(feature.name)} from", "from", span.low, scale.low),
            ("to", "to", span.high, scale.high),
        ):
            entered = st.number_input(
                title,
                value=None,
                step=float(scale.step),
                format="%g",
                placeholder=f"any (data: {figure_text(usual, 6)})",
                **_kept(f"{key}:{word}", None if abs(end) == LARGEST else float(end)),
            )
            ends.append(entered)
        gaps = _missing_choice(feature, span, key)
    low, high = -LARGEST if ends[0] is None else ends[0], LARGEST if ends[1] is None else ends[1]
    if gaps == "only missing":
        return Span(LARGEST, -LARGEST, True)
    if low > high:
        st.error("From is above to, so no value fits.")
    return Span(low, high, gaps == "or missing" and low <= high)


def _missing_choice(feature: Feature, span: Span, key: str) -> str:
    choices = ["not missing", "or missing", "only missing"]
    if not feature.missing:
        return choices[0]
    start = 2 if not span.has_values else int(span.missing and span != Span.whole(feature))
    label = f"{escape(feature.name)} missing"
    return st.selectbox(label, choices, start, label_visibility="hidden", **_kept(f"{key}:missing"))


def _kept(key: str, start: float | None = None) -> dict[str, Any]:
    # A number that starts from the session state, and not from `value`, can be emptied again.
    if start is not None:
        st.session_state.setdefault(key, start)
    return {"key": key, "persist_state": "session"}


def _show_outcome(state: RuleState, case: Case, rule: Rule, verdict: RuleVerdict) -> None:
    if verdict.equivalent is None:
        st.warning(
            "**Undecided.** The check ended with neither a proof nor a counterexample. "
            "Narrow the rule, or allow more time."
        )
    elif verdict.equivalent:
        _show_proof(state, rule)
    else:
        show_counterexample(state, case, rule, verdict)


def _show_proof(state: RuleState, rule: Rule) -> None:
    study, listing = state.study, state.listing
    text = rule_markdown(study.forest, rule, conditions_of(rule.region))
    st.success(f"**Proven:** {text}", icon=":material/verified:")
    covered = [
        f"{len(rows.inside(rule.region)):,} of {rows_text(len(rows), rows.kind)}"
        for rows in (study.test, study.train)
        if rows is not None
    ]
    covers = f" It covers {' and '.join(covered)}." if covered else ""
    inputs = inputs_text(rule.region)
    st.caption(escape(f"This holds for {study.forest_text}, on {inputs}.{covers}"))
    is_new = study.train is not None and listing is not None and rule not in listing.rules
    if is_new and listing and rule.region.lies_in(listing.rules.region):
        st.button("Add to the list", icon=":material/add:", on_click=state.add, args=[rule])
