"""What the app's downloads hold: rows only when asked, and the cut-off that the answers follow."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import Rows
from bornagain.study.answers import answers_table
from bornagain.study.data import StudyData
from bornagain.ui.compare import downloads

BOX = "Include rows of the data in the report and the JSON file"


def test_files_show_rows_only_after_the_box_is_ticked(visit, monkeypatch):
    offered = []
    monkeypatch.setattr(downloads, "export_button", lambda subject, *_: offered.append(subject))
    visitor = visit("compare")
    assert offered and not any(subject.with_rows for subject in offered)
    visitor.widget(BOX).set_value(True)
    visitor.run()
    assert offered[-1].with_rows


def test_the_answers_follow_the_cut_off_and_name_it():
    generator = np.random.default_rng(0)
    X = pd.DataFrame({"x": generator.random(200)})
    y = np.where(generator.random(200) < X.x, "approve", "decline")
    model = RandomForestClassifier(3, max_depth=3, random_state=0).fit(X, y)
    forest = bornagain.load_forest(model, threshold=0.2, positive="approve")
    study = StudyData("", forest, Rows.of(RowKind.GIVEN, forest, forest.encode(X)))
    table = answers_table(study, {"Tree": bornagain.convert(forest).tree})
    expected = np.where(model.predict_proba(X)[:, 0] >= 0.2, "approve", "decline")
    assert (expected != model.predict(X)).any()
    assert table["forest"].tolist() == table["tree"].tolist() == expected.tolist()
    assert set(table["decided with"]) == {"cut-off 0.2 for class approve"}
