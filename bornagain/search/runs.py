"""Runs: the tests on one axis that a diagram node asks in a row, and the pieces between them.

Asking the middle test first takes as many leaves and, for n pieces, only log n levels. The search
would find that too, but it makes a node for every stretch of the run, which is n squared in all.
"""

import numpy as np

from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref
from bornagain.search.diagram import Diagram

LONG_RUN = 64  # cuts on one axis. With fewer, the search is quick.


@inner
def run_goes_on(diagram: Diagram, node: int) -> bool:
    record = diagram.nodes[node]
    is_test = record.high >= diagram.state[0].n_classes
    return is_test and diagram.axis[diagram.nodes[record.high].cut] == diagram.axis[record.cut]


@kernel
def halve_runs(diagram: Diagram, n_tests: np.ndarray, deepest: np.ndarray) -> None:
    """Lower each node's bound on depth to that of its run in halves. The arrays are per node.

    >>> diagram, root, _ = diagram_of("A if x <= 1 else B if x <= 2 else C if x <= 3 else D")
    >>> halve_runs(diagram, *np.zeros((2, root + 1), np.int32))
    >>> bounds_of(diagram, root)
    depth 2 to 2, leaves 4 to 4
    """
    nodes = diagram.nodes
    for node in range(diagram.state[0].n_classes, len(n_tests)):
        record, goes_on = nodes[node], run_goes_on(ref(diagram), node)
        low, high = i64(nodes[record.low].depth_upper), i64(nodes[record.high].depth_upper)
        n_tests[node] = 1 + (n_tests[record.high] if goes_on else 0)
        deepest[node] = max(low, deepest[record.high] if goes_on else high)
        levels = 1
        while n_tests[node] >> levels:
            levels += 1
        record.depth_upper = min(record.depth_upper, deepest[node] + levels, 1 + max(low, high))
