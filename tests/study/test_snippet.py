"""Running the snippet gives the tree that the study gave, and the same agreement."""

import re
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.model.tree_file import to_json
from bornagain.study.assembly import ModelRows
from bornagain.study.snippet import snippet
from bornagain.study.sources import ModelSource, PaperSource, SampleSource, TableSource
from bornagain.study.uploads import Reading, Upload, read_sheet
from bornagain.training.forests import TrainSettings
from bornagain.training.samples import SAMPLES
from tests.exports import trees

IRIS = bornagain.load_sample("iris")
APPROXIMATE = {"method": "approximate", "max_leaves": 3, "time_limit": None}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(source, options, pruned=False):
    study = source.build()
    data, test_data = study.frame(study.train), study.frame(study.test)
    tree = bornagain.convert(study.forest, data=data, test_data=test_data, **options).tree
    tree = bornagain.prune(tree, data) if pruned else tree
    exec(code := snippet(source, study, options, pruned, tree), names := {})
    assert set(re.findall(r"\bbornagain\.(\w+)", code)) <= set(bornagain.__all__)
    assert not re.search(r"\bforest\.", code)
    assert to_json(names["tree"]) == to_json(tree)
    return tree


def saved(name, text, domain=None, **chosen):
    Path(name).write_bytes(text.encode(chosen.get("encoding", "utf-8")))
    return read_sheet(Reading(Upload(name, Path(name).read_bytes()), domain=domain, **chosen))


def with_title(frame):
    return "Květy;2024\nz;louky\n" + frame.to_csv(index=False, sep=";", decimal=",")


def model_file(named):
    X = IRIS.iloc[:, :4]
    model = RandomForestClassifier(4, max_depth=2, random_state=0)
    joblib.dump(model.fit(X if named else X.to_numpy(), IRIS["species"]), "model.joblib")
    return Upload("model.joblib", Path("model.joblib").read_bytes()), bornagain.load_forest(
        "model.joblib"
    )


@pytest.mark.parametrize("pruned", [False, True])
def test_a_sample(pruned):
    settings = replace(SAMPLES[0].preset, n_trees=4, vote="hard", bins=5, seed=3)
    within = {"island": ["Dream", "Biscoe"], "bill length (mm)": (np.float64(35), np.inf)}
    options = {"method": "exact", "objective": "leaves", "within": within, "time_limit": None}
    check(SampleSource(SAMPLES[0], settings), options, pruned)


def test_a_table_with_awkward_names():
    names = (trees.HOSTILE[0], trees.HOSTILE[3], trees.HOSTILE[5], trees.HOSTILE[6])
    sheet = saved("it's.csv", IRIS.set_axis([*names, "kind"], axis=1).to_csv(index=False))
    check(TableSource(sheet, TrainSettings("kind", n_trees=3, test_share=0)), {"time_limit": None})


def test_a_table_that_needs_its_options():
    sheet = saved("rows.csv", with_title(IRIS), header_row=3, decimal=",", encoding="cp1250")
    tree = check(TableSource(sheet, TrainSettings("species", n_trees=3)), APPROXIMATE)
    assert tree.claim.agreement.n_rows == 30


def test_a_table_is_loaded_with_its_notes():
    Path("rows.csv").write_text(with_title(IRIS), "utf-8")
    table = bornagain.load_table("rows.csv")
    assert table.to_numpy().tolist() == IRIS.to_numpy().tolist()
    assert "Skipped 2 rows" in " ".join(table.attrs["notes"])


def test_a_model_alone():
    check(ModelSource(model_file(named=True)[0], "hard", 3), {"time_limit": None})


@pytest.mark.slow
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("headless", ["", "train", "test", "train test"])
def test_a_model_with_tables_that_need_their_options(named, headless):
    upload, forest = model_file(named)
    gappy = IRIS[1::2].copy()
    gappy.iloc[0, 2] = np.nan

    def table(role, frame):
        if role in headless:
            text = frame.to_csv(index=False, header=False)
            sheet = saved(f"{role}.csv", text, forest.domain, header_row=0)
        else:
            options = {"header_row": 3, "decimal": ",", "encoding": "cp1250"}
            sheet = saved(f"{role}.csv", with_title(frame), forest.domain, **options)
        return ModelRows(sheet, sheet.table.frame.columns[-1])

    source = ModelSource(upload, None, None, table("train", IRIS[::2]), table("test", gappy))
    assert check(source, APPROXIMATE).claim.agreement.n_rows == 75


def test_a_model_whose_names_come_from_its_test_rows():
    upload, forest = model_file(named=False)
    test = ModelRows(saved("test.csv", IRIS.to_csv(index=False), forest.domain), "species")
    check(ModelSource(upload, test=test), {"within": {IRIS.columns[2]: (2, 5)}})


def test_a_forest_of_the_paper(paper_data):
    for folder in ("forests", "datasets"):
        for path in (paper_data / folder / "HTRU2").glob("*1.*"):
            Path(path.name).write_bytes(path.read_bytes())
    check(PaperSource("HTRU2", 1), {"time_limit": None}, pruned=True)
