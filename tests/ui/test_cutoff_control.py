import io

import joblib
from sklearn.ensemble import RandomForestRegressor

from bornagain.ui.forest.choose import MODEL, TABLE
from tests.readers.test_cutoffs import AMOUNT, SMALL, X, y
from tests.ui.test_forest_page import csv, start_from


def test_a_cutoff_is_named_and_a_numeric_target_is_trained_in_bands(visit):
    table = csv(X.assign(amount=AMOUNT, bad=y))
    visitor = start_from(visit, TABLE).upload("A table to train a forest on", "t.csv", table)
    visitor.widget("Number of trees").set_value(3)
    visitor.widget("Decision").set_value("Cut-off")
    visitor.run().widget("Cut-off").set_value(0.3)
    assert "cut-off 0.3" in visitor.run().text
    assert "The probability of 1 is" in visitor.go("explain").text
    visitor.go("forest").widget("Target").set_value("amount")
    visitor.widget("Decision").set_value("Bands")
    assert "bands at" in visitor.run().text and "looks continuous" not in visitor.text
    visitor.widget("Edges of the bands").set_value("2, one")
    assert "rising order" in visitor.run().text


def test_an_uploaded_regressor_asks_for_bands(visit):
    joblib.dump(RandomForestRegressor(**SMALL).fit(X, AMOUNT), file := io.BytesIO())
    visitor = start_from(visit, MODEL).upload("A trained model", "m.joblib", file.getvalue())
    assert "Give the edges" in visitor.text
    visitor.widget("Edges of the bands").set_value("1, 2")
    assert "bands at 1, 2" in visitor.run().text
    assert "The prediction is" in visitor.go("slices").text
    assert "bands at 1, 2" in visitor.go("compare").text
