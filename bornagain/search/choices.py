"""One-hot features in the diagram, where a row has exactly one of a feature's values.

The compiler takes their cuts to be independent, which asks a tree to match the forest on rows of
two categories at once. `merge_choices` rebuilds the diagram without such rows. A node on a one-hot
feature then carries the set of values that are still possible, and asks for the last of them. Its
`low` child is that value's function, and its `high` child is the function on the rest of the set.
"""

import numpy as np

from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref
from bornagain.search.diagram import Diagram, halted, make_node, make_room

FAILED = -1


@inner
def _at_value(diagram: Diagram, node: int, end: int, value: int) -> int:
    """What is left of a node if, of the cuts before `end`, a row passes `value` alone."""
    while node >= diagram.state[0].n_classes and diagram.nodes[node].cut < end:
        record = diagram.nodes[node]
        node = i64(record.low if record.cut == value else record.high)
    return node


@inner
def _merge(diagram: Diagram, made: np.ndarray, node: int) -> int:
    if node < diagram.state[0].n_classes:
        return node
    if made[node]:
        return made[node] - 1
    record = diagram.nodes[node]
    label, merged = diagram.labels[record.cut], i64(FAILED)
    # The parts, from the last `high` child upwards. Place -1 stands for the untested values.
    for place in range(-1 if label.n_untested else 0, label.n_tested or 2):
        if label.n_tested:
            part = _at_value(diagram, node, label.first + label.n_tested, label.first + place)
            cut = label.untested_set + (1 << place + 1) - 1
        else:
            part, cut = i64(record.low if place else record.high), i64(record.cut)
        part = _merge(diagram, made, part)
        if part == FAILED or halted(diagram) or not make_room(diagram, i64(1)):
            return FAILED
        merged = part if merged == FAILED else make_node(diagram, cut, part, merged)
    made[node] = merged + 1
    return merged


@kernel
def merge_choices(diagram: Diagram, made: np.ndarray, root: int) -> int:
    """The new root, or FAILED if it halted. `made` is a zero for each node.

    Two trees vote for B, each on one town. Only a row of both towns at once could outvote the third
    tree, so on real rows the forest always gives A:

    >>> trees = "B if town == 0 else A", "B if town == 1 else A", "A"
    >>> diagram, root, show = diagram_of(*trees)  # calls merge_choices
    >>> show(root)
    'A'
    """
    return _merge(ref(diagram), made, root)
