"""`bornagain fit`: train a forest on a table, and convert it."""

from argparse import Namespace
from dataclasses import replace

from bornagain.cli.convert import convert_and_report
from bornagain.cli.outputs import check_tree_outputs
from bornagain.cli.tables import load_sheet, with_cutoff_note
from bornagain.cli.terminal import tell_notes
from bornagain.study.assembly import ModelRows, with_test_rows
from bornagain.study.sources import TableSource
from bornagain.training.forests import TrainSettings


def run(options: Namespace) -> int:
    check_tree_outputs(options.output, [options.table, options.test_data])
    sheet = load_sheet(options.table, options)
    settings = TrainSettings(
        options.target,
        options.features and tuple(options.features),
        n_trees=options.trees,
        max_depth=options.depth,
        vote=options.vote,
        seed=options.seed,
        test_share=0 if options.test_data else options.test_share,
        bins=options.bins,
        threshold=options.threshold,
        bands=options.bands and tuple(options.bands),
        positive=options.positive,
    )
    study = with_cutoff_note(TableSource(sheet, settings).build())
    tell_notes(study.notes)
    tell_notes(
        text for name, text in sheet.poor_features.items() if name in (options.features or ())
    )
    if options.test_data:
        test = load_sheet(options.test_data, options, study.forest.domain)
        target = options.target if options.target in test.table.frame else None
        tested = with_test_rows(study, ModelRows(test, target))
        tell_notes(tested.notes[len(study.notes) :])
        study = tested
    convert_and_report(replace(study, name=f"A random forest trained on {study.name}"), options)
    return 0
