"""What `convert` and `fit` print."""

from argparse import Namespace
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bornagain.cli.terminal import show, show_json
from bornagain.conversion.result import READABLE_LEAVES, Result
from bornagain.exports.comparison import as_text, comparison_table
from bornagain.exports.leaves import rounding_note, rules
from bornagain.exports.subject import Subject
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Status
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import counted
from bornagain.wording.conditions import label_text, one_line, region_text

_RULES_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded rows and, if they are known, their true class indices (-1 for any other class)."""

    values: np.ndarray
    labels: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Converted:
    forest: Forest
    result: Result
    pruned: Tree | None
    training: Rows | None
    test: Rows | None = None

    @property
    def tree(self) -> Tree:
        return self.pruned or self.result.tree

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """The forest and the trees, scored on the test rows if there are any."""
        trees = {"Tree": self.result.tree} | ({"Pruned tree": self.pruned} if self.pruned else {})
        rows, labels = (self.test.values, self.test.labels) if self.test else (None, None)
        return comparison_table(self.forest, trees, rows, labels, {"Tree": self.result.seconds})

    def subject(self, source: str) -> Subject:
        known = self.training
        rows, labels = (known.values, known.labels) if known else (None, None)
        return Subject(self.tree, self.forest, rows, labels, source, self.comparison)


def report(converted: Converted, options: Namespace) -> None:
    if options.json:
        show_json(_as_json(converted))
    else:
        show(*_as_text(converted, options.output))


def _as_json(converted: Converted) -> dict[str, Any]:
    result = converted.result
    return _tree_facts(converted.tree) | {
        "method": result.method,
        "objective": result.objective,
        "lower_bound": result.lower_bound,
        "stopped": result.stopped,
        "seconds": round(result.seconds, 3),
        "summary": result.summary,
        "before_pruning": _tree_facts(result.tree) if converted.pruned else None,
        "test": _test_facts(converted.comparison),
    }


def _tree_facts(tree: Tree) -> dict[str, Any]:
    return {
        "depth": tree.depth,
        "leaves": tree.n_leaves,
        "faithful": tree.claim.status is Status.IDENTICAL,
        "optimal": tree.claim.smallest is not None,
        "guarantee": tree.guarantee,
        "agreement": tree.claim.agreement and tree.claim.agreement.value,
    }


def _test_facts(comparison: pd.DataFrame) -> dict[str, Any] | None:
    forest, tree = comparison.iloc[0], comparison.iloc[-1]
    if pd.isna(tree.get("Rows")):
        return None
    return {
        "rows": int(tree["Rows"]),
        "accuracy": float(tree["Test accuracy"]),
        "agreement": float(tree["Agreement"]),
        "forest_accuracy": float(forest["Test accuracy"]),
    }


def _as_text(converted: Converted, outputs: list[str]) -> list[str]:
    tree, lines = converted.tree, [converted.result.summary]
    if region := region_text(tree.region):
        lines.append(f"The region: {region}.")
    lines += ["", *_aligned(as_text(converted.comparison)), ""]
    if tree.n_leaves > READABLE_LEAVES and not converted.pruned:
        flags = "--prune" if converted.training else "--data FILE --prune"
        lines.append(f"For a tree that is small enough to read, add {flags}.")
    elif not outputs:
        lines += [*_main_rules(converted.subject("")), ""]
    if outputs:
        return [*lines, f"Written to {', '.join(outputs)}."]
    return [*lines, "To keep the tree, add -o tree.json. To see it drawn, add -o report.html."]


def _aligned(table: pd.DataFrame) -> list[str]:
    table = table[sorted(table.columns, key="Guarantee".__eq__)]  # the long column goes last
    rows = [list(table.columns), *table.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _main_rules(subject: Subject) -> list[str]:
    lines, shown = [], rules(subject, _RULES_SHOWN)
    for rule in shown:
        when = f"if {' and '.join(rule.conditions)}" if rule.conditions else "always"
        rows = "" if rule.rows is None else f" ({counted(rule.rows, 'row')})"
        lines.append(one_line(f"{label_text(subject.tree.classes[rule.label])} {when}{rows}"))
    if more := subject.tree.n_leaves - len(shown):
        lines.append(f"... and {counted(more, 'more rule')}, which -o rules.txt lists.")
    return [*lines, rounding_note(subject)]
