"""Arbitrary small forests, which need not look like anything grown on data."""

from hypothesis import strategies as st

from bornagain.lesson.sketch import SketchSplit, forest_of


def _sketches(n_features, n_thresholds, n_classes, depth):
    leaves = st.integers(0, n_classes - 1)
    if not depth:
        return leaves
    below = _sketches(n_features, n_thresholds, n_classes, depth - 1)
    tests = st.integers(0, n_features - 1), st.integers(1, n_thresholds)
    splits = st.builds(SketchSplit, *tests, below, below)
    return splits if depth > 1 else splits | leaves


@st.composite
def forests(draw, shapes=((1, 6), (2, 4), (3, 2))):
    """Each of `shapes` is a number of features and the thresholds that each may have."""
    n_features, n_thresholds = draw(st.sampled_from(shapes))
    n_classes = draw(st.integers(2, 3))
    trees = _sketches(n_features, n_thresholds, n_classes, depth=3)
    sketches = draw(st.lists(trees, min_size=1, max_size=4))
    return forest_of(sketches, "xyz"[:n_features], "ABC"[:n_classes])
