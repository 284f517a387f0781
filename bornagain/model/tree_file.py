"""The saved form of a tree: versioned JSON, described in docs/reference.md."""

import math
import os
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from bornagain.migrations.tree_files import counts_true_labels, upgraded
from bornagain.model.documents import (
    Count,
    Schema,
    checked_claim,
    checked_domain,
    checked_region,
    read_document,
)
from bornagain.model.features import Domain, Feature, Label, as_labels
from bornagain.model.guarantee import Claim
from bornagain.model.input_types import InputTypes
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.region import Region, Span
from bornagain.model.shares import Counting, RowKind
from bornagain.model.tree import LeafProof, Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import read_bytes

FORMAT = "bornagain-tree"
VERSION = 3
SCHEMA = Schema(FORMAT, VERSION)

_Index = Annotated[int, msgspec.Meta(ge=-1, lt=2**31)]


class _Nodes(msgspec.Struct):
    left: list[_Index]
    right: list[_Index]
    feature: list[_Index]
    threshold: list[float | None]
    missing_left: list[bool]
    label: list[_Index]
    counts: list[list[Count]] | None = None
    codes: list[frozenset[Count] | None] | None = None
    outputs: list[list[float]] | None = None
    clear: list[bool] | None = None


class _Proof(msgspec.Struct):
    node: _Index
    verdict: str
    counterexample: list[float | None] | None
    made_up: bool = False  # before version 3, any counterexample could be a row of the data


class _Document(msgspec.Struct):
    format: str
    version: int
    guarantee: str
    claim: Claim
    classes: list[Label]
    named: bool
    features: list[Feature]
    region: list[Span]
    nodes: _Nodes
    leaf_proofs: list[_Proof] | None = None
    counting: Counting | None = None
    intake: InputTypes = InputTypes()
    output_classes: tuple[Label, ...] = ()


def to_json(tree: Tree, rows: bool = False) -> str:
    """Without `rows`, a counterexample is written only if it is known to be made up."""
    nodes = tree.nodes
    document = _Document(
        FORMAT,
        VERSION,
        tree.guarantee,
        tree.claim,
        list(tree.classes),
        tree.domain.named,
        list(tree.domain.features),
        list(tree.region.spans),
        _Nodes(
            nodes.left.tolist(),
            nodes.right.tolist(),
            nodes.feature.tolist(),
            nodes.threshold.tolist(),  # -inf, the test "is missing", is written as null
            nodes.missing_left.tolist(),
            tree.labels.tolist(),
            None if tree.counts is None else tree.counts.tolist(),
            None if nodes.codes is None else nodes.codes.tolist(),
            None if tree.outputs is None else tree.outputs.tolist(),
            None if tree.clear is None else tree.clear.tolist(),
        ),
        counting=tree.counting,
        intake=tree.domain.input_types,
        output_classes=tree.output_classes,
    )
    if tree.leaf_proofs is not None:
        document.leaf_proofs = [
            _saved_proof(node, proof, rows) for node, proof in sorted(tree.leaf_proofs.items())
        ]
    return msgspec.json.encode(document, order="deterministic").decode() + "\n"


def _saved_proof(node: int, proof: LeafProof, rows: bool) -> _Proof:
    if proof.counterexample and (rows or proof.made_up):
        return _Proof(node, proof.verdict, list(proof.counterexample), proof.made_up)
    return _Proof(node, proof.verdict, None)


def load_tree(path: str | os.PathLike[str]) -> Tree:
    """Read a tree that `Tree.save` wrote. Its guarantee is the file's word: `verify` checks it."""
    return from_json(read_bytes(path), Path(path).name)


def from_json(content: bytes | str, name: str) -> Tree:
    return read_document(content, name, "a saved tree", {SCHEMA: from_document})


def from_document(raw: dict[str, Any]) -> Tree:
    return _tree(msgspec.convert(upgraded(raw), _Document))


