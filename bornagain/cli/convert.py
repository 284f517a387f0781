"""`bornagain convert`, and the part of it that `fit` shares."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd

from bornagain.api.conversion import convert
from bornagain.cli.outputs import check_tree_outputs, write_tree
from bornagain.cli.progress import cancel_on_interrupt, progress_bar
from bornagain.cli.report import Converted, Rows, report
from bornagain.cli.tables import load_table, split_table
from bornagain.cli.within import feature_index, parse_within
from bornagain.model.forest import Forest
from bornagain.model.pruning import prune_rows
from bornagain.readers.models import load_forest
from bornagain.runtime.errors import BornAgainError


def run(options: Namespace) -> int:
    if options.prune and options.data is None:
        raise BornAgainError("--prune needs the training rows. Give them with --data FILE.")
    check_tree_outputs(options.output, [options.model, options.data])
    forest, data, labels = load_forest(options.model, options.vote, options.trees), None, None
    if options.data is not None:
        frame = load_table(options.data, options, forest.domain)
        data, labels = split_table(frame, forest.domain, forest.classes, options.target)
    finish(convert_forest(forest, data, labels, options), Path(options.model).name, options)
    return 0


def convert_forest(
    forest: Forest, data: pd.DataFrame | None, labels: np.ndarray | None, options: Namespace
) -> Converted:
    rows = None
    if data is not None:
        forest, rows = forest.with_data(data)
    forest = forest.with_missing(feature_index(name, forest.domain) for name in options.missing)
    within = parse_within(options.within, forest.domain)
    forest, region = forest.within(within)
    if options.prune and rows is not None and not region.contains(rows).any():
        raise BornAgainError("No row of the data lies in the region, so --prune cannot work.")
    unit = "leaves" if options.objective == "leaves" else "depth"
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, unit) as progress:
        result = convert(
            forest,
            options.method,
            options.objective,
            data,
            within,
            options.time_limit,
            memory_limit=options.memory_limit,
            max_depth=options.max_depth,
            max_leaves=options.max_leaves,
            progress=progress,
            cancel=cancel,
            random_state=options.seed,
        )
    pruned = prune_rows(result.tree, rows)[0] if options.prune and rows is not None else None
    return Converted(forest, result, pruned, None if rows is None else Rows(rows, labels))


def finish(converted: Converted, source: str, options: Namespace) -> None:
    """Write the files before printing, which a closed pipe can cut short."""
    write_tree(converted.subject(source), options.output)
    report(converted, options)
