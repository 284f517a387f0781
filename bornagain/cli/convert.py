"""`bornagain convert`, and the part of it that `fit` shares."""

from argparse import Namespace
from dataclasses import replace

from bornagain.api.conversion import convert
from bornagain.cli.outputs import check_tree_outputs, check_writable, write_tree
from bornagain.cli.progress import progress_bar
from bornagain.cli.report import report
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import load_study
from bornagain.cli.within import feature_index, parse_within
from bornagain.exports.endings import by_ending
from bornagain.exports.tables import TABLE_FORMATS
from bornagain.model.naming import checked_names
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.study.answers import answers_table
from bornagain.study.naming import renamed_result, renamed_study
from bornagain.study.study import Study


def run(options: Namespace) -> int:
    if options.prune and options.data is None:
        raise BornAgainError("--prune needs the training rows. Give them with --data FILE.")
    check_tree_outputs(options.output, [options.model, options.data, options.test_data])
    convert_and_report(load_study(options, options.data, options.test_data), options)
    return 0


def convert_and_report(study: Study, options: Namespace) -> None:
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
    unit = "leaves" if options.objective == "leaves" else "depth"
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
        )
    study, result = renamed_study(study, classes), renamed_result(result, classes)
    tree = study.counted(result.tree)
    trees = {"Tree": tree}
    if options.prune:
        tree = trees["Pruned tree"] = study.pruned(tree)[0]
    subject = study.subject(tree, study.compare(trees, tree.region, {"Tree": result.seconds}))
    subject = replace(subject, with_rows=options.with_rows)
    write_tree(subject, options.output)  # before printing, which a closed pipe can cut short
    if options.answers:
        write_bytes(options.answers, sheet.content(answers_table(study, trees)))
    report(study, result, subject, options)
