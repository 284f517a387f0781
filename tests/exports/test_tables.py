"""A workbook, as another library reads it back."""

import io
import tempfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain.exports.tables import TABLE_FORMATS
from bornagain.questions.changes.text import alternatives_csv


def test_cells_keep_their_types_and_text_stays_text_without_a_temporary_file(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no such folder")
    table = pd.DataFrame(
        {
            "=text": ["=1+1", "https://example.org\x07", None],
            "number": [1.5, np.inf, np.nan],
            "count": pd.array([1, None, 3], "Int64"),
            "truth": [True, False, True],
            "day": pd.to_datetime(["2020-01-02", None, None]),
        }
    )
    sheet = openpyxl.load_workbook(io.BytesIO(TABLE_FORMATS[".xlsx"].content(table))).active
    assert list(sheet.values) == [
        tuple(table.columns),
        ("=1+1", 1.5, 1, True, datetime(2020, 1, 2)),
        ("https://example.org\N{REPLACEMENT CHARACTER}", "inf", None, False, None),
        (None, None, 3, True, None),
    ]
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"][:3]} == {("s", None)}


def test_the_csv_of_changes_says_among_which_changes_each_is_the_cheapest():
    X = pd.DataFrame({"income": [1, 2, 3, 4], "age": [30, 50, 40, 20]})
    model = DecisionTreeClassifier(random_state=0).fit(X, X.income > 2)
    changes = bornagain.find_changes(model, X[:1], locked=["age"], data=X)
    [scope] = pd.read_csv(io.BytesIO(alternatives_csv(list(changes))))["scope"]
    assert scope == "In force: age is locked. No value is made missing."
