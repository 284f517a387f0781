import numpy as np
import pandas as pd
import pytest

from bornagain import train_forest
from bornagain.training.advice import feature_advice, target_advice
from bornagain.training.samples import SAMPLES

ROWS = np.random.default_rng(0).permutation(40)


def test_poor_features_are_pointed_out():
    frame = pd.DataFrame(
        {
            "row": np.arange(40),
            "customerID": ROWS * 7,
            "email": [f"user{row}@example.org" for row in ROWS],
            "joined": pd.date_range("2024-01-01", periods=40).astype(str),
            "weight": [*map(str, ROWS[1:]), "heavy"],
            "empty": np.nan,
            "paid": ROWS * 7,
            "store id": ROWS % 3,
            "height": ROWS / 7,
        }
    )
    advice = feature_advice(frame)
    assert list(advice) == ["row", "customerID", "email", "joined", "weight", "empty"]
    assert all("like an ID" in advice[name] for name in ("row", "customerID", "email"))
    assert "dates" in advice["joined"]
    assert "'heavy'" in advice["weight"]


def test_a_continuous_target_is_pointed_out():
    assert "looks continuous" in target_advice(pd.Series(ROWS / 7, name="price"))
    assert "a few classes" in target_advice(pd.Series(ROWS.astype(str), name="name"))
    assert target_advice(pd.Series(ROWS % 11)) is None
    assert target_advice(pd.Series(ROWS % 3 / 2)) is None


def test_no_sample_gets_a_false_warning():
    for sample in SAMPLES:
        frame = sample.load()
        assert (feature_advice(frame), target_advice(frame[sample.preset.target])) == ({}, None)


def test_numbers_that_only_name_a_row_are_pointed_out():
    steady = 10_000 + 13 * np.arange(40) + np.arange(40) % 7
    frame = pd.DataFrame(
        {
            "customer_no": steady[ROWS],
            "Invoice Nr.": steady[ROWS],
            "account": steady,
            "newest first": steady[::-1],
            "number of visits": ROWS,
            "room number": ROWS % 9,
            "dose": 5 * np.arange(40),
            "sorted age": np.sort(ROWS // 2),
            "sorted income": np.sort((1.2**ROWS * 1000).astype(int)),
        }
    )
    assert list(feature_advice(frame)) == ["customer_no", "Invoice Nr.", "account", "newest first"]


@pytest.mark.parametrize("other", ["New york", "New York ", "New  York"])
def test_training_points_out_labels_that_differ_in_case_or_spaces(other):
    towns = ["New York", other, "Ayr", "Ayr"] * 5
    frame = pd.DataFrame({"home": towns, "work": towns, "fine": ["a", "b"] * 10})
    notes = train_forest(frame, "work", n_trees=1).notes
    assert [note.split(" differ only in case or spaces")[0] for note in notes] == [
        f"In {name!r}, 'New York', {other!r}" for name in ("work", "home")
    ]
