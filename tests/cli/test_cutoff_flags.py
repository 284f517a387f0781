import joblib
import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from tests.readers.test_cutoffs import AMOUNT, SMALL, X, forest, y


def test_verify_takes_the_saved_cutoff_unless_told_another(cli):
    joblib.dump(forest().fit(X, y), "m.joblib")
    assert "cut-off 0.3" in cli("convert m.joblib --threshold 0.3 -o t.json").out
    assert cli("verify m.joblib t.json").status == 0
    assert cli("verify t.json t.json").status == 0
    assert cli("verify m.joblib t.json --threshold 0.6").status == 1


def test_a_regressor_needs_bands_and_a_table_can_train_one(cli):
    joblib.dump(RandomForestRegressor(**SMALL).fit(X, AMOUNT), "m.joblib")
    X.assign(amount=AMOUNT).to_csv("t.csv", index=False)
    assert "--bands" in cli("convert m.joblib").err
    done = cli("convert m.joblib --bands 1 2 --test-data t.csv --target amount")
    assert "bands at 1, 2" in done.out and "accuracy" in done.out.lower()
    assert "bands at 1, 2" in cli("fit t.csv --target amount --trees 3 --bands 1 2").out


def test_the_cutoff_belongs_to_the_positive_class(cli):
    joblib.dump(model := forest().fit(X, np.where(y, "yes", "no")), "m.joblib")
    X.to_csv("t.csv", index=False)
    assert "for class no" in cli("convert m.joblib --threshold 0.3 --positive no -o t.json").out
    expected = np.where(model.predict_proba(X)[:, 0] >= 0.3, "no", "yes").tolist()
    assert cli("predict t.json t.csv --json").json["predictions"] == expected
    assert cli("verify m.joblib t.json --threshold 0.3").status == 0
    assert cli("verify m.joblib t.json --threshold 0.3 --positive yes").status == 1
    for flags in ("--threshold 0.3 --positive maybe", "--positive no"):
        assert cli(f"convert m.joblib {flags}").status == 2


def test_fit_takes_the_positive_class(cli):
    X.assign(left=np.where(y, "yes", "no")).to_csv("t.csv", index=False)
    line = "fit t.csv --target left --trees 2 --threshold 0.3"
    assert "cut-off 0.3 for class no" in cli(f"{line} --positive no").out
    assert cli("fit t.csv --target left --positive no").status == 2


@pytest.mark.parametrize(
    "line",
    [
        "convert m.joblib --data t.csv",
        "fit t.csv --target left --trees 2 --depth 1",
        "rules m.joblib --data t.csv",
        "explain m.joblib t.csv",
        "assess m.joblib t.json t.csv",
    ],
)
def test_a_cutoff_that_gives_every_row_one_class_is_noted(cli, line):
    noisy = np.arange(len(X)) % 2
    joblib.dump(forest().fit(X, noisy), "m.joblib")
    X.assign(left=noisy).to_csv("t.csv", index=False)
    assert "same class" not in cli("convert m.joblib --data t.csv --threshold 0.5 -o t.json").err
    assert "get the same class, 1" in cli(f"{line} --threshold 0.001").err
