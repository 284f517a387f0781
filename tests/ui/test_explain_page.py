import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from bornagain import shap_values
from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import Nodes
from bornagain.model.rows import decode
from bornagain.questions.shap.compute import values_of
from bornagain.questions.shap.text import against_sentence
from bornagain.text.leaves import grade_names
from bornagain.ui.drivers import table_file
from tests.questions.forests import random_forest, random_rows
from tests.ui.cases import CLASSES, NAMES, GivenSource, case_of, oddly_named, open_with, type_values

# Refused, unless 20 < income <= 80.25 and (rooms > 2, or the island is Dream).
LOANS = Forest(
    Domain(
        (
            Feature("income"),
            Feature("rooms", "integer"),
            Feature("island", "categorical", ("Biscoe", "Dream")),
        )
    ),
    ("refused", "granted"),
    (
        Member(
            Nodes(
                np.array([0, -1, 0, 1, 2, -1, -1, -1, -1], np.int32),
                np.array([20, 0, 80.25, 2.5, 1, 0, 0, 0, 0]),
                np.ones(9, bool),
                np.array([2, -1, 8, 7, 6, -1, -1, -1, -1], np.int32),
            ),
            np.eye(2)[[0, 0, 0, 0, 0, 1, 0, 1, 0]],
        ),
    ),
    "hard",
    (True, False, True),
)
ROWS = np.array([[0.5, 1, 0], [50.5, 1, 0], [60, 2, 0], [100.5, 5, 1], [40, 4, 0], [30, 1, 1]])


def says(visitor):
    return re.search(r"#### The forest says .*?\*\*(.*)\*\*", visitor.text)[1]


def costs(visitor):
    return re.findall(r"This change costs ([\d.]+)\. ", visitor.text)


@pytest.fixture
def loans(visit):
    visitor = open_with(visit, "explain", LOANS, ROWS)
    return type_values(visitor, {"income": 50.5, "rooms": 1.0, "island": 0})


def test_the_path_is_merged_and_counts_its_rows(loans):
    assert says(loans) == "refused"
    path = next(
        each.value for each in loans.app.markdown if "(here" in each.value and "80" in each.value
    )
    assert path.count("income") == 1 and len(path.splitlines()) == 3
    assert "rooms ≤ 2 :gray[(here 1)]" in loans.text
    assert "This leaf holds 2 of 6 training rows." in loans.text


def test_the_cheapest_change_respects_integers_digits_and_locks(loans):
    assert costs(loans) == ["1", "4"]
    assert "rooms: 1 → **3**" in loans.text and "island: Biscoe → **Dream**" in loans.text
    assert "no cheaper change exists at the data's precision." in loans.text
    assert "The other features alone cannot do it." in loans.text
    type_values(loans, {"Lock features": [1]})
    assert "island: Biscoe → **Dream**" in loans.text and "rooms: 1" not in loans.text
    type_values(loans, {"Lock features": [1, 2]})
    assert "Provably, no allowed change exists at the data's precision." in loans.text
    type_values(loans, {"income": 90.0, "rooms": 4.0})
    assert "income: 90 → **80.2**" in loans.text
    assert says(loans.click("Try it")) == "granted"
    assert loans.widget("income").value == 80.2


def test_directions_bounds_and_costs_steer_the_change(loans):
    type_values(loans, {"Set the cost of": [1]})
    type_values(loans, {"rooms: one unit": 0.1})
    assert costs(loans)[0] == "0.2"
    type_values(loans, {"Can only go down": [1]})
    assert costs(loans) == ["1"]
    type_values(loans, {"Keep within bounds": [0]})
    type_values(loans, {"From": 85.0})
    assert "no allowed change exists" in loans.text
    assert "In force: rooms only goes down; income ≥ 85; rooms costs 0.1." in loans.text


def test_a_step_and_a_margin_reach_the_change(loans):
    type_values(loans, {"Move in steps": [1]})
    type_values(loans, {"rooms: one step": 3.0})
    assert "rooms: 1 → **4**" in loans.text and "rooms: 1 → **3**" not in loans.text
    type_values(loans, {"Pass the cut-off by": 0.1})
    assert "margin needs probabilities" in loans.text  # this forest is one tree of classes


def test_the_reason_holds_as_printed(loans):
    type_values(loans, {"income": 90.0, "rooms": 4.0})
    reason = loans.text.split("always says")[1].split("Proven on the forest")[0]
    assert "income ≥ 80.3" in reason and "rooms" not in reason


