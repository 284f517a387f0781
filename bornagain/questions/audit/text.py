"""Claims, findings and surveys in words. The results are raw text: each view escapes them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Label
from bornagain.questions.answers import example_notes, order_text, orders_in
from bornagain.questions.audit.claims import Hypothesis, Relation
from bornagain.text.conditions import Wording, label_text, one_line, region_text
from bornagain.text.direction import in_reading_order
from bornagain.text.guarantee import forest_text, inputs_text
from bornagain.text.shares import rows_text

if TYPE_CHECKING:
    from bornagain.questions.audit.result import Affected, ClaimSurvey, Finding, Findings

VERDICTS = {True: "Proven", False: "Refuted", None: "Undecided"}
PROXIES = (
    "Ignoring a feature does not rule out proxies for it: other features can carry the same "
    "information, and decisions can still differ between its groups."
)
STOPS = {
    "time": "the time ran out",
    "memory": "the memory limit was reached",
    "cancelled": "the search was cancelled",
}
_SOURCES = (
    "Both rows are made up.",
    "One row is from the data, and the other is that row with this one value changed.",
    "Both rows are from the data.",
)
ANY_CHANGE = "Any change"
_WAYS = {Relation.RISES: "higher", Relation.FALLS: "lower"}


def ends_of_move(toward: Label, classes: tuple[Label, ...]) -> tuple[str, str]:
    """The class that a row leaves, and what it gets, such as ("approve", "decline")."""
    others = [label for label in classes if label != toward]
    return label_text(toward), label_text(others[0]) if len(others) == 1 else "another decision"


def move_text(toward: Label, classes: tuple[Label, ...]) -> str:
    """Such as "approve → decline"."""
    return " \N{RIGHTWARDS ARROW} ".join(ends_of_move(toward, classes))


def verdict_word(finding: Finding) -> str:
    return "Nothing to test" if finding.nothing_to_test else VERDICTS[finding.holds]


def title(finding: Finding) -> str:
    """Such as “A higher income never turns approve into decline”, and the region if any."""
    region = region_text(finding.region)
    return f"“{_claim_text(finding)}”" + (f" where {region}" if region else "")


def _claim_text(finding: Finding) -> str:
    if finding.toward is None:
        return f"The decision ignores {finding.feature}"
    before, after = ends_of_move(finding.toward, finding.classes)
    return f"A {_WAYS[finding.relation]} {finding.feature} never turns {before} into {after}"


def question(finding: Finding) -> str:
    """The question that is answered with no if the claim holds."""
    if finding.toward is None:
        return f"Does the decision depend on {finding.feature}?"
    before, after = ends_of_move(finding.toward, finding.classes)
    return f"Can a {_WAYS[finding.relation]} {finding.feature} turn {before} into {after}?"


def answer(finding: Finding) -> str:
    """What is true of the model, in one plain sentence and without its conditions."""
    name, affected = finding.feature, finding.affected
    if finding.nothing_to_test:
        return outcome(finding)
    if finding.holds is None:
        return (
            f"{STOPS[finding.stopped or 'time'].capitalize()} before {title(finding)} was settled."
        )
    where = f" where {region}" if (region := region_text(finding.region)) else ""
    if finding.holds:
        return f"{_claim_text(finding)}{where}."
    if finding.toward is None:
        if affected is not None and affected.any_values:
            return affected_text(affected, finding)
        return f"Another value of {name} can change the decision{where}."
    before, after = ends_of_move(finding.toward, finding.classes)
    if affected is not None and affected.moved:
        return affected_text(replace(affected, any_values=affected.moved), finding)
    return f"A {_WAYS[finding.relation]} {name} can turn {before} into {after}{where}."


def outcome(finding: Finding) -> str:
    """The one sentence that says what was found."""
    if finding.nothing_to_test:
        fixed = finding.index in finding.region.narrowed
        why = "The region leaves" if fixed else "The model takes"
        return f"{why} no two values of {finding.feature} to compare, so there is nothing to test."
    if finding.holds is None:
        why = STOPS[finding.stopped or "time"]
        return f"No two rows were found that refute it, but {why} before there was a proof."
    if finding.holds:
        forest = forest_text(finding.about, finding.classes)
        return f"This holds for {forest}, on {inputs_text(finding.region)}."
    if finding.witness is None:
        return "Two rows refute it. They hold values of the data, and are left out of this file."
    wording, index = Wording(finding.region.domain), finding.index
    low, high = (wording.value(index, value) for value in finding.witness.rows[:, index])
    before, after = map(label_text, finding.decisions or ())
    return (
        f"With all else the same, the decision is “{before}” if {finding.feature} is {low}, "
        f"and “{after}” if it is {high}."
    )


def details(finding: Finding, brief: bool = False) -> list[str]:
    """What else a reader must know. Unless `brief`, also where a refutation came from."""
    if finding.nothing_to_test:
        return []
    witness, affected, lines = finding.witness, finding.affected, []
    if affected is not None and not finding.holds and (affected.any_values or not brief):
        lines.append(affected_text(affected, finding))
    if witness is not None:
        lines += [] if brief else [_SOURCES[witness.n_real]]
        lines += example_notes(witness.outside, witness.set_together)
    if (
        finding.holds is False
        and (forest := forest_text(finding.about, finding.classes)) != "the forest"
    ):
        lines.append(f"The decisions are those of {forest}.")
    if witness is not None and witness.confirmed and not brief:
        lines.append("The model's own predictions confirm both.")
    feature = finding.region.domain.features[finding.index]
    if finding.relation is not Relation.IGNORES:
        lines += [order_text(feature)] if feature.categories else []
        span = finding.region.spans[finding.index]
        apart = ["A missing value"] * span.missing
        apart += ["An unseen category"] * (feature.other_code in (span.codes or ()))
        if finding.holds:
            lines += [f"{each} is neither more nor less, and is not covered." for each in apart]
    elif finding.holds is not False:
        lines.append(PROXIES)
    return list(dict.fromkeys(lines + orders_in([finding.region])))


def affected_text(affected: Affected, finding: Finding) -> str:
    """Such as "For 13 of 800 test rows, a higher income turns approve into decline."."""
    rows, name = rows_text(affected.n_rows, affected.rows), finding.feature
    rows += " in the region" * bool(finding.region.narrowed)
    if not affected.n_rows:
        return "No row of the data lies in the region."
    if not affected.any_values:
        whole = finding.region.domain.features[finding.index].kind == "integer"
        return f"None of {rows} is affected{' at a whole-number value' * whole}."
    count = f"{affected.any_values:,} of {rows}"
    if finding.toward is None:
        return f"Another value of {name} changes the decision for {count}."
    before, after = ends_of_move(finding.toward, finding.classes)
    move = f"a {_WAYS[finding.relation]} {name} turns {before} into {after}"
    if affected.moved is None:
        return f"For {count}, {move}, starting from some value of {name}."
    text = f"For {affected.moved:,} of {rows}, {move}."
    if not affected.moved:
        text = f"A{move.removeprefix('a')} for none of {rows}."
    if more := affected.any_values - affected.moved:
        others = f"{more:,}{' more' * bool(affected.moved)}"
        text += f" For {others}, it would if their {name} were different to begin with."
    return text


def row_texts(domain: Domain, row: np.ndarray) -> dict[str, str]:
    wording = Wording(domain)
    return {name: wording.value(index, row[index]) for index, name in enumerate(domain.names)}


def shared_text(finding: Finding) -> str:
    """The values that the two rows of a refutation have in common, or ""."""
    values = (
        {} if finding.witness is None else row_texts(finding.region.domain, finding.witness.rows[0])
    )
    others = [f"{name} = {value}" for name, value in values.items() if name != finding.feature]
    return f"Both have {'; '.join(others)}." if others else ""


def finding_str(finding: Finding) -> str:
    lines = [outcome(finding), *details(finding, brief=True)]
    return "\n  ".join(map(one_line, [f"{verdict_word(finding)}: {title(finding)}.", *lines]))


def findings_str(findings: Findings) -> str:
    survey = [] if findings.survey is None else [one_line(survey_headline(findings.survey))]
    return "\n".join([*map(finding_str, findings), *survey])


def survey_headline(survey: ClaimSurvey) -> str:
    """The feature that can change the most decisions, in one sentence."""
    if not survey.n_counted:
        return survey_text(survey)
    counts, rows = (
        survey_table(survey).dropna(subset=ANY_CHANGE),
        rows_text(survey.n_counted, survey.kind),
    )
    if not counts[ANY_CHANGE].any():
        return f"No feature alone changes the decision for any of {rows}."
    name, count = counts.iloc[0][["Feature", ANY_CHANGE]]
    return f"On its own, {name} can change the most decisions: {count:,} of {rows}."


def survey_columns(survey: ClaimSurvey) -> dict[str, tuple[Relation, int]]:
    """Each column's heading, such as "Higher: approve → decline", with its claim and class."""
    columns = {ANY_CHANGE: (Relation.IGNORES, 0)}
    for toward in survey.towards:
        move = move_text(survey.classes[toward], survey.classes)
        columns |= {f"{way.title()}: {move}": (relation, toward) for relation, way in _WAYS.items()}
    return columns


