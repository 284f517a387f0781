"""`bornagain sizes`: the agreement, accuracy and AUC of small trees by their number of leaves."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from bornagain.cli.audit import records
from bornagain.cli.outputs import check_tree_outputs, write_tree
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import load_study, parse_within
from bornagain.cli.terminal import aligned, progress_bar, show, show_json
from bornagain.questions.assessment import curve_text as words
from bornagain.questions.assessment.curve import SizeCurve, size_curve


def run(options: Namespace) -> int:
    check_tree_outputs(options.output, [options.model, options.data, options.test_data])
    study = load_study(options, options.data, options.test_data)
    within = parse_within(options.within, study.forest.domain)
    study = replace(study, forest=study.forest.within(within)[0])
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, "leaves") as progress:
        curve = size_curve(
            study.forest,
            study.frame(study.train),
            study.frame(study.test),
            None if study.test is None else study.test.true_labels(study.forest.classes),
            options.max_leaves,
            within=within,
            time_limit=options.time_limit,
            memory_limit=options.memory_limit,
            progress=progress,
            cancel=cancel,
            random_state=options.seed,
        )
    if options.output:  # before printing, which a closed pipe can cut short
        subject = study.subject(study.counted(curve.tree()))
        write_tree(study, replace(subject, with_rows=options.with_rows), options.output)
    if options.json:
        show_json(_facts(curve))
    else:
        table = aligned(words.size_table(curve))
        show(words.suggestion(curve), "", *table, "", *words.notes(curve), _ending(options))
    return 0


def _ending(options: Namespace) -> str:
    if options.output:
        return f"The suggested tree was written to {', '.join(options.output)}."
    return "To keep the suggested tree, add -o tree.json."


def _facts(curve: SizeCurve) -> dict[str, Any]:
    share = curve.share
    return {
        "suggested": curve.suggested,
        "sizes": records(curve.table),
        "forest_accuracy": curve.forest_accuracy,
        "forest_auc": curve.forest_auc,
        "agreement_rows": share and {"kind": share.rows, "rows": share.n_rows},
        "labelled_rows": curve.n_labelled,
        "stopped": curve.result().stopped,
    }
