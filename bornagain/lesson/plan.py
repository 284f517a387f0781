"""A tree on a grid, held as the cut that it makes in each region. It may be unfinished."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from bornagain.lesson.grid import CellTable, Corners, Cut
from bornagain.lesson.sketch import Sketch, SketchSplit, flatten
from bornagain.model.guarantee import Claim, Objective, Status
from bornagain.model.nodes import Nodes
from bornagain.model.region import Region
from bornagain.model.tree import Tree

UNDECIDED = "?"


@dataclass(frozen=True, eq=False)
class Plan:
    """A region that is not among `cuts` is a leaf. The cuts are in the order they were made."""

    grid: CellTable
    cuts: Mapping[Corners, Cut] = field(default_factory=dict)

    @classmethod
    def of_nodes(cls, grid: CellTable, nodes: Nodes) -> "Plan":
        """The cuts of a tree that tests only the grid's hyperplanes, each inside its region."""
        cuts, regions = {}, {0: grid.whole}
        for node in np.flatnonzero(~nodes.is_leaf).tolist():
            feature = int(nodes.feature[node])
            cut = Cut(feature, grid.hyperplanes[feature].index(nodes.threshold[node]))
            cuts[regions[node]] = cut
            regions[node + 1], regions[int(nodes.right[node])] = regions[node].split(cut)
        return cls(grid, cuts)

    def with_cut(self, region: Corners, cut: Cut) -> "Plan":
        return replace(self, cuts={**self.cuts, region: cut})

    def walk(self, region: Corners | None = None, depth: int = 0) -> Iterator[tuple[Corners, int]]:
        """Each node's region and depth, in preorder as in `Nodes`."""
        region = region or self.grid.whole
        yield region, depth
        if region in self.cuts:
            for side in region.split(self.cuts[region]):
                yield from self.walk(side, depth + 1)

    @property
    def leaves(self) -> dict[Corners, int]:
        """Each leaf's region, with its depth."""
        return {region: depth for region, depth in self.walk() if region not in self.cuts}

    @property
    def depth(self) -> int:
        return max(self.leaves.values())

    @property
    def n_leaves(self) -> int:
        return len(self.leaves)

    @property
    def mixed(self) -> list[Corners]:
        """The leaves that still hold more than one class."""
        return [region for region in self.leaves if not self.grid.homogeneous(region)]

    def node_of(self, region: Corners) -> int:
        return [each for each, _ in self.walk()].index(region)

    def tree(
        self, smallest: Objective | None = None, undecided: list[Corners] | None = None
    ) -> Tree:
        """The real tree. Mixed leaves, or those in `undecided`, get the extra class "?".

        It is called identical only if it gives the forest's class in every cell of the forest's
        own grid. That is a proof, as neither model changes its class inside a cell.
        """
        forest, undecided = self.grid.forest, self.mixed if undecided is None else undecided
        nodes, labels = flatten(self._sketch(self.grid.whole, undecided))
        classes = (*forest.classes, UNDECIDED) if undecided else forest.classes
        tree = Tree(nodes, labels, classes, Region.whole(forest.domain), Claim(Status.APPROXIMATE))
        unfiltered = CellTable.of(forest)
        if (tree.decide(unfiltered.points()) != unfiltered.classes.ravel()).any():
            return tree
        return replace(tree, claim=Claim(Status.IDENTICAL, smallest))

    def _sketch(self, region: Corners, undecided: list[Corners]) -> Sketch:
        if region in undecided:
            return len(self.grid.forest.classes)
        if region not in self.cuts:
            return int(self.grid.classes[region.low])
        cut = self.cuts[region]
        left, right = (self._sketch(side, undecided) for side in region.split(cut))
        return SketchSplit(cut.feature, self.grid.threshold(cut), left, right)
