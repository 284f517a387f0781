"""Cut a forest's trees down to a region."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from bornagain.model.forest import Member
from bornagain.model.nodes import end_to_end
from bornagain.model.region import Region

_NODES_AT_ONCE = 20_000


def simplified(members: Sequence[Member], region: Region) -> Iterator[Member]:
    """`Member.simplified` of each. Small trees go together, as numpy's cost is in its calls."""
    first = n_nodes = 0
    for last, member in enumerate(members, 1):
        n_nodes += len(member.nodes)
        if n_nodes >= _NODES_AT_ONCE or last == len(members):
            yield from _together(members[first:last], region)
            first, n_nodes = last, 0


def _together(members: Sequence[Member], region: Region) -> Iterator[Member]:
    nodes = end_to_end([member.nodes for member in members])
    scores = np.concatenate([member.scores for member in members])
    nodes, reached = nodes.bypass(*nodes.reaches(region))
    nodes, kept = nodes.merged(scores[reached])
    kept = reached[kept]
    roots = np.searchsorted(kept, np.cumsum([0, *(len(member.nodes) for member in members)]))
    for root, end in pairwise(roots.tolist()):
        yield Member(nodes.subtree(root, end), scores[kept[root:end]])