def _tree(document: _Document) -> Tree:
    domain = checked_domain(document.features, document.named, document.intake)
    classes = as_labels(document.classes, "classes")
    saved = document.nodes
    nodes, order = Nodes.checked(
        left=saved.left,
        right=saved.right,
        feature=saved.feature,
        threshold=[-math.inf if value is None else value for value in saved.threshold],
        missing_left=saved.missing_left,
        n_features=len(domain),
        place="nodes",
        codes=saved.codes,
    )
    for index, codes in zip(saved.feature, saved.codes or (), strict=False):
        if codes and not (0 <= index < len(domain) and max(codes) < domain.features[index].n_codes):
            raise BornAgainError("a node's codes are not categories of its feature")
    labels = _per_node(saved.label, (len(nodes),), "label")[order]
    if not np.isin(labels[nodes.is_leaf], range(len(classes))).all():
        raise BornAgainError("a leaf's label is not the position of a class")
    if not all(0 <= index < len(domain) for index, _ in document.claim.orders):
        raise BornAgainError("its claim orders a feature that the file lacks")
    shape = (len(nodes), len(classes))
    labels = np.where(nodes.is_leaf, labels, LEAF).astype(np.int32)
    counts = None if saved.counts is None else _per_node(saved.counts, shape, "counts")[order]
    counting = None
    if counts is not None:
        counting = document.counting or Counting(RowKind.GIVEN, counts_true_labels(labels, counts))
    return Tree(
        nodes,
        labels,
        classes,
        checked_region(domain, document.region),
        checked_claim(document.claim),
        counts,
        _proofs(document.leaf_proofs, domain, nodes, order),
        counting,
        None if saved.outputs is None else _outputs(document, saved.outputs)[order],
        document.output_classes,
        None if saved.clear is None else _clear(saved.clear, nodes, order),
    )


def _outputs(document: _Document, saved: list[list[float]]) -> np.ndarray:
    regression = document.claim.cutoff is not None and document.claim.cutoff.regression
    width = 1 if regression else len(document.output_classes or document.classes)
    if len(saved) != len(document.nodes.label) or any(len(each) != width for each in saved):
        raise BornAgainError(f"outputs does not have {width} for each node")
    outputs = np.array(saved)
    if not (regression or ((outputs >= 0) & (outputs <= 1)).all()):
        raise BornAgainError("a leaf's probability is not between 0 and 1")
    return outputs


def _clear(saved: list[bool], nodes: Nodes, order: np.ndarray) -> np.ndarray:
    return _per_node(saved, (len(nodes),), "clear")[order].astype(bool) & nodes.is_leaf


def _per_node(values: list[Any], shape: tuple[int, ...], what: str) -> np.ndarray:
    array = np.array(values, np.int64)
    if array.shape != shape:
        raise BornAgainError(f"{what} has the shape {array.shape}, not {shape}")
    return array


def _proofs(
    saved: list[_Proof] | None, domain: Domain, nodes: Nodes, order: np.ndarray
) -> dict[int, LeafProof] | None:
    if saved is None:
        return None
    leaves = {int(order[leaf]): int(leaf) for leaf in np.flatnonzero(nodes.is_leaf)}
    if sorted(proof.node for proof in saved) != sorted(leaves):
        raise BornAgainError("leaf_proofs does not have one entry per leaf")
    proofs = {}
    for proof in saved:
        row = tuple(math.nan if value is None else value for value in proof.counterexample or ())
        spans = zip(Region.whole(domain).spans, row, strict=False)
        if len(row) not in (0, len(domain)) or not all(s.contains(np.array(v)) for s, v in spans):
            raise BornAgainError(f"the counterexample of node {proof.node} is not a valid row")
        fields = {"verdict": proof.verdict, "counterexample": row or None, "made_up": proof.made_up}
        proofs[leaves[proof.node]] = msgspec.convert(fields, LeafProof)
    return proofs
