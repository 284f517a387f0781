"""`bornagain report`."""

from html import unescape
from pathlib import Path

import joblib
import pytest
from sklearn.metrics import accuracy_score

import bornagain
from tests.study.test_study_api import loans

COMMAND = "report model.joblib --data train.csv --test-data test.csv --target left"


@pytest.fixture
def case(cli):
    case = loans()
    joblib.dump(case.model, "model.joblib")
    case.data.to_csv("train.csv", index=False)
    case.test.assign(left=case.y).to_csv("test.csv", index=False)
    return case


def test_it_writes_the_report_and_the_study_in_the_users_words(cli, case):
    words = ["--title", "Who leaves", "--class-names", "Stays", "Goes"]
    words += ["--label", "inc_y=Income = pay", "--unit", "inc_y=EUR", "--groups", "branch"]
    outcome = cli(f"{COMMAND} -o a.html -o a.bornagain --json", *words)
    assert outcome.status == 0, outcome.err
    study, said = bornagain.load_study("a.bornagain"), case.model.predict(case.test)
    assert study.feature_labels == {"inc_y": ("Income = pay", "EUR")}
    assert outcome.json["forest_accuracy"] == pytest.approx(accuracy_score(case.y, said))
    agreement = (study.trees[0].predict(case.test) == said).mean()
    assert outcome.json["agreement"] == pytest.approx(agreement)

    assert "Written to report.html." in cli("report a.bornagain").out
    for name in ("a.html", "report.html"):
        page = unescape(Path(name).read_text("utf-8"))
        assert all(each in page for each in ("Who leaves", "Goes", "Income = pay (EUR)", "north"))
        assert "customer-" not in page


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{COMMAND} -o a.docx", "names no format"),
        (f"{COMMAND} -o train.csv", "is an input"),
        (f"{COMMAND} --label Income", "FEATURE=LABEL"),
        (f"{COMMAND} --unit income=EUR", "no feature 'income'"),
        (f"{COMMAND} --groups sex", "'sex'"),
        ("report a.bornagain --data train.csv", "leave out --data"),
    ],
)
def test_bad_input_is_named_before_any_work(cli, case, line, cause):
    outcome = cli(line)
    assert outcome.status == 2 and cause in outcome.err
    assert not Path("report.html").exists()
