"""`bornagain convert`, and the part of it that `fit` shares."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import pandas as pd

from bornagain.cli.outputs import check_tree_outputs, check_writable, write_tree
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import feature_index, load_study, parse_within
from bornagain.cli.terminal import aligned, progress_bar, show, show_json
from bornagain.exports.endings import by_ending
from bornagain.exports.leaves import leaf_facts, leaf_notes, leaf_rows, rounding_note
from bornagain.exports.subject import Subject
from bornagain.exports.tables import TABLE_FORMATS
from bornagain.model.guarantee import Status
from bornagain.model.naming import checked_names
from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import Comparison, comparison_notes, comparison_table
from bornagain.questions.conversion.api import convert
from bornagain.questions.conversion.result import READABLE_LEAVES, Result
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.runtime.phrases import counted
from bornagain.study.answers import answers_table
from bornagain.study.data import StudyData
from bornagain.study.naming import renamed_result, renamed_study
from bornagain.text.conditions import label_text, one_line, region_text
from bornagain.text.guarantee import meaning, when_text

_LEAVES_SHOWN = 12


def run(options: Namespace) -> int:
    if options.prune and options.data is None:
        raise BornAgainError("--prune needs the training rows. Give them with --data FILE.")
    check_tree_outputs(options.output, [options.model, options.data, options.test_data])
    convert_and_report(load_study(options, options.data, options.test_data), options)
    return 0


def convert_and_report(study: StudyData, options: Namespace) -> None:
    domain = study.forest.domain
    forest = study.forest.with_missing(feature_index(name, domain) for name in options.missing)
    within = parse_within(options.within, forest.domain)
    forest, region = forest.within(within)
    study = replace(study, forest=forest)
    if options.prune and study.train and not study.train.inside(region):
        raise BornAgainError("No row of the data lies in the region, so --prune cannot work.")
    classes = checked_names(forest.classes, options.class_names or {})
    if options.answers:
        inputs = [vars(options).get(name) for name in ("model", "table", "data", "test_data")]
        check_writable(options.answers, inputs)
        sheet = by_ending(options.answers, TABLE_FORMATS)
        answers_table(study, {})  # refuses now if there are no rows
    is_split = options.test_data is None
    around = None if options.around is None else _numbered_row(study, options.around, is_split)
    unit = "leaves" if options.objective == "leaves" or around is not None else "depth"
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, unit) as progress:
        result = convert(
            forest,
            options.method,
            options.objective,
            study.frame(study.train),
            within,
            options.time_limit,
            memory_limit=options.memory_limit,
            max_depth=options.max_depth,
            max_leaves=options.max_leaves,
            progress=progress,
            cancel=cancel,
            random_state=options.seed,
            test_data=study.frame(study.test),
            around=around,
        )
    study, result = renamed_study(study, classes), renamed_result(result, classes)
    tree = study.counted(result.tree)
    trees = {"Tree": tree}
    if options.prune:
        tree = trees["Pruned tree"] = study.pruned(tree)[0]
    comparison = study.compare(trees, tree.region, {"Tree": result.seconds})
    subject = study.subject(tree)
    subject = replace(subject, with_rows=options.with_rows, with_details=options.details)
    # Files are written before anything is printed, which a closed pipe can cut short.
    write_tree(study, subject, options.output, comparison)
    if options.answers:
        write_bytes(options.answers, sheet.content(answers_table(study, trees)))
    _print(study, result, subject, comparison, options)


def _numbered_row(study: StudyData, number: int, is_split: bool) -> pd.DataFrame:
    """A row of the training table. If that table `is_split`, it may be among the test rows."""
    if study.train is None:
        raise BornAgainError("--around needs the training rows. Give them with --data FILE.")
    for rows in (study.train, study.test if is_split else None):
        if rows is not None and number in rows.numbers:
            return study.decoded(rows.X[rows.numbers == number])
    raise BornAgainError(
        f"--around names row {number:,}, which is not among the rows that are used."
    )


def _print(
    study: StudyData, result: Result, subject: Subject, comparison: Comparison, options: Namespace
) -> None:
    """`subject` has the tree that was asked for: the result's, or that pruned."""
    if options.json:
        facts = _tree_facts(subject.tree) | _search_facts(result)
        facts["before_pruning"] = _tree_facts(result.tree) if options.prune else None
        show_json(facts | {"test": _test_facts(comparison), **_table_facts(study)})
    else:
        show(*_figures(result, subject.tree, comparison), *_ending(subject, options))


