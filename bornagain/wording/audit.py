"""Claims, findings and surveys in words. The results are raw text: each view escapes them."""

import numpy as np
import pandas as pd

from bornagain.model.features import Domain
from bornagain.questions.audit.findings import Affected, Finding, Findings, Relation
from bornagain.questions.audit.survey import ClaimSurvey
from bornagain.wording.conditions import Wording, label_text, one_line, region_text
from bornagain.wording.guarantee import forest_text, inputs_text
from bornagain.wording.shares import rows_text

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


def claim_text(relation: Relation, feature: str, toward: str) -> str:
    """Such as "Raising income never takes a row out of the class approved"."""
    if relation is Relation.IGNORES:
        return f"The decision ignores {feature}"
    more = "Raising" if relation is Relation.RISES else "Lowering"
    return f"{more} {feature} never takes a row out of the class {toward}"


def title(finding: Finding) -> str:
    toward = "" if finding.toward is None else label_text(finding.toward)
    claim = claim_text(finding.relation, finding.feature, toward)
    return f"“{claim}”" + (f" where {region}" if (region := region_text(finding.region)) else "")


def outcome(finding: Finding) -> str:
    """The one sentence that says what was found."""
    if finding.holds is None:
        why = STOPS[finding.stopped or "time"]
        return f"No two rows were found that refute it, but {why} before there was a proof."
    if finding.witness is None:
        return f"This holds for {forest_text(finding.about)}, on {inputs_text(finding.region)}."
    wording, index = Wording(finding.region.domain), finding.index
    low, high = (wording.value(index, value) for value in finding.witness.rows[:, index])
    before, after = map(label_text, finding.decisions or ())
    return (
        f"With all else the same, the class is {before} if {finding.feature} is {low}, "
        f"and {after} if it is {high}."
    )


def details(finding: Finding) -> list[str]:
    """What else a reader must know, one sentence or two at a time."""
    witness, lines = finding.witness, []
    if finding.affected is not None and not finding.holds:
        lines.append(affected_text(finding.affected, finding))
    if witness is not None:
        lines.append(_SOURCES[witness.n_real])
        if (forest := forest_text(finding.about)) != "the forest":
            lines.append(f"The classes are those of {forest}.")
        if witness.confirmed:
            lines.append("The model's own predictions confirm both.")
    feature = finding.region.domain.features[finding.index]
    if finding.relation is not Relation.IGNORES:
        if feature.categories:
            lines.append(f"The order is {', '.join(map(label_text, feature.categories))}.")
        span = finding.region.spans[finding.index]
        apart = ["A missing value"] * span.missing
        apart += ["An unseen category"] * (feature.other_code in (span.codes or ()))
        if finding.holds:
            lines += [f"{each} is neither more nor less, and is not covered." for each in apart]
    elif finding.holds is not False:
        lines.append(PROXIES)
    return lines


def affected_text(affected: Affected, finding: Finding) -> str:
    rows = rows_text(affected.n_rows, affected.rows)
    rows += " in the region" * bool(finding.region.narrowed)
    if not affected.n_rows:
        return "No row of the data lies in the region."
    if not affected.any_values:
        whole = finding.region.domain.features[finding.index].kind == "integer"
        return f"None of {rows} is affected{' at a whole-number value' * whole}."
    count = f"{affected.any_values:,} of {rows}"
    if finding.relation is Relation.IGNORES:
        return f"Another value of {finding.feature} changes the decision for {count}."
    return (
        f"For {count}, some two values of {finding.feature} go against it. "
        f"For {affected.own_value:,}, one of the two is the row's own."
    )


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
    count = finding.affected
    lines = [f"{VERDICTS[finding.holds]}: {title(finding)}.", f"  {outcome(finding)}"]
    if count is not None and count.any_values:
        lines.append(f"  {affected_text(count, finding)}")
    if finding.holds and finding.relation is Relation.IGNORES:
        lines.append(f"  {PROXIES}")
    return "\n".join(map(one_line, lines))


def findings_str(findings: Findings) -> str:
    return "\n".join(map(finding_str, findings))


def survey_table(survey: ClaimSurvey) -> pd.DataFrame:
    """Counts of rows, the feature with the most first. What was not counted is missing."""
    titles = ("Matters", "More hurts", "Less hurts")
    columns = {
        heading: [
            each[relation].any_values if relation in each and each[relation].n_rows else None
            for each in survey.affected
        ]
        for heading, relation in zip(titles, Relation, strict=True)
    }
    if len(set(sizes := _sizes(survey))) > 1:
        columns["Of rows"] = list(sizes)
    table = pd.DataFrame(columns, dtype="Int64")
    table.insert(0, "Feature", survey.names)
    return table.sort_values(titles[0], ascending=False, kind="stable")


def survey_cells(survey: ClaimSurvey) -> pd.DataFrame:
    """`survey_table` as text."""
    table = survey_table(survey).astype(object)
    return table.map(lambda n: n if isinstance(n, str) else "" if pd.isna(n) else f"{n:,}")


def survey_text(survey: ClaimSurvey) -> str:
    sizes, kind = _sizes(survey), survey.affected[0][Relation.IGNORES].rows
    where = f" where {region}" if (region := region_text(survey.region)) else ""
    if not survey.n_rows:
        return f"The data has no row{where}."
    rows = rows_text(max(sizes), kind)
    rows = rows if max(sizes) == survey.n_rows else f"the first {rows} of {survey.n_rows:,}"
    short = " Time ran short, so some were counted on fewer." * (min(sizes) < max(sizes))
    short += " Those left blank were not reached." * (min(sizes) == 0)
    return (
        f"Each feature was moved through its values, with the others left as they are, in "
        f"{rows}{where}.{short} The figures count the rows in which that changes the class, and in "
        f"which a step up, or down, leaves the class {label_text(survey.toward)}. "
        "A zero is no proof: other inputs may differ."
    )


def _sizes(survey: ClaimSurvey) -> list[int]:
    return [each[Relation.IGNORES].n_rows for each in survey.affected]
