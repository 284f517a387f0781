"""Trees, the model and the form's fields as the plain data that the report's script reads.

scripts/trees.js describes the layout. Numbers keep all their digits, so the script decides a case
exactly as Python does. Every text is worded here, and the script only places it.
"""

import math
from collections.abc import Hashable
from dataclasses import asdict
from typing import Any

import numpy as np

from bornagain.figures.labels import shortened
from bornagain.figures.palette import class_colours
from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF, flatten
from bornagain.model.outputs import is_lone_tree, is_regressor, tested_features
from bornagain.model.region import Span
from bornagain.model.shares import RowKind
from bornagain.model.splits import Split
from bornagain.model.tree import Tree
from bornagain.questions.scales import Scale
from bornagain.text.conditions import Wording, label_text, one_line
from bornagain.text.decimals import number_text
from bornagain.text.leaves import NOT_GRADED, figures, grade_names, leaf_values
from bornagain.text.shares import counts_text, rows_text

Packed = dict[str, Any]

MOST_LEAVES = 25_000  # about a megabyte. A larger tree loses its deepest levels.

_LONGEST_TEST = 40
_LONGEST_CATEGORY = 22


class _Distinct:
    """Numbers values in the order in which they are first seen."""

    def __init__(self) -> None:
        self.positions: dict[Any, int] = {}

    def __call__(self, value: Hashable) -> int:
        return self.positions.setdefault(value, len(self.positions))


def packed_tree(tree: Tree, wording: Wording, most_leaves: int = MOST_LEAVES) -> Packed:
    nodes, flat = tree.nodes, flatten([tree.nodes], tree.domain)
    kept, is_end = _top_levels(tree, most_leaves)
    wording = wording.exact_at(tree.region).for_nodes(nodes, kept)
    tests, leaves, entries = _Distinct(), _Distinct(), []
    described = _leaves(tree, kept[is_end[kept]].tolist())
    # The features whose missing value can reach a node. Only there does a question mention it.
    may_miss = {0: frozenset(i for i, span in enumerate(tree.region.spans) if span.missing)}
    for node in kept.tolist():
        missing = may_miss.pop(node)
        if is_end[node]:
            entries.append(~leaves(tuple(described[node].items())))
            continue
        index, split = int(nodes.feature[node]), flat.split(node)
        split = split._replace(missing_left=split.missing_left and index in missing)
        entries.append(tests((index, split)))
        sides = (missing, missing - {index}) if split.missing_left else (missing - {index}, missing)
        may_miss[node + 1], may_miss[int(nodes.right[node])] = sides
    titles = {title for _, title in _outputs(tree, tree.output_classes)}
    title = titles.pop() if len(titles) == 1 else "Probability"
    n_rows = 0 if tree.counts is None else int(tree.counts[0].sum())
    rows = rows_text(n_rows, tree.counting.rows if tree.counting else RowKind.GIVEN)
    return {
        "nodes": entries,
        "tests": [_test(*test) for test in tests.positions],
        "questions": [_question(index, split, wording) for index, split in tests.positions],
        "leaves": [dict(leaf) for leaf in leaves.positions],
        "output_title": "" if tree.outputs is None else title,
        "rows_text": rows,
        "counts_text": counts_text(tree) or rows,
    }


def packed_classes(tree: Tree, forest: Forest | None) -> list[Packed]:
    """Each class with its colour, and which of the model's outputs is shown beside it."""
    has_bands = forest is not None and forest.cutoff is not None and forest.cutoff.bands
    scored = tree.output_classes or (forest.scored if forest and has_bands else ())
    parts = zip(tree.classes, class_colours(len(tree.classes)), _outputs(tree, scored), strict=True)
    return [
        {"name": _name(label), "colour": colour, "output_column": column, "output_title": title}
        for label, colour, (column, title) in parts
    ]


def packed_model(forest: Forest) -> Packed:
    """All of the model's trees and its arithmetic, for scripts/model.js."""
    flat, tests, leaves = forest.flat, _Distinct(), _Distinct()
    scores = np.concatenate([member.scores for member in forest.members], dtype=np.float64)
    entries = [
        ~leaves(tuple(scores[node].tolist())) if index == LEAF else tests((index, flat.split(node)))
        for node, index in enumerate(flat.feature.tolist())
    ]
    return {
        "nodes": entries,
        "tests": [_test(*test) for test in tests.positions],
        "leaves": list(leaves.positions),
        "arithmetic": _arithmetic(forest),
    }


def packed_fields(
    tree: Tree, model: Forest | None, case: np.ndarray, scales: tuple[Scale, ...]
) -> list[Packed]:
    """The features that the tree tests, from its top down, and then those that only `model` does.

    The form opens on the encoded `case`, and its sliders span the `scales`.
    """
    nodes, domain = tree.nodes, tree.domain if model is None else model.domain
    asked = nodes.feature[np.argsort(nodes.depths, kind="stable")]
    in_tree = dict.fromkeys([*asked[asked != LEAF].tolist(), *tree.region.narrowed])
    shown = dict.fromkeys([*in_tree, *([] if model is None else tested_features(model))])
    fields, required, wording = [], set(tree.required), Wording(domain)
    for index in shown:
        spans = {"tree_allows": tree.region.spans[index]} if index in required else {}
        if model is not None:
            whole = Span.whole(domain.features[index])
            spans["model_allows"] = Span(missing=model.routes_missing[index], codes=whole.codes)
        field = {
            "index": index,
            "name": one_line(wording.names[index]),
            "in_tree": index in in_tree,
        }
        field["may_be_missing"] = any(span.missing for span in spans.values())
        field["start"] = "" if math.isnan(case[index]) else number_text(case[index])
        field |= _choices(domain, index, scales[index], wording)
        fields.append(field | {name: _span(span) for name, span in spans.items()})
    return fields


