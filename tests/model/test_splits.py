from itertools import combinations

import numpy as np
import pytest

import bornagain
from bornagain.model.features import Domain, Feature
from bornagain.model.splits import Split, as_chain, stored
from bornagain.model.tree_file import from_json, to_json
from tests.exports.trees import build

SETS = [frozenset(codes) for size in range(6) for codes in combinations(range(5), size)]


def size(ordered):
    return Feature("size", "categorical", tuple("abcde"), ordered)


@pytest.mark.parametrize("ordered", [False, True])
def test_every_set_is_stored_as_itself_and_has_a_chain_that_decides_alike(ordered):
    for codes in SETS:
        threshold, written_out = stored(size(ordered), codes)
        assert Split.of(size(ordered), threshold, False, written_out).codes == codes
        links = list(zip(*as_chain(size(ordered), codes), strict=True))
        for code in range(5):
            exits = [side for cut, side in links if (code <= cut if ordered else code == cut)]
            assert [*exits, not links[-1][1]][0] == (code in codes)


def test_a_tree_with_a_set_is_saved_and_verified_and_its_codes_are_checked():
    tree = build(Domain((size(False),)), (0, frozenset({1, 3}), False, 1, 0))
    text = to_json(tree)
    loaded = from_json(text, "tree.json")
    assert loaded.predict(np.array(list("abcde"))[:, None]).tolist() == [*("no", "yes") * 2, "no"]
    assert bornagain.verify(tree, loaded)
    assert not bornagain.verify(tree, from_json(text.replace("[[1,3]", "[[1,4]"), "tree.json"))
    with pytest.raises(bornagain.BornAgainError, match="not categories of its feature"):
        from_json(text.replace("[[1,3]", "[[1,5]"), "tree.json")
