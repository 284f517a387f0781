"""`bornagain verify` with two models: identical or not, and which decisions change."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from bornagain.cli.audit import EXIT_STATUS, check_output, load_features, records
from bornagain.cli.progress import cancel_on_interrupt, progress_bar
from bornagain.cli.tables import declared_dummies, load_model
from bornagain.cli.terminal import aligned, show, show_json
from bornagain.exports.audit import audit_html
from bornagain.model.record import Provenance
from bornagain.proof.alignment import align
from bornagain.questions.audit.shifts import Shifts
from bornagain.questions.audit.versions import ModelVerdict, compare_models
from bornagain.readers.models import load_forest
from bornagain.runtime.budget import Budget
from bornagain.runtime.files import write_bytes
from bornagain.wording import versions as words


def run(options: Namespace) -> int:
    check_output(options.output, [options.model, options.tree, options.data])
    old = load_model(options)
    new = load_forest(
        options.tree,
        threshold=options.threshold,
        bands=options.bands,
        dummies=declared_dummies(options),
    )
    data = load_features(options, align(old, new).old) if options.data else None
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, "") as progress:
        budget = Budget(options.time_limit, progress=progress, cancel=cancel)
        verdict = compare_models(old, new, data, budget)
    if options.json:
        show_json(_facts(verdict))
    else:
        show(*filter(None, [repr(verdict), words.row_text(verdict)]), *_tables(verdict.shifts))
    if options.output:
        source = f"{Path(options.model).name} and {Path(options.tree).name}"
        rows = None if data is None else align(old, new).old.encode(data)
        settings = {"time_limit": options.time_limit}
        records = {
            "the old model": Provenance.of(old, rows, None, settings),
            "the new model": Provenance.of(new, None, None, {}),
        }
        write_bytes(options.output, audit_html(source, verdict=verdict, records=records).encode())
    return EXIT_STATUS[verdict.equivalent]


def _tables(shifts: Shifts | None) -> list[str]:
    if shifts is None or shifts.tree is None:
        return []
    groups = aligned(words.groups_table(shifts), last="Where")
    return ["", *aligned(words.shifts_table(shifts)), "", words.TREE_NOTE, *groups]


def _facts(verdict: ModelVerdict) -> dict[str, Any]:
    shifts, row = verdict.shifts, verdict.row
    assert verdict.region is not None
    rows = records(None if row is None else row.set_axis(verdict.region.domain.names, axis=1))
    has_tree = shifts is not None and shifts.tree is not None
    return {
        "equivalent": verdict.equivalent,
        "counterexample": rows[0] if rows else None,
        "old_class": verdict.old_class,
        "new_class": verdict.new_class,
        "agree": verdict.agree,
        "unshared": verdict.unshared,
        "rows": shifts and shifts.n_rows,
        "rows_changed": shifts and shifts.n_changed,
        "changes": shifts and records(shifts.table),
        "groups": records(words.groups_table(shifts)) if shifts and has_tree else None,
    }
