"""`bornagain audit`: prove or refute claims on features, or survey them all on a table."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from bornagain.cli.outputs import check_writable
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import feature_index, load_model, load_sheet, model_rows, parse_within
from bornagain.cli.terminal import aligned, progress_bar, show, show_json, tell_notes
from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.record import Provenance
from bornagain.model.refusals import Refusals
from bornagain.model.shares import RowKind
from bornagain.questions.arguments import class_index
from bornagain.questions.audit import text as words
from bornagain.questions.audit.api import hypotheses
from bornagain.questions.audit.claims import Relation
from bornagain.questions.audit.html import audit_html
from bornagain.questions.audit.result import Finding
from bornagain.questions.audit.search import audit_claims
from bornagain.questions.audit.survey import Auditor, ClaimSurvey, survey
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.text.columns import matching_text
from bornagain.text.conditions import one_line, region_text

EXIT_STATUS = {True: 0, False: 1, None: 3}


def run(options: Namespace) -> int:
    check_output(options.output, [options.model, options.data])
    surveyor, data = _surveyor(options)
    forest, findings, surveyed = surveyor.forest, list[Finding](), None
    named = (_indices(getattr(options, relation), forest.domain) for relation in Relation)
    claims = hypotheses(forest, next(named), next(named), next(named), options.toward)
    if not claims and not options.data:
        raise BornAgainError(
            "Name a feature with --ignores, --rises-with or --falls-with, "
            "or give --data alone to survey them all."
        )
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, "") as progress:
        budget = Budget(options.time_limit, progress=progress, cancel=cancel)
        if claims:
            findings = list(audit_claims(surveyor, claims, budget, data))
        else:
            toward = None if options.toward is None else class_index(forest, options.toward)
            surveyed = survey(surveyor, RowKind.GIVEN, toward, None, budget)
    if options.output:
        rows = surveyor.rows if options.data else None
        records = {
            "the audit": Provenance.of(forest, rows, None, {"time_limit": options.time_limit})
        }
        name = Path(options.model).name
        page = audit_html(name, findings, surveyed, records=records, rows=options.with_rows)
        write_bytes(options.output, page.encode())
    if options.json:
        facts = {"findings": list(map(_facts, findings)), "survey": surveyed and _counts(surveyed)}
        show_json(facts | {"region": region_text(surveyor.region) or None})
    elif surveyed:
        show(words.survey_text(surveyed), "", *aligned(words.survey_cells(surveyed)))
        show("", words.PROXIES)
    else:
        show("\n\n".join(map(_describe, findings)))
    verdicts = {finding.holds for finding in findings}
    return EXIT_STATUS[False if False in verdicts else None if None in verdicts else True]


def check_output(output: str | None, inputs: list[str | None]) -> None:
    if output is not None:
        if Path(output).suffix.lower() != ".html":
            raise BornAgainError(f"The report is an HTML file, so {output} must end in .html.")
        check_writable(output, inputs)


def load_features(options: Namespace, forest: Forest) -> Any:
    """The rows of --data for a model. Says how their columns were matched."""
    sheet = load_sheet(options.data, options, forest.domain)
    table = model_rows(sheet, options.target, forest.domain, forest.classes)
    tell_notes([f"{table.name}: {matching_text(table.matching(forest.domain))}"])
    return table.features(forest.domain)


def records(table: pd.DataFrame | None) -> list[dict[str, Any]] | None:
    """A table for JSON, which has null for a missing value."""
    if table is None:
        return None
    return list(
        table.astype(object).where(table.notna(), None).rename(columns=str).to_dict("records")
    )


def _surveyor(options: Namespace) -> tuple[Auditor, Any]:
    """With the rows that the model takes, as they were read."""
    forest, rows, data = load_model(options), None, None
    if options.data:
        features = load_features(options, forest)
        refusals = Refusals.by(forest, features)
        tell_notes([f"{Path(options.data).name}: {refusals.note}"] if refusals.some else [])
        data = refusals.kept(features)
        forest, rows = forest.with_data(data)
    forest = forest.with_missing(_indices(options.missing, forest.domain))
    return Auditor(*forest.within(parse_within(options.within, forest.domain)), rows), data


def _indices(names: list[str], domain: Domain) -> list[int]:
    return [feature_index(name, domain) for name in names]


def _describe(finding: Finding) -> str:
    lines = [words.outcome(finding), words.shared_text(finding), *words.details(finding)]
    heading = f"{words.verdict_word(finding)}: {words.title(finding)}."
    return "\n  ".join(map(one_line, [heading, *filter(None, lines)]))


def _facts(finding: Finding) -> dict[str, Any]:
    pair, affected = finding.pair, finding.affected
    return {
        "feature": finding.feature,
        "claim": finding.relation.value,
        "toward": finding.toward,
        "holds": finding.holds,
        "pair": records(
            None if pair is None else pair.set_axis(finding.region.domain.names, axis=1)
        ),
        "decisions": finding.decisions,
        "rows_affected": finding.rows_affected,
        "rows_moved": affected and affected.moved,
        "nothing_to_test": finding.nothing_to_test,
        "rows": affected and affected.n_rows,
        "stopped": finding.stopped,
    }


def _counts(surveyed: ClaimSurvey) -> list[dict[str, Any]]:
    """For each feature, the rows that refute the claims on the last class, and each move's rows."""
    features: list[dict[str, Any]] = [
        {"feature": name, "rows": surveyed.n_counted, "moves": []} for name in surveyed.names
    ]
    for (relation, index, toward), count in surveyed.affected.items():
        features[index][relation.value] = count.any_values
        if relation is not Relation.IGNORES:
            way = "higher" if relation is Relation.RISES else "lower"
            move = {"value": way, "from": surveyed.classes[toward], "rows": count.moved}
            features[index]["moves"].append(move)
    return features
