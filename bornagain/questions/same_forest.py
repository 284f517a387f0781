"""Whether a model is the one that a tree was made from."""

from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import Region
from bornagain.model.rows import decode
from bornagain.model.rules import Rules
from bornagain.model.same_model import about_one_model, is_about
from bornagain.model.tree import Tree
from bornagain.proof.prover import Prover
from bornagain.proof.verifier import compare
from bornagain.questions.audit.result import Finding, Findings
from bornagain.readers.models import load_as_claimed, read_model, with_features_of
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

_SECONDS = 1


def forest_of(tree: Tree, model: Any, rows: np.ndarray | None = None) -> Forest:
    """The model with the vote, the trees and the domain that the tree was made for.

    A report must not print a tree's guarantee or agreement beside another forest, so one is
    refused. `rows` are encoded, and may be those that the tree was pruned with.
    """
    claim, model = tree.claim, read_model(model, tree.domain)
    forest = with_features_of(load_as_claimed(model, claim), tree.domain)
    if claim.first_trees and forest.n_trees == claim.first_trees[1]:
        forest = forest.first(claim.first_trees[0] // forest.round_size)
    check_alike(tree, forest)
    forest = replace(as_typed(forest, tree.domain, claim), domain=tree.domain)
    if _refutes(forest, tree, rows, Budget(_SECONDS)):
        raise BornAgainError(
            "The tree was not made from this forest. Give the model that was converted."
        )
    return forest


def as_typed(forest: Forest, domain: Domain, claim: Claim) -> Forest:
    """The forest as it decides the float32 rows that a result was made for, behind a scaler."""
    narrow = domain.input_types.narrow
    if not narrow or forest.domain.input_types.narrow or len(domain) != len(forest.domain):
        return forest
    row, typed = decode(forest.domain, Region.whole(forest.domain).example()[None]), forest
    numbers = [at for at, feature in enumerate(domain.features) if not feature.categories]
    for own, others in ((np.float16, np.float64), (np.float32, np.int8), (np.float32, np.float64)):
        types = {forest.domain.names[at]: own if at in narrow else others for at in numbers}
        if is_about(claim, typed := forest.for_types(row.astype(types))):
            break
    return typed


def check_same_forest(tree: Tree, rules: Rules, forest: Forest | None = None) -> None:
    """`forest` is the tree's own, if it is at hand. Results of earlier releases may need it."""
    if not isinstance(rules, Rules):
        raise BornAgainError(f"`rules` must come from find_rules, and is a {type(rules).__name__}.")
    _require_same(tree, rules.claim, rules.classes, rules.domain, forest, "the rules")


def findings_for(tree: Tree, audit: Any, forest: Forest | None = None) -> tuple[Finding, ...]:
    """The findings of an audit, which must be of the tree's forest."""
    findings = tuple(audit) if isinstance(audit, Findings | list | tuple) else (audit,)
    if not all(isinstance(finding, Finding) for finding in findings):
        raise BornAgainError("`audit` must be what bornagain.audit returns.")
    for each in findings:
        _require_same(tree, each.about, each.classes, each.region.domain, forest, "the audit")
    return findings


def _require_same(
    tree: Tree,
    claim: Claim,
    classes: tuple[Label, ...],
    domain: Domain,
    forest: Forest | None,
    what: str,
) -> None:
    same = about_one_model(tree.claim, claim) if forest is None else is_about(claim, forest)
    if same is None:
        raise BornAgainError(
            f"The tree or {what} came from an earlier release, and recorded too little to show "
            "that both are of the same forest. Give that model too, as `forest`."
        )
    if not same or classes != tree.classes or _named_otherwise(tree.domain, domain):
        raise BornAgainError(f"The tree and {what} were not made from the same forest.")


def _named_otherwise(ours: Domain, theirs: Domain) -> bool:
    return ours.named and theirs.named and [*map(theirs.find, ours.names)] != [*range(len(ours))]


def check_alike(tree: Tree | Rules, forest: Forest) -> None:
    """Both must read encoded rows and class indices in the same way."""
    ours, theirs = tree.domain, forest.domain
    recoded = [f.categories for f in ours.features] != [f.categories for f in theirs.features]
    recoded = recoded or any(
        a.other > b.other for a, b in zip(ours.features, theirs.features, strict=True)
    )
    if _named_otherwise(ours, theirs) or recoded or forest.classes != tree.classes:
        raise BornAgainError("The forest has other features or classes than the tree.")


def _refutes(forest: Forest, tree: Tree, rows: np.ndarray | None, budget: Budget) -> bool:
    """Whether the tree names another forest, or states something that is false of this one."""
    status, other = tree.claim.status, is_about(tree.claim, forest) is False
    if status is Status.APPROXIMATE:
        return other or _refutes_a_leaf(forest, tree, budget)
    if status is Status.ON_DATA:
        other = other or (rows is not None and _differs_on_its_rows(forest, tree, rows))
        return other or _refutes_a_leaf(forest, tree, budget)
    identical = compare(forest, tree, budget).equivalent  # a proof outweighs the fingerprint
    return other if identical is None else not identical


def _refutes_a_leaf(forest: Forest, tree: Tree, budget: Budget) -> bool:
    proofs = tree.leaf_proofs or {}
    rows = np.array([proof.counterexample for proof in proofs.values() if proof.counterexample])
    if len(rows) and (forest.decide(rows) == tree.decide(rows)).any():
        return True
    prover = Prover(forest)
    return any(
        prover.check_region(region, int(tree.labels[node]), budget).cell is not None
        for node, region in tree.nodes.walk(tree.region)
        if node in proofs and proofs[node].verdict == "proven" and not budget.spent()
    )


def _differs_on_its_rows(forest: Forest, tree: Tree, rows: np.ndarray) -> bool:
    """The rows that a tree was pruned with are known by their counts."""
    rows, counts = rows[tree.region.contains(rows)], tree.counted(rows).counts
    assert counts is not None
    same = tree.counts is not None and np.array_equal(tree.counts.sum(axis=1), counts.sum(axis=1))
    return same and bool((forest.decide(rows) != tree.decide(rows)).any())
