"""The different tests that a forest's trees make."""

import numpy as np

from bornagain.model.features import Domain
from bornagain.model.nodes import LEAF, Nodes, joined_codes
from bornagain.model.region import LARGEST
from bornagain.model.splits import FlatForest, as_chain


def hyperplanes(domain: Domain, flat: FlatForest, trees: list[Nodes]) -> list[np.ndarray]:
    tests = np.flatnonzero((flat.feature != LEAF) & (np.abs(flat.threshold) < LARGEST))
    tests = tests[np.argsort(flat.feature[tests], kind="stable")]
    starts = np.searchsorted(flat.feature[tests], np.arange(1, len(domain)))
    cuts = [np.unique(thresholds) for thresholds in np.split(flat.threshold[tests], starts)]
    if (codes := joined_codes(trees)) is not None:
        at = np.flatnonzero(codes)
        for index, members in set(zip(flat.feature[at].tolist(), codes[at], strict=True)):
            links = as_chain(domain.features[index], members)[0]
            cuts[index] = np.union1d(cuts[index], links[links >= 0])
    return cuts
