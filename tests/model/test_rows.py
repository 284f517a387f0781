import numpy as np
import pandas as pd
import pytest

from bornagain import BornAgainError
from bornagain.model.features import Domain, Feature
from bornagain.model.rows import class_indices, encode, learn_domain

DOMAIN = Domain((Feature("mass", missing=True), Feature("island", "categorical", ("Dream", 3))))


@pytest.mark.parametrize(
    "rows",
    [
        [[0.1, 3]],
        [["0.1", "3"]],
        {"island": 3.0, "mass": 0.1},
        [{"island": 3, "mass": 0.1}],
        pd.Series({"island": 3, "mass": 0.1}),
        pd.DataFrame({"id": ["a"], "island": pd.Categorical([3]), "mass": pd.array([0.1])}),
        np.array([[0.1, 3]]),
    ],
)
def test_every_form_of_a_row_encodes_alike(rows):
    assert encode(DOMAIN, rows).tolist() == [[0.1, 1.0]]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
def test_every_form_of_a_gap_is_missing(gap):
    assert np.isnan(encode(DOMAIN, [[gap, "Dream"], [1, "Dream"]])[0, 0])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, "Biscoe"]], "'island' has no category 'Biscoe'"),
        ([[1, None]], "'island' is missing in row 1"),
        ([["heavy", 3]], "'mass' must hold numbers.*heavy"),
        ([[1, 3], [np.inf, 3]], "'mass' is infinite in row 2"),
        ([1, 3], "2D array"),
        ([[1, 3], [1]], "2D array"),
        (pd.DataFrame([[1, 2, 3]], columns=["mass", "mass", "island"]), "more than one column"),
        (pd.DataFrame({"mass": pd.to_datetime(["2020"]), "island": 3}), "must hold numbers"),
    ],
)
def test_bad_rows_are_named(rows, message):
    with pytest.raises(BornAgainError, match=message):
        encode(DOMAIN, rows)


def test_data_gives_an_unnamed_model_names_integers_and_missing_values():
    table = pd.DataFrame({"age": [30, 41], "score": [0.5, None]})
    domain, _ = learn_domain(Domain.unnamed(2), table, np.array([True, True]))
    assert domain == Domain((Feature("age", "integer"), Feature("score", missing=True)))
    with pytest.raises(BornAgainError, match="no rule for that"):
        learn_domain(Domain.unnamed(2), table, np.array([False, False]))


def test_a_space_in_a_column_matches_an_underscore_in_the_model():
    domain = Domain((Feature("body_mass"),))
    assert encode(domain, {"body mass": 1}).tolist() == [[1]]
    assert encode(domain, {"body mass": 1, "body_mass": 2}).tolist() == [[2]]


@pytest.mark.parametrize(
    ("labels", "classes", "expected"),
    [
        (["2", "1", "3"], (1, 2), [1, 0, -1]),
        ([2.0, np.nan, 1.0], ("1", "2"), [1, -1, 0]),
        (["TRUE", " false "], (False, True), [1, 0]),
        (["a", "A", "B"], ("A", "a", "b"), [1, 0, 2]),
    ],
)
def test_true_classes_match_however_they_are_spelled(labels, classes, expected):
    assert class_indices(labels, classes).tolist() == expected


def test_only_some_features_need_to_be_in_the_table():
    town = Feature("town", "categorical", ("Ayr", "Ely"))
    domain = Domain((Feature("age"), town, Feature("pay")))
    assert encode(domain, {"pay": 3, "town": "Ely"}, only=[2, 1]).tolist() == [[0, 1, 3]]
    assert encode(domain, [[None, "Rye", 3]], only=[2]).tolist() == [[0, 0, 3]]
    assert encode(domain, pd.DataFrame({"id": [7, 8]}), only=[]).shape == (2, 3)
    with pytest.raises(BornAgainError, match=r"no column 'pay'\."):
        encode(domain, {"town": "Ely"}, only=[1, 2])
    with pytest.raises(BornAgainError, match="has 3 features"):
        encode(domain, [[3]], only=[2])


def test_a_number_that_labels_a_column():
    table = pd.DataFrame([[5, 6, 7]], columns=[1, 30, 2])
    domain = learn_domain(Domain.unnamed(3), table, np.zeros(3, bool))[0]
    assert [domain.chosen(key) for key in (30, "1", 2, "feature 1")] == [1, 0, 2, 1]
    with pytest.raises(BornAgainError, match="label of one column and the position of another"):
        domain.chosen(1)
