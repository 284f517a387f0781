"""The text format of the paper's forests."""

import io
import itertools
import math
import re
from collections.abc import Iterator

import numpy as np

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.features import Domain
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes
from bornagain.readers.limits import MOST, SizeCounter
from bornagain.runtime.errors import BornAgainError

_MOST = {f"NB_{what.upper()}": MOST[what] for what in ("trees", "features", "classes", "nodes")}

_Line = tuple[int, str]


def read_paper_forest(text: str, name: str) -> Forest:
    """A forest with a hard vote, whose classes are 0, 1, ..."""
    lines = _lines(text)
    header, *blocks = _blocks(lines)
    n_trees, n_features, n_classes = (
        _count(header, key, name) for key in ("NB_TREES", "NB_FEATURES", "NB_CLASSES")
    )
    SizeCounter(n_classes).add(sum(len(block) - 1 for block in blocks), len(blocks))
    members = tuple(
        _member(block, n_features, n_classes, f"{name}, tree {number}")
        for number, block in enumerate(blocks)
    )
    if len(members) != n_trees:
        raise BornAgainError(
            f"{name}: NB_TREES is {n_trees}, but the file ends at line {lines[-1][0]} after "
            f"{len(members)} trees. It may have been cut short or edited."
        )
    return Forest(
        Domain.unnamed(n_features),
        tuple(range(n_classes)),
        members,
        "hard",
        (False,) * n_features,
        Arithmetic(divisor=n_trees),
    )


def _lines(text: str) -> list[_Line]:
    """The lines that are not blank, with their numbers. Too large a forest is refused first."""
    counter = SizeCounter(1)
    for found in re.finditer(r"NB_NODES\s*:\s*([0-9]{1,9})", text):
        counter.add(int(found[1]))
    lines = enumerate(map(str.strip, io.StringIO(text, newline=None)), 1)
    most = MOST["nodes"] + 3 * MOST["trees"]
    filled = list(itertools.islice((line for line in lines if line[1]), most + 1))
    if len(filled) > most:
        counter.add(len(filled))
    return filled


def _blocks(lines: list[_Line]) -> Iterator[list[_Line]]:
    """The header's lines, then each tree's."""
    block: list[_Line] = []
    for line in lines:
        if line[1].startswith("[TREE"):
            yield block
            block = []
        else:
            block.append(line)
    yield block


def _count(lines: list[_Line], key: str, place: str) -> int:
    for number, line in lines:
        if found := re.fullmatch(rf"{key}\s*:\s*(.*)", line):
            if not (re.fullmatch(r"[0-9]{1,9}", found[1]) and 1 <= int(found[1]) <= _MOST[key]):
                raise BornAgainError(
                    f"{place}, line {number}: {key} must be a number from 1 to {_MOST[key]:,}."
                )
            return int(found[1])
    raise BornAgainError(f"{place}: the line {key} is missing. The file may have been cut short.")


def _member(block: list[_Line], n_features: int, n_classes: int, place: str) -> Member:
    size = _count(block[:1], "NB_NODES", place)
    if len(block) - 1 != size:
        raise BornAgainError(
            f"{place}, line {block[-1][0]}: NB_NODES is {size}, but {len(block) - 1} node lines "
            "follow. The file may have been cut short or edited."
        )
    parsed = {}
    for number, line in block[1:]:
        node, *fields = _node(line, n_classes, f"{place}, line {number}")
        if node in parsed or not 0 <= node < size:
            raise BornAgainError(
                f"{place}, line {number}: the nodes must be numbered 0 to {size - 1}, once each."
            )
        parsed[node] = fields
    left, right, feature, threshold, label = zip(*map(parsed.get, range(size)), strict=True)
    nodes, order = Nodes.checked(
        left=left,
        right=right,
        feature=feature,
        threshold=threshold,
        missing_left=np.zeros(size, bool),
        n_features=n_features,
        place=place,
    )
    return Member(nodes, (np.array(label)[order, None] == np.arange(n_classes)).astype(float))


def _node(line: str, n_classes: int, place: str) -> tuple[int, int, int, int, float, int]:
    """A line's id, left child, right child, feature, threshold and class."""
    try:
        node, kind, left, right, feature, threshold, _, label = line.split()
        if kind == "LN":
            parsed = (int(node), LEAF, LEAF, LEAF, 0.0, int(label))
        else:
            parsed = (int(node), int(left), int(right), int(feature), float(threshold), 0)
        if kind not in ("IN", "LN") or not math.isfinite(parsed[4]):
            raise ValueError(kind)
    except ValueError:
        raise BornAgainError(
            f"{place}: expected a node as 'id IN|LN left right feature threshold depth class', "
            f"but found {line[:60]!r}."
        ) from None
    if kind == "IN" and not all(0 <= index < 2**31 for index in parsed[1:4]):
        raise BornAgainError(f"{place}: a child or the feature of this split is out of range.")
    if not 0 <= parsed[5] < n_classes:
        raise BornAgainError(f"{place}: the class must be from 0 to {n_classes - 1}, not {label}.")
    return parsed
