import joblib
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