def survey_table(survey: ClaimSurvey) -> pd.DataFrame:
    """Counts of rows, the feature with the most first. What cannot be asked is missing."""

    def count(claim: Hypothesis) -> int | None:
        if (affected := survey.affected.get(claim)) is None or not survey.n_counted:
            return None
        return affected.any_values if claim.relation is Relation.IGNORES else affected.moved

    features = range(len(survey.names))
    columns = {
        heading: [count(Hypothesis(relation, index, toward)) for index in features]
        for heading, (relation, toward) in survey_columns(survey).items()
    }
    table = pd.DataFrame(columns, dtype="Int64")
    table.insert(0, "Feature", list(map(in_reading_order, survey.names)))
    return table.sort_values(ANY_CHANGE, ascending=False, kind="stable")


def survey_cells(survey: ClaimSurvey) -> pd.DataFrame:
    """`survey_table` as text."""
    table = survey_table(survey).astype(object)
    return table.map(lambda n: n if isinstance(n, str) else "" if pd.isna(n) else f"{n:,}")


def survey_text(survey: ClaimSurvey) -> str:
    where = f" where {region}" if (region := region_text(survey.region)) else ""
    if not survey.n_rows:
        return f"The data has no row{where}."
    if not survey.n_counted:
        return "The survey was stopped before it had counted any row on every feature."
    rows = rows_text(survey.n_counted, survey.kind)
    rows = rows if survey.n_counted == survey.n_rows else f"the first {rows} of {survey.n_rows:,}"
    before, after = ends_of_move(survey.classes[survey.towards[0]], survey.classes)
    features = survey.region.domain.features
    asked = {claim.feature for claim in survey.affected}
    ordered = {claim.feature for claim in survey.affected if claim.relation is Relation.RISES}
    lines = [
        f"Each feature was moved through its values, with the others left as they are, in "
        f"{rows}{where}.",
        "The survey was stopped before the rest." * survey.stopped,
        "The figures count the rows whose decision changes at any other value, and those for "
        f"which a higher, or a lower, value than their own turns {before} into {after}"
        + (", or the reverse." if len(survey.towards) > 1 else "."),
        "A feature with only one value here has nothing to test." * (len(asked) < len(features)),
        *(order_text(features[index]) for index in sorted(ordered) if features[index].ordered),
        "A zero is no proof: other inputs may differ.",
    ]
    return " ".join(filter(None, lines))
