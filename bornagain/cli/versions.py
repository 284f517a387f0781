"""`bornagain verify` with two models: identical or not, and which decisions change."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from bornagain.cli.audit import EXIT_STATUS, check_output, records
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import declared_dummies, load_model, load_sheet, model_rows
from bornagain.cli.terminal import aligned, progress_bar, show, show_json, tell_notes
from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.model.record import Provenance
from bornagain.model.refusals import Refusals
from bornagain.questions.audit.html import audit_html
from bornagain.questions.versions import text as words
from bornagain.questions.versions.html import versions_section
from bornagain.questions.versions.result import ModelVerdict
from bornagain.questions.versions.scores import all_classes
from bornagain.questions.versions.search import shared_dummies, with_same_rule
from bornagain.questions.versions.shared_rows import Version
from bornagain.questions.versions.shifts import Shifts
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.study.assembly import ModelRows
from bornagain.study.versions import verify_versions
from bornagain.text.columns import matching_text
from bornagain.text.direction import plain


def run(options: Namespace) -> int:
    check_output(options.output, [options.model, options.tree, options.data])
    if options.target is not None and not options.data:
        raise BornAgainError("--target names a column of the rows. Give them with --data FILE.")
    forest = load_model(options)
    forests = forest, _new_model(options, forest)
    tables = [_table(options, each) if options.data else None for each in forests]
    old, new = (
        Version(each, Path(path).name, table and table.features(each.domain))
        for each, path, table in zip(forests, (options.model, options.tree), tables, strict=True)
    )
    y = None if tables[0] is None else _true_classes(tables[0], *forests)
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, "") as progress:
        verdict = verify_versions(
            old, new, y, time_limit=options.time_limit, progress=progress, cancel=cancel
        )
    if options.output:
        _write_report(options, old, new, verdict)
    if options.json:
        show_json(_facts(verdict))
    else:
        show(*filter(None, [repr(verdict), words.row_text(verdict)]), *_tables(verdict.shifts))
    return EXIT_STATUS[verdict.equivalent]


def _table(options: Namespace, forest: Forest) -> ModelRows:
    """The rows of --data for one model. Says how their columns were matched."""
    sheet = load_sheet(options.data, options, forest.domain)
    table = model_rows(sheet, options.target, forest.domain, forest.classes)
    tell_notes([f"{table.name}: {matching_text(table.matching(forest.domain))}"])
    return table


def _true_classes(table: ModelRows, old: Forest, new: Forest) -> list[Label | None] | None:
    classes = all_classes(old, new)
    indices, notes = table.labels(classes, old.cutoff)
    tell_notes(notes)
    return None if indices is None else [classes[at] if at >= 0 else None for at in indices]


def _new_model(options: Namespace, old: Forest) -> Forest:
    """The new model, with the old one's cut-off unless a flag says otherwise."""
    if options.own_rule and options.new_threshold is not None:
        raise BornAgainError("Give either --own-rule or --new-threshold, not both.")
    cutoff = None if options.own_rule else old.cutoff
    whole = read_model(options.tree, old.domain, options.trees)
    if options.new_threshold is None:
        new = with_same_rule(whole, cutoff)
    else:
        positive = None if cutoff is None else cutoff.positive
        new = load_forest(whole, threshold=options.new_threshold, positive=positive)
    declared = declared_dummies(options)
    return load_forest(
        new, dummies={name: declared[name] for name in shared_dummies(declared, new)}
    )


def _write_report(options: Namespace, old: Version, new: Version, verdict: ModelVerdict) -> None:
    rows = None
    if old.data is not None:
        rows = old.forest.encode(Refusals.by(old.forest, old.data).kept(old.data))
    records = {
        "the old model": Provenance.of(old.forest, rows, None, {"time_limit": options.time_limit}),
        "the new model": Provenance.of(new.forest, None, None, {}),
    }
    source = f"{old.name} and {new.name}"
    page = audit_html(
        source,
        versions=versions_section(verdict, options.with_rows),
        records=records,
        rows=options.with_rows,
    )
    write_bytes(options.output, page.encode())


def _tables(shifts: Shifts | None) -> list[str]:
    if shifts is None or shifts.tree is None:
        return []
    groups = aligned(words.groups_table(shifts), last="Where")
    return ["", *aligned(words.shifts_table(shifts)), "", words.TREE_NOTE, *groups]


def _scores(verdict: ModelVerdict) -> dict[str, Any] | None:
    if verdict.accuracy_gap is None:
        return None
    names = "old_accuracy new_accuracy accuracy_gap old_auc new_auc auc_gap"
    names += " put_right made_wrong still_wrong"
    figures = {name: getattr(verdict, name) for name in names.split()}
    return {"verdict": words.scores_sentence(verdict), "rows": verdict.n_labelled} | figures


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
        "read_apart": verdict.read_apart,
        "models": [
            {"name": name, "rule": plain(words.rule_text(claim, classes))}
            for name, claim, classes in zip(
                verdict.names, verdict.about, verdict.classes, strict=True
            )
        ],
        "scores": _scores(verdict),
        "rows": shifts and shifts.n_rows,
        "rows_changed": shifts and shifts.n_changed,
        "changes": shifts and records(shifts.table),
        "groups": records(words.groups_table(shifts).map(plain)) if shifts and has_tree else None,
    }
