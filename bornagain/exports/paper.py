"""Trees and forests in the text format of the paper's program."""

import json

import numpy as np

from bornagain.exports.subject import as_forest
from bornagain.model.features import Domain
from bornagain.model.forest import Forest, Member
from bornagain.model.region import Region
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.text.direction import plain
from bornagain.text.guarantee import guarantee_lines

_COLUMNS = "node, IN (split) or LN (leaf), left, right, feature, threshold, depth, class"


def paper_tree(tree: Tree) -> str:
    """A tree as a forest of one, which `load_forest` reads back."""
    check_paper_tree(tree)
    return _text(as_forest(tree), "BA", plain(" ".join(guarantee_lines(tree))))


def paper_forest(forest: Forest) -> str:
    check_paper_forest(forest)
    return _text(forest, "RF", "These trees' majority vote gives exactly the forest's decisions.")


def check_paper_tree(tree: Tree) -> None:
    _check_domain(tree.domain)
    if tree.region.narrowed:
        raise _refusal("has no place for the region outside which this tree does not decide")


def check_paper_forest(forest: Forest) -> None:
    _check_domain(forest.domain)
    if forest.cutoff or forest.arithmetic.voters:
        raise _refusal("holds only a majority vote, with no cut-off, bands or weights")
    if not _counts_ballots(forest):
        remedy = "" if forest.vote == "boosted" else " Choose the hard vote to export this forest."
        raise BornAgainError(
            f"The paper's format holds one class per leaf and a majority vote, so it would change "
            f"the decisions of a forest with a {forest.vote} vote.{remedy}"
        )


def _check_domain(domain: Domain) -> None:
    for feature in domain.features:
        if feature.missing or feature.categories:
            lacks = "missing values" if feature.missing else "categories"
            raise _refusal(f"holds only numbers, and {feature.name!r} has {lacks}")


def _counts_ballots(forest: Forest) -> bool:
    """Whether the vote is a plain majority, as a soft one is too if every leaf is pure."""
    arithmetic = forest.arithmetic
    if any(arithmetic.base) or arithmetic.last_wins or arithmetic.softmax:
        return False
    scores = np.concatenate([member.scores[member.nodes.is_leaf] for member in forest.members])
    return bool(np.isin(scores, (0, 1)).all() and (scores.sum(axis=1) == 1).all())


def _text(forest: Forest, kind: str, guarantee: str) -> str:
    members = [_reached(member, Region.whole(forest.domain)) for member in forest.members]
    names = f"Features: {json.dumps(forest.feature_names)}. Classes: {json.dumps(forest.classes)}."
    lines = [
        "DATASET_NAME: bornagain",
        f"ENSEMBLE: {kind}",
        f"NB_TREES: {forest.n_trees}",
        f"NB_FEATURES: {len(forest.domain)}",
        f"NB_CLASSES: {len(forest.classes)}",
        f"MAX_TREE_DEPTH: {max(member.nodes.depths.max() for member in members)}",
        # This is the format's only line of free text.
        f"Format: {_COLUMNS}; all count from 0. {guarantee} {names}",
    ]
    for number, member in enumerate(members):
        lines += ["", f"[TREE {number}]", f"NB_NODES: {len(member.nodes)}", *_node_lines(member)]
    return "\n".join(lines) + "\n"


def _reached(member: Member, region: Region) -> Member:
    """The nodes, without the tests that only a missing value would fail."""
    nodes, kept = member.nodes.bypass(*member.nodes.reaches(region))
    return Member(nodes, member.scores[kept])


def _node_lines(member: Member) -> list[str]:
    nodes = member.nodes
    columns = (nodes.right, nodes.feature, nodes.threshold, nodes.depths, member.scores.argmax(1))
    fields = zip(*(column.tolist() for column in columns), strict=True)
    return [
        f"{node} IN {node + 1} {right} {feature} {threshold!r} {depth} -1"
        if feature >= 0
        else f"{node} LN -1 -1 -1 -1 {depth} {label}"
        for node, (right, feature, threshold, depth, label) in enumerate(fields)
    ]


def _refusal(reason: str) -> BornAgainError:
    return BornAgainError(f"The paper's format {reason}. JSON, Python and SQL hold any tree.")
