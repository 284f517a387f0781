"""Native and unseen categories, and rows that the model refuses, on the command line."""

import io

import joblib
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from tests.readers.test_categories import every_trip, light, trips


def test_a_lightgbm_file_with_names_from_convert_to_predict(cli):
    X, y = trips(4, 3, 0.1)
    model = light().fit(X, y)
    model.booster_.save_model("model.txt")
    rows = every_trip().sample(150, random_state=0)
    rows.assign(prediction=model.predict(rows)).to_csv("rows.csv", index=False)
    made = cli("convert model.txt --data rows.csv -o tree.json")
    assert made.status == 0 and "any set of categories" in made.out
    assert cli("predict tree.json rows.csv --json").json["predictions"] == [*model.predict(rows)]
    assert "unseen categories included" in cli("verify model.txt tree.json").out
    assert cli("convert model.txt --within", "town=any other").status == 0
    assert cli("convert model.txt --data rows.csv -o report.html").status == 0


def test_one_refused_row_is_named_and_the_others_keep_their_numbers(cli):
    X = pd.DataFrame({"town": ["Ayr", "Ely"]})
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(X, ["no", "yes"])
    joblib.dump(model, "model.joblib")
    pd.DataFrame({"id": [7, 8, 9], "town": ["Ayr", "Zell", "Ely"]}).to_csv("t.csv", index=False)
    outcomes = {
        line.split()[0]: cli(line)
        for line in (
            "convert model.joblib --data t.csv -o tree.json",
            "predict tree.json t.csv --json",
            "explain model.joblib t.csv --all --keep id",
            "changes model.joblib t.csv",
            "rules model.joblib --data t.csv",
            "assess model.joblib tree.json t.csv",
            "audit model.joblib --data t.csv --ignores town",
        )
    }
    for command, outcome in outcomes.items():
        assert outcome.status == (command == "audit"), outcome.err
        assert "(row 2: 'town' has no category 'Zell')" in outcome.err
    assert outcomes["predict"].json["predictions"] == ["no", None, "yes"]
    reasons = pd.read_csv(io.StringIO(outcomes["explain"].out))
    assert reasons[["row", "id"]].to_numpy().tolist() == [[1, 7], [3, 9]]
    assert "refuses row 2" in cli("explain model.joblib t.csv --row 2").err
