import numpy as np
import pandas as pd
import pytest

from bornagain.training.advice import likely_target

ROWS = np.arange(200)
TABLE = pd.DataFrame({"sex": ROWS % 2, "size": ROWS / 7, "paid": np.where(ROWS % 3, "yes", "no")})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("notes", np.nan),
        ("remark", np.where(ROWS < 6, ROWS % 2, np.nan)),
        ("country", "UK"),
        ("Post code", [f"N{row % 5} 1AA" for row in ROWS]),
        ("billing_zip", 10001 + ROWS % 8),
        ("town", [f"Town {row % 40}" for row in ROWS]),
        ("id", ROWS),
        ("day", pd.to_datetime(ROWS % 4, unit="D")),
    ],
)
def test_a_last_column_that_holds_no_classes_is_passed_over(name, values):
    assert likely_target(TABLE.assign(**{name: values})) == "paid"


def test_a_name_outweighs_the_place_and_there_may_be_no_guess():
    assert likely_target(TABLE.rename(columns={"sex": "Label"})) == "Label"
    assert likely_target(TABLE[["size"]]) is None