def _top_levels(tree: Tree, most_leaves: int) -> tuple[np.ndarray, np.ndarray]:
    """The nodes of as many levels as fit, and for every node whether the tree then ends there."""
    depths = tree.nodes.depths
    deepest = int((np.bincount(depths).cumsum() < 2 * most_leaves).sum()) - 1
    return np.flatnonzero(depths <= deepest), tree.nodes.is_leaf | (depths == deepest)


def _leaves(tree: Tree, ends: list[int]) -> dict[int, Packed]:
    """What is said at each of these nodes. A split among them stands for the levels below it."""
    nodes, grades, values = tree.nodes, grade_names(tree), leaf_values(tree)
    texts = figures(tree, [node for node in ends if nodes.is_leaf[node]])
    described: dict[int, Packed] = {}
    for node in ends:
        leaf = described[node] = {"label": int(tree.labels[node])}
        if tree.counts is not None:
            leaf["counts"] = tuple(tree.counts[node].tolist())
        if not nodes.is_leaf[node]:
            leaf["size"] = int(nodes.end[node] - node + 1) // 2
        elif grades[node] != NOT_GRADED:
            leaf["grade"] = grades[node]
        if values is not None and node in texts:
            leaf |= {"output": texts[node], "value": float(f"{values[node]:.4g}")}
    return described


def _test(index: int, split: Split) -> list[Any]:
    if split.codes is not None:
        return [index, 0, int(split.missing_left), sorted(split.codes)]
    return [index, _number(split.threshold), int(split.missing_left)]


def _question(index: int, split: Split, wording: Wording) -> list[str]:
    """The feature's name, what is asked of it and, for a long list of categories, that in brief."""
    parts = list(wording.test_parts(index, split))
    if len(parts[1]) > _LONGEST_TEST and split.codes is not None:
        names = shortened(wording.categories(index), _LONGEST_CATEGORY)
        parts.append(wording.brief_test(index, split, names))
    return list(map(one_line, parts))


def _outputs(tree: Tree, scored: tuple[Label, ...]) -> list[tuple[int, str]]:
    """For each class, the column that `leaf_values` shows and its title. Bands cut one `scored`."""
    if tree.is_regression:
        return [(0, "Prediction")] * len(tree.classes)
    columns = list(range(len(tree.classes)))
    if scored:
        columns = [int(not (tree.claim.cutoff and tree.claim.cutoff.of_first))] * len(columns)
    return [(at, f"Probability of {_name((scored or tree.classes)[at])}") for at in columns]


def _arithmetic(forest: Forest) -> Packed:
    arithmetic, steps, output = forest.arithmetic, forest.arithmetic.steps, forest.arithmetic.output
    curves = () if output is None else output.curves
    narrow = any(curve.shape == "float32" for curve in curves)
    return {
        "start": [float(score) for score in arithmetic.base or [0.0] * len(forest.scored)],
        "divisor": float(arithmetic.divisor),
        "float32": bool(arithmetic.float32),
        "softmax": bool(arithmetic.softmax),
        "last_wins": bool(arithmetic.last_wins),
        "voters": [(int(v.n_trees), float(v.divisor), float(v.weight)) for v in arithmetic.voters],
        "steps": steps
        and {"edges": [*map(_number, steps.edges)], "column": steps.column, "sign": steps.sign},
        "link": _link(forest),
        "curves": [asdict(curve) for curve in curves],
        "epsilon": float(np.finfo(np.float32 if narrow else np.float64).eps),
    }


def _link(forest: Forest) -> str | None:
    """How final scores become probabilities, in the order of cases of model/probabilities.py."""
    if forest.arithmetic.output is not None:
        return "regression" if is_regressor(forest) else "curves"
    if forest.vote == "hard":
        return None if is_lone_tree(forest) else "shares"
    if forest.vote == "soft" or forest.arithmetic.softmax:
        return "totals"
    return forest.arithmetic.link


def _choices(domain: Domain, index: int, scale: Scale, wording: Wording) -> Packed:
    if domain.features[index].categories:
        return {"categories": list(map(one_line, wording.categories(index)))}
    ends = (float(f"{end:.12g}") for end in (scale.low, scale.high))
    return {"slider": [*map(_number, ends), scale.step]}


def _span(span: Span) -> Packed:
    if span.codes is not None:
        return {"missing": bool(span.missing), "codes": sorted(span.codes)}
    return {"missing": bool(span.missing), "low": float(span.low), "high": float(span.high)}


def _number(value: float) -> float | str:
    """JSON has no infinity, so that comes as the text which JavaScript's `Number` reads."""
    return float(value) if math.isfinite(value) else "-Infinity" if value < 0 else "Infinity"


def _name(label: Label) -> str:
    return one_line(label_text(label))
