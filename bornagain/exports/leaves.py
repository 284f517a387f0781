"""A tree's leaves with their conditions and details: as text, as CSV and as columns."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bornagain.exports.subject import Subject, check_leaves
from bornagain.exports.tables import inert
from bornagain.model.guarantee import Status
from bornagain.model.region import Region, Span
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import Wording, label_text, one_line
from bornagain.text.direction import plain
from bornagain.text.guarantee import guarantee_lines, when_text
from bornagain.text.leaves import (
    NO_OUTPUTS,
    figure_meaning,
    figures,
    grade_lines,
    grade_names,
    leaf_values,
    shows_grades,
)

PREDICTION = "prediction"  # the column of the class, beside those of `leaf_details`

# The prover's verdicts, as the CSV's column "check" has them since the first release.
_CHECKS = {
    "proven": "proven to match the forest",
    "disproven": "differs from the forest somewhere",
    "undecided": "not proven either way",
}


@dataclass(frozen=True)
class LeafRow:
    """`purity` is the share of the leaf's `rows` whose true class is `label`, an index.

    `figure` is its probability or mean as it is shown, or "" if it has none.
    """

    conditions: list[str]
    label: int
    rows: int | None
    purity: float | None
    grade: str
    figure: str
    node: int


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
    grades, texts, listed = grade_names(tree), figures(tree, chosen), []
    for leaf in filter(found.__contains__, chosen):
        label, (rows, purity) = int(tree.labels[leaf]), _rows_and_purity(subject, leaf)
        figure = texts.get(leaf, "")
        listed.append(LeafRow(found[leaf], label, rows, purity, grades[leaf], figure, leaf))
    return listed


def leaves_text(subject: Subject) -> str:
    tree = subject.tree
    check_leaves(tree)
    listed = leaf_rows(subject)
    size = counted(len(listed), "leaf", "leaves")
    lines = [
        f"A born-again tree of {size}. No case reaches more than one.",
        *guarantee_lines(tree),
        *leaf_notes(tree),
        rounding_note(subject),
    ]
    for number, leaf in enumerate(listed, 1):
        lines += ["", f"Leaf {number}{leaf_facts(tree, leaf)}"]
        lines += [f"  {'and' if at else 'if':<4} {text}" for at, text in enumerate(leaf.conditions)]
        verb = "then" if leaf.conditions else "always"
        lines.append(f"  {verb} {label_text(tree.classes[leaf.label])}")
    return "".join(one_line(line) + "\n" for line in lines)


def leaves_csv(subject: Subject) -> str:
    tree = subject.tree
    check_leaves(tree)
    proofs = (tree.leaf_proofs or {}) if tree.claim.status is Status.APPROXIMATE else {}
    values = leaf_values(tree)
    file = io.StringIO()
    file.write("\N{BYTE ORDER MARK}")  # without it, Excel misreads "≤"
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    # "rule" is the released name of the leaf's number.
    titles = ["rule", "conditions", "class", "rows", "purity", "guarantee"]
    titles += ["check"] * bool(proofs)
    writer.writerow([*titles, "grade", "mean" if tree.is_regression else "probability"])
    for number, leaf in enumerate(leaf_rows(subject), 1):
        label = tree.classes[leaf.label]
        when = when_text(leaf.conditions)
        said = inert(plain(label_text(label))) if isinstance(label, str | bool) else label
        purity = None if leaf.purity is None else float(f"{leaf.purity:.6g}")
        cells = [number, when, said, leaf.rows, purity, tree.guarantee]
        cells += [_CHECKS[proofs[leaf.node].verdict]] if proofs else []
        value = float(f"{values[leaf.node]:.6g}") if values is not None and leaf.figure else None
        writer.writerow([*cells, leaf.grade, value])
    return file.getvalue()


def leaf_facts(tree: Tree, leaf: LeafRow) -> str:
    """Such as " (clear, probability 97%, 120 rows)". An identical tree's leaves need no grade."""
    facts = [leaf.grade] * shows_grades(tree)
    if leaf.figure:
        facts.append(f"{'mean' if tree.is_regression else 'probability'} {leaf.figure}")
    facts += [] if leaf.rows is None else [counted(leaf.rows, "row")]
    facts += [] if leaf.purity is None else [f"{percent(leaf.purity)} truly of this class"]
    return f" ({', '.join(facts)})" if facts else ""


def leaf_notes(tree: Tree) -> list[str]:
    """What the grades and the figures in `leaf_facts` mean."""
    if meaning := figure_meaning(tree):
        return [*grade_lines(tree), f"The figure of a leaf is {meaning}."]
    return [*grade_lines(tree), *[NO_OUTPUTS] * (tree.claim.status is Status.APPROXIMATE)]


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


def _rows_and_purity(subject: Subject, leaf: int) -> tuple[int | None, float | None]:
    tree = subject.counted
    if tree.counts is None:
        return None, None
    rows = int(tree.counts[leaf].sum())
    if not rows or subject.labels is None:  # by the tree's own classes, every leaf would look pure
        return rows, None
    return rows, float(tree.counts[leaf, tree.labels[leaf]] / rows)


def leaf_details(tree: Tree) -> dict[str, np.ndarray]:
    """By column, a value for each node: any probabilities or a mean, and lastly the grade."""
    columns = {}
    if tree.outputs is not None:
        labels = tree.output_classes or tree.classes
        names = ["mean"] if tree.is_regression else [f"probability_{label}" for label in labels]
        if len({name.lower() for name in names}) < len(names):  # SQL would take them for one
            names = [f"probability_{position}" for position in range(len(names))]
        columns = dict(zip(names, tree.outputs.T, strict=True))
    return columns | {"grade": np.array(grade_names(tree), object)}


def detail_notes(tree: Tree) -> list[str]:
    """What those values mean, for a program's comments."""
    what = "mean prediction" if tree.is_regression else "mean probabilities"
    first = NO_OUTPUTS if tree.outputs is None else f"Each leaf holds the model's {what} in it."
    return [*map(one_line, [first, *grade_lines(tree)])]
