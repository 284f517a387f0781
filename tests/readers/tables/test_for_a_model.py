import numpy as np
import pytest

from bornagain import BornAgainError
from bornagain.model.features import Domain, Feature
from bornagain.model.rows import encode
from tests.readers.tables.files import read


def codes(cells, *categories):
    domain = Domain(
        (Feature("kind", "categorical", categories, missing=True), Feature("n", missing=True))
    )
    content = "kind;n\n" + "".join(f"{cell};NA\n" for cell in cells)
    return encode(domain, read(content, domain=domain).frame)[:, 0]


@pytest.mark.parametrize(
    ("cells", "categories", "expected"),
    [
        (["7", "007", "7.0"], ("007", "7", "7.0"), [1, 0, 2]),
        (["1", "", "2"], ("1", "2"), [0, np.nan, 1]),
        (["NA", "None", "", "N/A"], ("NA", "None"), [0, 1, np.nan, np.nan]),
        (["3.0", "1", "2,5"], (1, 2.5, 3), [2, 0, 1]),
        (["TRUE", "false"], (False, True), [1, 0]),
        (["true", "TRUE"], ("TRUE", "true"), [1, 0]),
        (["Zu\u0308rich"], ("Ayr", "Zürich"), [1]),
        (["Private", " ?"], (" ?", " Private"), [1, 0]),
    ],
)
def test_cells_match_the_models_categories(cells, categories, expected):
    np.testing.assert_array_equal(codes(cells, *categories), expected)


def test_a_name_in_another_case_matches_only_if_nothing_else_could():
    domain = Domain((Feature("age"), Feature("x"), Feature("X"), Feature("size")))
    table = read("AGE,X,Size,SIZE\n1,2,3,4\n", domain=domain)
    assert list(table.frame) == ["age", "X", "Size", "SIZE"]
    assert table.notes == ("'AGE' was taken for the model's 'age'.",)


def test_an_unseen_category_is_named():
    with pytest.raises(BornAgainError, match="no category '008'"):
        codes(["007", "008"], "007")


def test_a_number_of_the_model_may_have_leading_zeros_but_no_words():
    domain = Domain((Feature(" age"),))
    assert read("age,b\n007,x\n", domain=domain).frame[" age"].tolist() == [7]
    with pytest.raises(BornAgainError, match="number for ' age', but row 3 holds 'old'"):
        read("age,b\n7,x\nold,y\n", domain=domain)


def test_a_name_that_lightgbm_respelled_keeps_the_files_spelling():
    table = read("body mass,b\n007,x\n", domain=Domain((Feature("body_mass"),)))
    assert (table.frame["body mass"].tolist(), table.notes) == ([7], ())


def test_categories_that_differ_only_in_spaces_stay_apart():
    np.testing.assert_array_equal(codes(["a", " a", "a "], "a", " a", "a "), [0, 1, 2])


@pytest.mark.parametrize(
    ("cell", "categories", "remedy"),
    [("a", (" a", "a "), "Spell it as one"), ("1,000", (1, 1000), "decimal mark")],
)
def test_a_cell_that_may_be_two_categories_is_refused(cell, categories, remedy):
    with pytest.raises(BornAgainError, match=f"may be any of the model's categories.*{remedy}"):
        codes([cell], *categories)


def test_thousands_in_a_numbered_category():
    np.testing.assert_array_equal(codes(["1,000", "5"], 5, 1000), [1, 0])
