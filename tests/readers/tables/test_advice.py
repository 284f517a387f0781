import numpy as np
import pandas as pd

from bornagain.readers.tables import feature_advice, target_advice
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
