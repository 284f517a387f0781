"""A tree's leaves with their conditions, as text and as CSV."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bornagain.exports.subject import Subject, check_leaves
from bornagain.exports.tables import inert
from bornagain.model.region import Region, Span
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import Wording, label_text, one_line
from bornagain.text.direction import plain
from bornagain.text.guarantee import VERDICTS, guarantee_lines, when_text


@dataclass(frozen=True)
class LeafRow:
    """`purity` is the share of the leaf's `rows` whose true class is `label`, an index."""

    conditions: list[str]
    label: int
    rows: int | None
    purity: float | None
    verdict: str


def leaf_rows(subject: Subject, most: int | None = None) -> list[LeafRow]:
    """The leaves with most rows first or, without rows, those nearest the root.

    Each holds by itself: its conditions include the tree's region.
    """
    tree = subject.counted
    leaves = np.flatnonzero(tree.nodes.is_leaf)
    sizes = np.zeros(len(leaves)) if tree.counts is None else tree.counts[leaves].sum(axis=1)
    chosen = leaves[np.lexsort((tree.nodes.depths[leaves], -sizes))][:most].tolist()
    nodes, wording = tree.nodes, subject.wording.exact_at(tree.region)
    regions: Iterable[tuple[int, Region]]
    if most is None:
        regions, wording = nodes.walk(tree.region), wording.for_nodes(nodes)
    else:
        regions = ((leaf, nodes.region_of(leaf, tree.region)) for leaf in chosen)
        wording = wording.for_nodes(nodes, np.concatenate([nodes.path(leaf) for leaf in chosen]))
    phrases = _Phrases(wording)
    found = {node: phrases.of(region) for node, region in regions if nodes.is_leaf[node]}
    return [_row(tree, leaf, found[leaf], subject) for leaf in chosen if leaf in found]


def leaves_text(subject: Subject) -> str:
    tree = subject.tree
    check_leaves(tree)
    listed = leaf_rows(subject)
    size = counted(len(listed), "leaf", "leaves")
    lines = [
        f"A born-again tree of {size}. No case reaches more than one.",
        *guarantee_lines(tree),
        rounding_note(subject),
    ]
    for number, leaf in enumerate(listed, 1):
        lines += ["", f"Leaf {number}{_evidence(leaf)}"]
        lines += [f"  {'and' if at else 'if':<4} {text}" for at, text in enumerate(leaf.conditions)]
        verb = "then" if leaf.conditions else "always"
        lines.append(f"  {verb} {label_text(tree.classes[leaf.label])}")
    return "".join(one_line(line) + "\n" for line in lines)


def leaves_csv(subject: Subject) -> str:
    tree = subject.tree
    check_leaves(tree)
    checked = tree.leaf_proofs is not None
    file = io.StringIO()
    file.write("\N{BYTE ORDER MARK}")  # without it, Excel misreads "≤"
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(  # "rule" is the released name of the leaf's number
        ["rule", "conditions", "class", "rows", "purity", "guarantee", *["check"] * checked]
    )
    for number, leaf in enumerate(leaf_rows(subject), 1):
        label = tree.classes[leaf.label]
        when = when_text(leaf.conditions)
        said = inert(plain(label_text(label))) if isinstance(label, str | bool) else label
        purity = None if leaf.purity is None else float(f"{leaf.purity:.6g}")
        check = [leaf.verdict] * checked
        writer.writerow([number, when, said, leaf.rows, purity, tree.guarantee, *check])
    return file.getvalue()


def rounding_note(subject: Subject) -> str:
    if subject.rows is not None:
        row = "training row" if subject.kind is RowKind.TRAINING else "row of the data"
        return f"Thresholds are rounded, which changes nothing for any {row}."
    note = "Thresholds are rounded, which changes nothing for values of up to six digits"
    whole = any(feature.kind == "integer" for feature in subject.tree.domain.features)
    return note + (" (whole ones, where the data had only those)." if whole else ".")


class _Phrases:
    """Words each span once, since the leaves of a tree share most of theirs."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        whole = Region.whole(wording.domain).spans
        self._known: dict[tuple[int, Span], str] = dict.fromkeys(enumerate(whole), "")

    def of(self, region: Region) -> list[str]:
        for key in enumerate(region.spans):
            if key not in self._known:
                self._known[key] = self._wording.condition(*key)
        return [text for key in enumerate(region.spans) if (text := self._known[key])]


def _row(tree: Tree, leaf: int, conditions: list[str], subject: Subject) -> LeafRow:
    label = int(tree.labels[leaf])
    rows = None if tree.counts is None else int(tree.counts[leaf].sum())
    purity = None  # counted by the tree's own classes, every leaf would look pure
    if tree.counts is not None and rows and subject.labels is not None:
        purity = float(tree.counts[leaf, label] / rows)
    proof = (tree.leaf_proofs or {}).get(leaf)
    return LeafRow(conditions, label, rows, purity, VERDICTS[proof.verdict][1] if proof else "")


def _evidence(leaf: LeafRow) -> str:
    facts = [] if leaf.rows is None else [counted(leaf.rows, "row")]
    facts += [] if leaf.purity is None else [f"{percent(leaf.purity)} truly of this class"]
    facts += [leaf.verdict] if leaf.verdict else []
    return f" ({', '.join(facts)})" if facts else ""
