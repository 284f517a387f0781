"""A forest and its rows in a study file."""

from dataclasses import fields
from itertools import pairwise
from typing import Annotated, Any, get_type_hints

import msgspec
import numpy as np

from bornagain.model.documents import Count, checked_domain
from bornagain.model.features import Domain
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import Nodes, joined_codes
from bornagain.model.region import Region
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import Rows
from bornagain.readers.limits import within_limit
from bornagain.runtime.errors import BornAgainError
from bornagain.study.saved.archive import Parts, StudyArchive, as_part

_ARRAYS = {
    "left": "<i4",
    "right": "<i4",
    "feature": "<i4",
    "threshold": "<f8",
    "missing_left": "u1",
}

# Whatever else a forest holds is saved by its declared type, so a new field needs nothing here.
_FACTS = {
    name: kind for name, kind in get_type_hints(Forest).items() if name not in ("members", "link")
}


class SavedForest(msgspec.Struct, forbid_unknown_fields=True):
    """`sizes` are the nodes of each tree, and `codes` the sets of categories, by node."""

    facts: dict[str, Any]
    sizes: list[Annotated[int, msgspec.Meta(ge=1)]]
    codes: dict[Count, frozenset[Count]]


class SavedRows(msgspec.Struct, forbid_unknown_fields=True):
    kind: RowKind
    n_rows: Annotated[int, msgspec.Meta(ge=1)]


def save_forest(forest: Forest, parts: Parts) -> SavedForest:
    trees = [member.nodes for member in forest.members]
    for name, dtype in _ARRAYS.items():
        parts[f"forest/{name}"] = b"".join(as_part(getattr(each, name), dtype) for each in trees)
    parts["forest/scores"] = b"".join(
        as_part(member.scores[member.nodes.is_leaf], "<f8") for member in forest.members
    )
    codes = joined_codes(trees)
    sets = {} if codes is None else {int(at): codes[at] for at in np.flatnonzero(codes)}
    facts = {
        each.name: getattr(forest, each.name) for each in fields(forest) if each.name in _FACTS
    }
    return SavedForest(facts, [len(each) for each in trees], sets)


def open_forest(saved: SavedForest, archive: StudyArchive) -> Forest:
    if unknown := saved.facts.keys() - _FACTS.keys():
        raise BornAgainError(f"its forest has {min(unknown)[:40]!r}, which this release lacks")
    facts = {name: msgspec.convert(value, _FACTS[name]) for name, value in saved.facts.items()}
    domain, steps = facts["domain"], facts["arithmetic"].steps
    checked_domain(list(domain.features), domain.named, domain.input_types)
    within_limit(len(domain), "features")
    within_limit(max(feature.n_codes for feature in domain.features), "categories in one feature")
    within_limit(len(saved.sizes), "trees")
    n_nodes = within_limit(sum(saved.sizes), "nodes")
    n_classes = within_limit(len(facts["classes"]), "classes")
    n_scores = within_limit(len(steps.scored), "classes") if steps else n_classes
    within_limit(n_nodes * max(n_scores, n_classes), "scores (nodes times classes)")
    forest = Forest(members=_members(saved, archive, domain, n_scores), **facts)
    _check_arithmetic(forest)
    return forest


def _members(
    saved: SavedForest, archive: StudyArchive, domain: Domain, n_scores: int
) -> tuple[Member, ...]:
    size = sum(saved.sizes)
    arrays: dict[str, Any] = {
        name: archive.array(f"forest/{name}", kind, size) for name, kind in _ARRAYS.items()
    }
    leaves, scores, codes = arrays["left"] < 0, np.zeros((size, n_scores)), np.full(size, None)
    scores[leaves] = archive.array("forest/scores", "<f8", int(leaves.sum()), n_scores)
    for node, members in saved.codes.items():
        index = arrays["feature"][node] if node < size else -1
        if not (
            0 <= index < len(domain) and members and max(members) < domain.features[index].n_codes
        ):
            raise BornAgainError("a node's codes are not categories of its feature")
        codes[node] = members
    trees = []
    for number, (start, end) in enumerate(pairwise(np.cumsum([0, *saved.sizes]))):
        nodes, order = Nodes.checked(
            **{name: array[start:end] for name, array in arrays.items()},
            n_features=len(domain),
            place=f"tree {number}",
            codes=codes[start:end] if saved.codes else None,
        )
        trees.append(Member(nodes, scores[start:end][order]))
    return tuple(trees)


def _check_arithmetic(forest: Forest) -> None:
    """Kernels index by these numbers without looking."""
    steps, voters = forest.arithmetic.steps, forest.arithmetic.voters
    fits = forest.round_size >= 1 and forest.n_trees % forest.round_size == 0
    fits &= forest.checked_rows >= 0 and (forest.all_trees or np.inf) > forest.n_trees
    if steps:
        fits &= len(steps.edges) + 1 == len(forest.classes) and steps.sign in (-1, 1)
        fits &= 0 <= steps.column < len(steps.scored) and [*steps.edges] == sorted(steps.edges)
    if voters:
        fits &= sum(voter.n_trees for voter in voters) == forest.n_trees
        fits &= all(
            v.n_trees > 0 and 1e-30 < v.divisor < 1e30 and 0 <= v.weight < 1e30 for v in voters
        )
    if not fits:
        raise BornAgainError("its forest's arithmetic does not fit its trees and classes")


def save_rows(rows: Rows | None, folder: str, parts: Parts) -> SavedRows | None:
    if rows is None:
        return None
    parts[f"{folder}/values"] = as_part(rows.X, "<f8")
    parts[f"{folder}/classes"] = as_part(
        np.full(len(rows), -1) if rows.y is None else rows.y, "<i8"
    )
    parts[f"{folder}/numbers"] = as_part(rows.numbers, "<i8")
    return SavedRows(rows.kind, len(rows))


def open_rows(
    saved: SavedRows | None, folder: str, archive: StudyArchive, forest: Forest
) -> Rows | None:
    """The forest's answers are not saved, but computed."""
    if saved is None:
        return None
    X = archive.array(f"{folder}/values", "<f8", saved.n_rows, len(forest.domain))
    y, numbers = (archive.array(f"{folder}/{n}", "<i8", len(X)) for n in ("classes", "numbers"))
    check_rows(forest, X, folder)
    if not ((y >= -1) & (y < len(forest.classes))).all():
        raise BornAgainError(f"a true class in {folder} is not one of the forest's")
    return Rows(saved.kind, X, y if (y >= 0).any() else None, forest.decide(X), numbers)


def check_rows(forest: Forest, X: np.ndarray, what: str) -> None:
    whole = Region.whole(forest.domain.changed(np.flatnonzero(forest.routes_missing), missing=True))
    if not all(span.contains(column).all() for span, column in zip(whole.spans, X.T, strict=True)):
        raise BornAgainError(f"a value in {what} is not one that the forest takes")
