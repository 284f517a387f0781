"""Records, names for the classes, pictures and the rows with their answers."""

import copy
import datetime
import io
import json

import openpyxl
import pandas as pd
import pytest
import sklearn
from PIL import Image
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.cli import main
from bornagain.cli.parser import with_study_flag
from bornagain.exports.subject import Subject
from bornagain.exports.tables import TABLE_FORMATS
from bornagain.study.formats import FORMATS
from tests.exports.trees import staircase

X, y = load_iris(return_X_y=True, as_frame=True)
MODEL = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, y)
NAMES = ["Setosa", "Versicolor", "Virginica"]


def record_of(model, data):
    return bornagain.convert(model, data=data).tree.claim.record


def test_a_fingerprint_follows_every_threshold_and_value():
    moved, other_rows, record = copy.deepcopy(MODEL), X.copy(), record_of(MODEL, X)
    moved.estimators_[2].tree_.threshold[0] += 0.001
    other_rows.iloc[77, 1] += 0.001
    assert record_of(moved, X).model != record.model == record_of(MODEL, None).model
    assert record_of(MODEL, other_rows).data != record.data
    assert record_of(MODEL, X[X.columns[::-1]]).data == record.data


def test_files_and_reports_hold_the_record(tmp_path):
    tree = bornagain.convert(MODEL, objective="leaves", data=X).tree
    for result in (tree, bornagain.find_rules(MODEL, X, time_limit=1)):
        result.save(tmp_path / "a.json")
        result.save(tmp_path / "a.html")
        record = json.loads((tmp_path / "a.json").read_text())["claim"]["record"]
        assert record["model"] == tree.claim.record.model
        assert ["scikit-learn", sklearn.__version__] in record["versions"]
        assert abs(datetime.date.fromisoformat(record["date"]) - datetime.date.today()).days <= 1
        report = (tmp_path / "a.html").read_text("utf-8")
        assert all(record[name] in report for name in ("model", "data", "date"))
    assert ("objective", "leaves") in tree.claim.record.settings


def test_names_are_for_people_and_programs_keep_the_classes(tmp_path):
    tree, rules = bornagain.convert(MODEL).tree, bornagain.find_rules(MODEL, X, time_limit=1)
    for result, more in ((tree, {"forest": MODEL, "rules": rules}), (rules, {})):
        for ending in (".html", ".txt", ".csv", ".py", ".sql", ".json"):
            result.save(path := tmp_path / f"a{ending}", data=X, class_names=NAMES, **more)
            assert ("Setosa" in path.read_text("utf-8")) == (ending in (".html", ".txt", ".csv"))
    for names, cause in ((NAMES[:2], "one name for each"), ({7: "a"}, "no class 7")):
        with pytest.raises(bornagain.BornAgainError, match=cause):
            tree.save(tmp_path / "a.txt", class_names=names)


def test_the_command_writes_pictures_and_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.assign(kind=y).to_csv("iris.csv", index=False)
    flags = ["--class-names", *NAMES, "--answers", "rows.csv", "-o", "a.png", "-o", "a.pdf"]
    assert main(["fit", "iris.csv", "--target", "kind", "--trees", "3", *flags]) == 0
    assert len(Image.open("a.png").convert("RGB").getcolors(2**24)) > 100
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    rows = pd.read_csv("rows.csv")
    assert rows["true class"].tolist() == [NAMES[y[number - 1]] for number in rows["row"]]
    assert rows["tree"].equals(rows["forest"])


def test_a_picture_of_a_huge_tree_shows_its_top():
    subject = Subject(staircase(2500, zigzag=True))
    assert Image.open(io.BytesIO(FORMATS[".png"].content(subject))).height < 30_000


def test_text_stays_text_in_a_spreadsheet():
    table = pd.DataFrame({"=a": ["=1+1", "007", None], "b": [1.5, -2, None]})
    sheet = openpyxl.load_workbook(io.BytesIO(TABLE_FORMATS[".xlsx"].content(table))).active
    cells = [(cell.value, cell.data_type) for cell in sheet["A"][:3]]
    assert cells == [("=a", "s"), ("=1+1", "s"), ("007", "s")] and sheet["B3"].value == -2
    lines = TABLE_FORMATS[".csv"].content(table).decode("utf-8-sig").splitlines()
    assert lines[:2] == ['"\'=a","b"', '"\'=1+1",1.5']


def test_a_file_in_place_of_a_command_is_a_study(tmp_path, capsys):
    assert with_study_flag(["--port", "80", "a.b"]) == ["--port", "80", "--open", "a.b"]
    assert with_study_flag(["verify", "a.b", "c.d"]) == ["verify", "a.b", "c.d"]
    (path := tmp_path / "talk.bornagain").write_text("no study")
    assert main([str(path)]) == 2 and "cannot be read as a study" in capsys.readouterr().err
