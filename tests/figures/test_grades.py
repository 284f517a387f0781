"""Grades and probabilities in the pictures and in the lists of leaves."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from bornagain.exports.subject import Subject
from bornagain.figures.tree import draw
from bornagain.model.arithmetic import Cutoff
from bornagain.model.guarantee import Claim, Status
from bornagain.model.tree import LeafProof
from bornagain.study.formats import FORMATS
from tests.exports import trees

LEAVES = [2, 3, 5, 6]


def graded(chances=(0.101, 0.104, 0.45, 0.97), cutoff=None):
    """Its first two leaves are siblings of one class."""
    tree, second = trees.balanced(2), np.zeros(7)
    second[LEAVES] = chances
    verdicts = ("proven", "undecided", "disproven", "disproven")
    return replace(
        tree,
        labels=np.array([-1, -1, 0, 0, -1, 0, 1], np.int32),
        claim=Claim(Status.APPROXIMATE, cutoff=cutoff),
        leaf_proofs=dict(zip(LEAVES, map(LeafProof, verdicts), strict=True)),
        outputs=np.column_stack([1 - second, second]),
        clear=np.isin(range(7), [3, 6]),
    )


def leaves(tree):
    return [(card.figure, card.grade) for card in draw(tree).cards if card.leaves == 1]


def text_of(tree, ending):
    return FORMATS[ending].content(Subject(tree)).decode("utf-8-sig")


def test_siblings_of_one_class_read_differently():
    assert leaves(graded()) == [
        ("89.9%", "proven"),
        ("89.6%", "clear"),
        ("55%", "close call"),
        ("97%", "clear"),
    ]


def test_a_figure_is_not_rounded_onto_the_cut_off():
    tree = graded((0.1, 0.2, 0.2996, 0.3004), Cutoff(threshold=0.3))
    assert [figure for figure, _ in leaves(tree)] == ["90%", "80%", "70.04%", "30.04%"]


def test_a_regressor_shows_its_means():
    means = np.zeros((7, 1))
    means[LEAVES, 0] = 0.012345, 12.345, 123456.7, 2345678.9
    tree = replace(graded(cutoff=Cutoff(bands=(2e5,), regression=True)), outputs=means)
    assert [figure for figure, _ in leaves(tree)] == ["0.0123", "12.3", "123,457", "2,345,679"]
    assert "mean prediction" in draw(tree).figure_meaning


@pytest.mark.parametrize("ending", [".txt", ".svg", ".dot"])
def test_grades_are_written_out_and_explained(ending):
    text = text_of(graded(), ending)
    assert "≠" not in text and "89.6%" in text and text.lower().count("close call") == 2
    assert "estimated to nearly always match, not proven" in text


def test_the_csv_keeps_its_released_columns_in_front():
    lines = list(csv.reader(io.StringIO(text_of(graded(), ".csv"))))
    assert lines[0][5:] == ["guarantee", "check", "grade", "probability"]
    assert lines[2][6:] == ["not proven either way", "clear", "0.896"]


@pytest.mark.parametrize("ending", [".txt", ".csv", ".svg", ".dot"])
def test_a_tree_of_an_earlier_release_gets_no_grade_that_it_lacks(ending):
    text = text_of(replace(graded(), outputs=None, clear=None), ending).lower()
    assert "not graded" in text and "close call" not in text and "clear" not in text
    assert ending == ".csv" or "holds no probabilities" in text


def test_an_identical_tree_has_no_figure_where_no_row_comes():
    tree = replace(graded(), claim=Claim(Status.IDENTICAL), leaf_proofs=None, clear=None)
    assert leaves(tree.counted(np.array([[3.0]]))) == [("", "")] * 3 + [("97%", "")]