def _search_facts(result: Result) -> dict[str, Any]:
    return {
        "method": result.method,
        "objective": result.objective,
        "lower_bound": result.lower_bound,
        "stopped": result.stopped,
        "seconds": round(result.seconds, 3),
        "summary": result.summary,
    }


def _tree_facts(tree: Tree) -> dict[str, Any]:
    share = tree.claim.agreement
    return {
        "depth": tree.depth,
        "leaves": tree.n_leaves,
        "faithful": tree.claim.status is Status.IDENTICAL,
        "optimal": tree.claim.smallest is not None,
        "guarantee": tree.guarantee,
        "agreement": _value(share),
        "agreement_rows": share and {"kind": share.rows, "rows": share.n_rows},
        "clear_share": _value(tree.clear_share),
    }


def _test_facts(comparison: Comparison) -> dict[str, Any] | None:
    forest, (*_, last) = comparison.scores, comparison.trees.values()
    if comparison.kind is not RowKind.TEST or forest.agreement is None:
        return None
    facts = {
        "rows": forest.agreement.n_rows,
        "accuracy": _value(last.scores.accuracy),
        "agreement": _value(last.scores.agreement),
        "forest_accuracy": _value(forest.accuracy),
    }
    labelled = forest.accuracy.n_rows if forest.accuracy else 0
    return facts if labelled == facts["rows"] else facts | {"labelled_rows": labelled}


def _table_facts(study: StudyData) -> dict[str, Any]:
    columns = {
        kind: {"by": each.by, "features": dict(zip(each.features, each.columns, strict=True))}
        for kind, each in study.matchings.items()
    }
    return {"columns": columns, "notes": [*study.table_notes, *study.notes]}


def _value(share: Share | None) -> float | None:
    return None if share is None else share.value


def _figures(result: Result, tree: Tree, comparison: Comparison) -> list[str]:
    lines = [result.summary, *([meaning(result.tree)] if result.faithful else [])]
    if region := region_text(tree.region):
        lines.append(f"The region: {region}.")
    table = aligned(comparison_table(comparison), last="Guarantee")
    return [*lines, "", *table, *comparison_notes(comparison), ""]


def _ending(subject: Subject, options: Namespace) -> list[str]:
    lines = []
    if subject.tree.n_leaves > READABLE_LEAVES and subject.tree.claim.status is Status.IDENTICAL:
        flags = "--data FILE --prune" if subject.rows is None else "--prune"
        lines.append(f"For a tree that is small enough to read, add {flags}.")
    elif not options.output:
        lines += [*_main_leaves(subject), ""]
    if options.output:
        return [*lines, f"Written to {', '.join(options.output)}."]
    return [*lines, "To keep the tree, add -o tree.json. To see it drawn, add -o report.html."]


def _main_leaves(subject: Subject) -> list[str]:
    lines, shown = [], leaf_rows(subject, _LEAVES_SHOWN)
    for leaf in shown:
        when = when_text(leaf.conditions)
        facts = leaf_facts(subject.tree, replace(leaf, purity=None))
        lines.append(one_line(f"{label_text(subject.tree.classes[leaf.label])} {when}{facts}"))
    if more := subject.tree.n_leaves - len(shown):
        lines.append(
            f"... and {counted(more, 'more leaf', 'more leaves')}, which -o leaves.txt lists."
        )
    return [*lines, *map(one_line, leaf_notes(subject.tree)), rounding_note(subject)]
