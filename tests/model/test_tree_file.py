import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bornagain import BornAgainError, convert, load_tree
from bornagain.model.rows import decode
from bornagain.model.tree_file import from_json, to_json
from tests.oracles import all_cells
from tests.strategies import LEVELS, forests, withins

# Written by the first release. It must open, unchanged, in every later one.
VERSION_1 = Path(__file__).with_name("tree-version-1.json")


@settings(max_examples=40)
@given(st.data())
def test_a_tree_comes_back_whole(data):
    forest = data.draw(forests(categories=True))
    within = data.draw(withins(forest))
    forest, region = forest.within(within)
    cells = all_cells(region, LEVELS)
    tree = convert(forest, data=decode(forest.domain, cells), within=within).tree
    loaded = from_json(to_json(tree), "tree.json")
    assert (loaded.region, loaded.claim, loaded.classes) == (tree.region, tree.claim, tree.classes)
    assert (loaded.counts == tree.counts).all()
    assert (loaded.nodes.threshold == tree.nodes.threshold).all()
    assert (loaded.decide(cells) == tree.decide(cells)).all()


def test_version_1_opens():
    tree = load_tree(VERSION_1)
    assert tree.feature_names == ("mass", "island", "age")
    assert tree.guarantee.startswith("Identical within a region, proven smallest")
    rows = [[math.nan, "Dream", 3], [1.65, "Dream", 3], [1.66, "Dream", 3], [1.66, "Biscoe", 3]]
    assert tree.predict(rows).tolist() == ["large", "small", "large", "small"]
    assert tree.counts[0].tolist() == [2, 2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_reformat_it(encoding):
    text = json.dumps(json.loads(VERSION_1.read_bytes()), indent=2).replace("\n", "\r\n")
    assert to_json(from_json(text.encode(encoding), "tree.json")) == to_json(load_tree(VERSION_1))


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["version"], 99, "upgrade bornagain"),
        (["format"], "other", "lacks"),
        (["nodes", "right", 0], 0, "node 0: it is reached twice"),
        (["nodes", "left", 0], 99, "node 0: a child is not"),
        (["nodes", "feature", 0], 3, "node 0: its feature"),
        (["nodes", "threshold", 0], "1", r"nodes.threshold\[0\]"),
        (["nodes", "threshold", 0], math.nan, "NaN is not a JSON number"),
        (["nodes", "label", -1], 2, "a leaf's label"),
        (["nodes", "counts"], [[1, 1]], "counts has the shape"),
        (["region", 1, "codes"], [7], "no valid span of 'island'"),
        (["classes"], ["a", "a"], "2 times among the classes"),
    ],
)
def test_a_damaged_file_names_the_fault(path, value, message):
    place = document = json.loads(VERSION_1.read_bytes())
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    with pytest.raises(BornAgainError, match=f"tree.json cannot be read.*{message}"):
        from_json(json.dumps(document), "tree.json")


def test_truncated_and_flipped_files_never_crash():
    content, dice = VERSION_1.read_bytes().strip(), random.Random(0)
    for size in range(0, len(content), 7):
        with pytest.raises(BornAgainError):
            from_json(content[:size], "tree.json")
    refused = 0
    for _ in range(1500):
        damaged = bytearray(content)
        damaged[dice.randrange(len(content))] ^= 1 << dice.randrange(8)
        try:
            tree = from_json(bytes(damaged), "tree.json")
        except BornAgainError:
            refused += 1
        else:
            assert tree.decide(np.array([tree.region.example()]))[0] in range(len(tree.classes))
    assert refused > 1000
