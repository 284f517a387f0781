"""Native and unseen categories in the app."""

import io

import joblib
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from bornagain.ui.forest.choose import MODEL
from tests.readers.test_categories import every_trip, light, trips
from tests.ui.test_forest_page import csv, start_from


def test_every_page_takes_a_lightgbm_file_with_unseen_categories_in_its_rows(visit):
    model, rows = light().fit(*trips(4, 2, 0.1)), every_trip().sample(150, random_state=0)
    content = model.booster_.model_to_string().encode()
    visitor = start_from(visit, MODEL).upload("A trained model", "model.txt", content)
    visitor.upload("Training rows", "rows.csv", csv(rows))
    assert (visitor.panels["main"].tree.predict(rows) == model.predict(rows)).all()
    assert "any set of categories" in visitor.text
    for page in ("compare", "slices", "rules", "audit", "explain"):
        assert "has no category" not in visitor.go(page).text
    assert visitor.workspace.source.train.sheet.table.frame.line.max() == 300
    assert "any other (unseen)" in visitor.widget("town").options


def test_one_refused_row_does_not_fail_the_page(visit):
    X = pd.DataFrame({"town": ["Ayr", "Ely"]})
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(X, ["no", "yes"])
    joblib.dump(model, file := io.BytesIO())
    visitor = start_from(visit, MODEL).upload("A trained model", "model.joblib", file.getvalue())
    visitor.upload("Training rows", "rows.csv", b"town\nAyr\nZell\nEly\n")
    assert len(visitor.study.train) == 2 and not visitor.app.error
    assert "Zell" in visitor.text