def test_a_long_value_is_rounded_only_where_it_still_meets_its_condition(loans):
    assert "(here about 50.3333)" in type_values(loans, {"income": 50.333333333333}).text
    assert "(here 20.000000000001)" in type_values(loans, {"income": 20.000000000001}).text


def test_a_missing_value_that_the_tree_was_not_made_for(loans):
    type_values(loans, {"rooms": 4.0})
    type_values(loans, {"Missing values": [0]})
    assert says(loans) == "refused"
    assert "no path for this case: it was not made for cases where income is missing" in loans.text
    assert "income: missing → " in loans.text and "no cheaper change exists" in loans.text
    assert "- income is missing" in loans.text


def test_a_row_of_the_opening_sample_follows_the_visitor_to_the_slices(visit):
    visitor = visit("explain")
    picker, test = visitor.widget("Take the values"), visitor.study.test
    origin = case_of(visitor).origin._replace(number=int(test.numbers[3]), is_test=True, position=3)
    picker.set_value(origin)
    visitor.run()
    assert says(visitor) == visitor.study.forest.classes[test.answers[3]]
    visitor.go("slices")
    assert visitor.widget("Take the values").value == origin
    assert visitor.widget("bill length").value == test.X[3, 1]


def test_the_strongest_push_is_named_only_if_it_is_against_the_decision():
    rows = np.random.default_rng(0).uniform(0, 1, (200, 3))
    model = RandomForestClassifier(5, max_depth=4, random_state=0).fit(rows, rows.sum(axis=1) > 1)
    shap, named = shap_values(model, rows, rows), 0
    for place, answer in enumerate(model.predict(rows)):
        values = shap.table.iloc[place]
        strongest = values.abs().idxmax()
        sentence = against_sentence(shap, place)
        assert bool(sentence) == ((values[strongest] > 0) != answer)
        named += f"from {strongest}, was against" in sentence
    assert 0 < named < len(rows)


def test_a_pruned_tree_that_differs_says_so(visit):
    visitor = open_with(visit, "explain", LOANS, ROWS[:5])
    type_values(visitor, {"income": 50.0, "rooms": 1.0, "island": 1, "Tree": "pruned"})
    assert says(visitor) == "granted"
    assert "differs from the forest here" in visitor.text


@pytest.mark.parametrize("rows", [None, random_rows(0)], ids=["no data", "data"])
def test_every_control_on_a_boosted_model_with_odd_names(visit, rows):
    forest = oddly_named(random_forest(2))
    visitor = open_with(visit, "explain", forest, rows)
    type_values(visitor, dict(zip(NAMES, (0.6, 2.0, 0.5, 0, 2), strict=True)))
    type_values(visitor, {"Missing values": [2, 3]})
    label = forest.decide(np.array([[0.6, 2, np.nan, np.nan, 2]]))[0]
    assert says(visitor) == CLASSES[label]
    assert ("needs training data" in visitor.text) == (rows is None)
    target = (label + 1) % 3
    type_values(visitor, {"Change it to": target})
    assert "no cheaper change exists" in visitor.text
    assert says(visitor.click("Try it")) == CLASSES[target]


def test_the_main_factors_and_the_leafs_probability_are_those_of_the_library(visit):
    visitor = visit("explain")
    study, row = visitor.study, case_of(visitor).row
    shap = shap_values(
        study.forest, decode(study.forest.domain, row[None]), study.frame(study.train)
    )
    *others, last = shap.main_factors().iloc[0].dropna()
    assert f"toward {says(visitor)} are {', '.join(others)} and {last}." in visitor.text
    assert "A proven reason guarantees" in visitor.text and "Proven on the forest" in visitor.text

    type_values(visitor, {"Tree": "pruned"})
    tree = visitor.panels["pruned"].tree
    leaf = tree.apply(row[None])[0]
    grade = grade_names(tree)[leaf].capitalize()
    shown = re.search(rf"([\d.]+)% is the model's mean probability .*{grade}: ", visitor.text)
    assert float(shown[1]) == pytest.approx(100 * tree.outputs[leaf, tree.labels[leaf]], abs=0.5)


def test_the_whole_tables_file_adds_up_to_the_forests_probabilities():
    study = GivenSource(LOANS, ROWS).build()
    table = pd.read_csv(io.BytesIO(table_file(study, values_of(LOANS, ROWS, ROWS))))
    assert table["row"].tolist() == [1, 2, 3, 4, 5, 6] and set(table["rows"]) == {"training"}
    sums = table.filter(like="shap_").sum(axis=1) + table["base"]
    assert sums.tolist() == pytest.approx([0, 0, 0, 0, 1, 1])
