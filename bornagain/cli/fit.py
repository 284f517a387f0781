"""`bornagain fit`: train a forest on a table, and convert it."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bornagain.cli.convert import convert_forest, finish
from bornagain.cli.outputs import check_tree_outputs
from bornagain.cli.report import Rows
from bornagain.cli.tables import load_table
from bornagain.cli.terminal import tell_notes
from bornagain.model.rows import class_indices
from bornagain.readers.tables import feature_advice
from bornagain.training.forests import train_forest


def run(options: Namespace) -> int:
    check_tree_outputs(options.output, [options.table])
    trained = train_forest(
        load_table(options.table, options),
        options.target,
        options.features,
        n_trees=options.trees,
        max_depth=options.depth,
        vote=options.vote,
        bins=options.bins,
        test_share=options.test_share,
        seed=options.seed,
    )
    tell_notes(trained.notes)
    if options.features:
        tell_notes(feature_advice(trained.X_train).values())
    forest, classes = trained.forest, trained.forest.classes
    converted = convert_forest(
        forest, trained.X_train, class_indices(trained.y_train, classes), options
    )
    test = Rows(forest.encode(trained.X_test), class_indices(trained.y_test, classes))
    source = f"A random forest trained on {Path(options.table).name}"
    finish(replace(converted, test=test), source, options)
    return 0
