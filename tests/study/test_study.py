"""The figures of a study, against values worked out by hand and scikit-learn's."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from bornagain.exports.subject import as_forest
from bornagain.model.features import Domain, Feature
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import Region
from bornagain.model.shares import RowKind, Share
from bornagain.questions.assessment.comparison import (
    NO_VALUE,
    Rows,
    Scores,
    comparison_notes,
    comparison_table,
)
from bornagain.study.data import StudyData
from tests.exports.trees import build

DOMAIN = Domain((Feature("x"),))
WHOLE = Region.whole(DOMAIN)
FOREST = as_forest(build(DOMAIN, (0, 1.5, False, 0, 1)))
LATE = build(DOMAIN, (0, 2.5, False, 0, 1))
X, Y = np.array([[0.0], [1], [2], [3]]), np.array([0, 1, 1, 1])


def rows(kind, y=Y, X=X):
    return Rows.of(kind, FOREST, X, y)


def with_tests(y=Y):
    return StudyData("", FOREST, rows(RowKind.TRAINING, Y[:2], X[:2]), rows(RowKind.TEST, y))


def test_scores_worked_out_by_hand():
    comparison = with_tests().compare({"Late": LATE}, WHOLE, {"Late": 0.25})
    assert comparison_table(comparison).to_numpy().tolist() == [
        ["Forest of 1 tree", "The original", "1", "2", NO_VALUE, "75.0%", "0.733", "100.0%"],
        ["Late", "Not verified", "1", "2", "0.25 s", "50.0%", "0.500", "75.0%"],
    ]
    assert comparison_notes(comparison)[0].endswith("are on 4 test rows.")


@pytest.mark.parametrize("seed", range(20))
def test_accuracy_and_f1_are_scikit_learns_on_the_rows_with_a_class(seed):
    random = np.random.default_rng(seed)
    ours, truth = random.integers(0, 5, 12), random.integers(-1, 4, 12)
    scores, known = Scores.of(ours, ours, truth, RowKind.TEST), truth >= 0
    pair = truth[known], ours[known]
    assert scores.accuracy == Share(accuracy_score(*pair), known.sum(), RowKind.TEST)
    assert scores.f1 == pytest.approx(f1_score(*pair, average="macro", zero_division=0))


def test_forest_and_tree_are_counted_on_the_same_rows_of_the_region():
    part = build(DOMAIN, 1, within={"x": (1, None)})
    comparison = with_tests().compare({"Part": part}, part.region)
    assert comparison.scores.accuracy == Share(2 / 3, 3, RowKind.TEST)
    assert comparison.trees["Part"].scores.accuracy == Share(1, 3, RowKind.TEST)
    assert "3 test rows in the region" in comparison_notes(comparison)[0]


def test_a_region_without_rows_has_no_figures():
    far = build(DOMAIN, 1, within={"x": 9})
    comparison = with_tests().compare({"Far": far}, far.region)
    assert list(comparison_table(comparison)) == ["Model", "Guarantee", "Depth", "Leaves"]
    assert comparison_notes(comparison)[0].startswith("No test row lies in the region")


def test_a_blank_label_leaves_out_only_its_row():
    comparison = with_tests(np.array([0, -1, 1, 1])).compare({}, WHOLE)
    assert comparison.scores.accuracy == Share(1, 3, RowKind.TEST)
    assert "on the 3 of them whose class is known" in comparison_notes(comparison)[0]


@pytest.mark.parametrize(
    ("train", "columns"),
    [
        (None, []),
        (rows(RowKind.TRAINING, None), ["Agreement"]),
        (rows(RowKind.TRAINING), ["Training accuracy", "F1", "Agreement"]),
        (rows(RowKind.GIVEN), ["Accuracy", "F1", "Agreement"]),
    ],
)
def test_a_column_names_its_rows_or_is_left_out(train, columns):
    assert list(comparison_table(StudyData("", FOREST, train).compare({}, WHOLE)))[4:] == columns


def test_an_approximate_tree_has_one_agreement():
    own = Share(0.6, 5, RowKind.HELD_BACK)
    tree = replace(LATE, claim=Claim(Status.APPROXIMATE, agreement=own))
    comparison = StudyData("", FOREST, rows(RowKind.TRAINING)).compare(
        {"This tree": tree}, tree.region
    )
    assert comparison_table(comparison)["Agreement"].tolist() == ["100.0%", "60.0%"]
    assert "This tree: agreement is on 5 training rows that" in comparison_notes(comparison)[1]


def test_a_pruned_approximate_tree_is_counted_again():
    before = Share(0.75, 4, RowKind.TEST)
    pruned, _ = with_tests().pruned(
        replace(LATE, claim=Claim(Status.APPROXIMATE, agreement=before))
    )
    assert (pruned.n_leaves, pruned.claim.agreement) == (1, Share(0.5, 4, RowKind.TEST))


def test_rows_without_a_class_are_not_counted_as_the_last_class():
    study = StudyData("", FOREST, rows(RowKind.TRAINING, np.array([0, -1, 1, 1])))
    assert study.counted(LATE).counts[0].tolist() == [1, 2]
