"""One tree of a forest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bornagain.model.nodes import Nodes
from bornagain.model.region import Region


@dataclass(frozen=True, eq=False)
class Member:
    """One tree of a forest. `scores` is (nodes, `Forest.scored`); only leaves count."""

    nodes: Nodes
    scores: np.ndarray

    def simplified(self, region: Region) -> "Member":
        """The same scores on `region`, without the tests that it decides or that change nothing."""
        nodes, reached = self.nodes.bypass(*self.nodes.reaches(region))
        nodes, kept = nodes.merged(self.scores[reached])
        return Member(nodes, self.scores[reached[kept]])

    @cached_property
    def has_usable_scores(self) -> bool:
        usable = np.abs(self.scores) < 1e30
        return bool(usable.all() or usable[self.nodes.is_leaf].all())

    def as_ballots(self) -> "Member":
        """This tree with one vote for each leaf's best class."""
        return Member(self.nodes, np.eye(self.scores.shape[1])[self.scores.argmax(axis=1)])
