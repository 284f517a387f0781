"""`bornagain verify`: check a saved tree, saved rules or a new version against a model."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from bornagain.cli import versions
from bornagain.cli.tables import load_model
from bornagain.cli.terminal import show, show_json
from bornagain.model.fingerprint import fingerprint
from bornagain.model.forest import Forest
from bornagain.model.rules import Rules
from bornagain.model.same_model import is_about
from bornagain.model.tree import Tree
from bornagain.proof.verifier import Verdict
from bornagain.questions.rules.saved import holds_tree_or_rules, load_tree_or_rules
from bornagain.questions.versions.api import verify
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.phrases import counted
from bornagain.study.data import StudyData
from bornagain.text.conditions import label_text, region_text
from bornagain.text.cutoffs import cutoff_text
from bornagain.text.guarantee import domain_text

_EXIT_STATUS = {True: 0, False: 1, None: 3}


def run(options: Namespace) -> int:
    if Path(options.tree).is_dir() or not holds_tree_or_rules(options.tree):
        return versions.run(options)
    if options.data or options.output:
        raise BornAgainError("--data and --output are for two models. For a tree, see `assess`.")
    tree = load_tree_or_rules(options.tree)
    forest = load_model(options, tree)
    verdict = verify(forest, tree, options.time_limit)
    if options.json:
        show_json(
            {
                "equivalent": verdict.equivalent,
                "counterexample": _counterexample(verdict, tree),
                "model_class": verdict.forest_class,
                "tree_class": verdict.tree_class,
                "rule": None if verdict.rule is None else verdict.rule + 1,
                "fingerprint": fingerprint(forest),
                "vote": forest.vote,
                "own_vote": forest.own_vote,
                "region": region_text(tree.region) or None,
            }
        )
    else:
        show(*_describe(verdict, forest, tree))
    return _EXIT_STATUS[verdict.equivalent]


def _counterexample(verdict: Verdict, tree: Tree | Rules) -> dict[str, Any] | None:
    if verdict.counterexample is None:
        return None
    values = (None if pd.isna(value) else value for value in verdict.counterexample.tolist())
    return dict(zip(tree.domain.names, values, strict=True))


def _describe(verdict: Verdict, forest: Forest, tree: Tree | Rules) -> list[str]:
    lines = []
    if is_about(tree.claim, forest) is False:
        ours = fingerprint(forest)
        lines.append(f"The file records another model. This one's fingerprint is {ours}.")
    if not forest.own_vote:
        lines.append(f"Checked against the {forest.vote} vote, which is not the model's own.")
    if forest.cutoff:
        lines.append(
            f"Checked against the model with {cutoff_text(forest.cutoff, forest.classes)}."
        )
    if tree.claim.first_trees and forest.n_trees != tree.claim.first_trees[0]:
        flag = f"--trees {tree.claim.first_trees[0] // forest.round_size}"
        lines.append(f"The file was made from a model's first trees. For those, add {flag}.")
    who = "the tree" if verdict.rule is None else f"rule {verdict.rule + 1}"
    if verdict.equivalent is None:
        on = "" if verdict.rule is None else f" on {who}"
        return [*lines, f"Undecided: the time ran out{on}. Allow more with --time-limit."]
    if verdict.equivalent:
        checked = StudyData("", forest).forest_text
        gives = "Identical: the tree gives"
        if isinstance(tree, Rules):
            gives = f"Proven: {counted(len(tree), 'rule')}. Wherever one applies, it gives"
        lines.append(f"{gives} the class of {checked} for {domain_text(tree)}.")
        return lines + ([f"The region: {region}."] if (region := region_text(tree.region)) else [])
    lines.append(
        f"Differs: the model says {verdict.forest_class!r} and {who} says "
        f"{verdict.tree_class!r} for this row."
    )
    for name, value in (_counterexample(verdict, tree) or {}).items():
        lines.append(f"  {name}: {'missing' if value is None else label_text(value)}")
    return lines
