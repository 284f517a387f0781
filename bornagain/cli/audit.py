"""`bornagain audit`: prove or refute claims on features, or survey them all on a table."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bornagain.cli.outputs import check_writable
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import feature_index, load_model, load_sheet, model_rows, parse_within
from bornagain.cli.terminal import aligned, progress_bar, show, show_json, tell_notes
from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.record import Provenance
from bornagain.model.refusals import Refusals
from bornagain.questions.audit import text as words
from bornagain.questions.audit.api import audit
from bornagain.questions.audit.claims import Relation
from bornagain.questions.audit.html import audit_html
from bornagain.questions.audit.result import ClaimSurvey, Finding
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.text.columns import matching_text
from bornagain.text.conditions import one_line, region_text

EXIT_STATUS = {True: 0, False: 1, None: 3}


def run(options: Namespace) -> int:
    check_output(options.output, [options.model, options.data])
    forest, data, rows = _model_and_rows(options)
    within = parse_within(options.within, forest.domain)
    ignores, rises, falls = (_indices(getattr(options, each), forest.domain) for each in Relation)
    has_claims = bool(ignores or rises or falls)
    if not has_claims and not options.data:
        raise BornAgainError(
            "Name a feature with --ignores, --rises-with or --falls-with, "
            "or give --data alone to survey them all."
        )
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, "") as progress:
        result = audit(
            forest,
            ignores,
            rises,
            falls,
            options.toward,
            data,
            within,
            options.time_limit,
            survey=not has_claims,
            progress=progress,
            cancel=cancel,
        )
    findings, surveyed = list(result), result.survey
    if options.output:
        records = {
            "the audit": Provenance.of(forest, rows, None, {"time_limit": options.time_limit})
        }
        name = Path(options.model).name
        page = audit_html(name, findings, surveyed, records=records, rows=options.with_rows)
        write_bytes(options.output, page.encode())
    if options.json:
        facts = {"findings": list(map(_facts, findings)), "survey": surveyed and _counts(surveyed)}
        show_json(facts | {"region": region_text(forest.within(within)[1]) or None})
    elif surveyed:
        show(
            one_line(words.survey_headline(surveyed)),
            words.survey_text(surveyed),
            "",
            *aligned(words.survey_cells(surveyed)),
        )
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


def _model_and_rows(options: Namespace) -> tuple[Forest, Any, np.ndarray | None]:
    """The model with the table's names, and the rows that it takes, as read and encoded."""
    forest, rows, data = load_model(options), None, None
    if options.data:
        features = load_features(options, forest)
        refusals = Refusals.by(forest, features)
        tell_notes([f"{Path(options.data).name}: {refusals.note}"] if refusals.some else [])
        data = refusals.kept(features)
        forest, rows = forest.with_data(data)
    return forest.with_missing(_indices(options.missing, forest.domain)), data, rows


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
