import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

import bornagain
from bornagain.exports.subject import as_forest
from bornagain.figures.palette import NEUTRAL, class_colours
from bornagain.figures.tree import draw, member_tree
from bornagain.figures.tree_svg import tree_svg
from bornagain.model.forest import Member
from tests.exports import trees


def leaves(drawing):
    return [card for card in drawing.cards if card.leaves == 1]


def test_each_class_keeps_a_colour_of_its_own():
    colours = class_colours(100)
    assert len(set(colours)) == 100 and all(re.fullmatch("#[0-9A-F]{6}", c) for c in colours)
    assert class_colours(3) == colours[:3]


def test_cards_carry_tests_merged_conditions_and_rows():
    tree = trees.balanced(2).counted(np.array([[0.0], [1], [1], [3]]))
    assert [(c.title, c.detail, c.condition, c.mix) for c in draw(tree).cards] == [
        ("x", "≤ 1.5", "", [(0, 1), (1, 3)]),
        ("x", "≤ 0.5", "x ≤ 1.5", [(0, 1), (1, 2)]),
        ("even", "1 row", "x ≤ 0.5", [(0, 1)]),
        ("odd", "2 rows", "0.5 < x ≤ 1.5", [(1, 2)]),
        ("x", "≤ 2.5", "x > 1.5", [(1, 1)]),
        ("even", "no rows", "1.5 < x ≤ 2.5", []),
        ("odd", "1 row", "x > 2.5", [(1, 1)]),
    ]


def test_the_missing_value_is_named_only_where_it_can_arrive():
    tree = trees.build(trees.MIXED, (1, 2.5, True, 0, (1, 4.5, True, 1, 0)))
    assert [card.detail for card in draw(tree).cards[::2]] == ["≤ 2.5 or missing", "≤ 4.5", ""]


def test_a_huge_tree_is_cut_short_and_says_so_but_keeps_the_lit_path():
    tree = trees.balanced(16)
    drawing = draw(tree, highlight=len(tree.nodes) - 1, most_leaves=50)
    ends = [c for c, below in zip(drawing.cards, drawing.children(), strict=True) if not below]
    assert len(ends) < 50 + 16 and sum(card.leaves for card in ends) == 2**16
    assert leaves(drawing)[-1].node == len(tree.nodes) - 1
    assert "65,534 of its 65,536 leaves are left out" in drawing.notes[0]


def test_the_busiest_branches_are_the_ones_drawn():
    tree = trees.balanced(10).counted(np.array([[700.0]]))
    assert sum(card.rows for card in leaves(draw(tree, most_leaves=11))) == 1


def test_a_member_shows_its_soft_shares():
    model, X, _, _ = trees.iris()
    tree = member_tree(bornagain.load_forest(model), 2)
    cards = {card.node: card for card in draw(tree).cards}
    shares = model.estimators_[2].predict_proba(X.to_numpy())
    for leaf, share in zip(tree.apply(X.to_numpy()), shares, strict=True):
        assert cards[leaf].title == model.classes_[share.argmax()]
        assert cards[leaf].detail == f"{share.max():.0%} of its vote"


def test_a_boosted_member_shows_the_score_of_the_class_that_it_is_for():
    stump = replace(trees.balanced(1), classes=("a", "b", "c"))
    scores = np.array([[0, 0, 0], [0, 0.25, 0], [0, -0.5, 0]])
    forest = replace(as_forest(stump), members=(Member(stump.nodes, scores),), vote="boosted")
    assert [(c.title, c.detail, c.colour) for c in leaves(draw(member_tree(forest, 0)))] == [
        ("+0.25", "for b", class_colours(3)[1]),
        ("-0.5", "for b", NEUTRAL),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_svg_cards_lie_apart_and_inside_the_picture(seed):
    tree = trees.random_tree(seed)
    picture = ElementTree.fromstring(tree_svg(draw(tree)))
    scene = picture.find("{*}g")
    origin = np.array(re.findall(r"[-\d.]+", scene.get("transform")), float)
    boxes = []
    for card in scene.findall("{*}g"):
        x, y = origin + np.array(re.findall(r"[-\d.]+", card.get("transform")), float)
        width, height = (float(card[0].get(side)) for side in ("width", "height"))
        boxes.append((x - width / 2, x + width / 2, y, y + height))
    assert len(boxes) == len(tree.nodes)
    assert all(a[1] < b[0] or b[1] < a[0] or a[2] != b[2] for a, b in combinations(boxes, 2))
    left, top, width, height = map(float, picture.get("viewBox").split())
    assert all(left < b[0] and b[1] < left + width and b[3] < top + height for b in boxes)
