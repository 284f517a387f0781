"""The Download menu: its files have the app's figures, the user's words, and rows only if asked."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.groups import text as groups_text
from bornagain.study.answers import answers_table
from bornagain.study.calls import drivers_of_study
from bornagain.study.data import StudyData
from bornagain.study.saved.file import open_study
from bornagain.text.direction import plain
from bornagain.ui import downloads
from bornagain.ui.shell import PAGES
from bornagain.ui.studies import files
from bornagain.ui.studies.gathering import gather
from tests.study.test_study_api import WORDS, loans
from tests.ui.test_kept_work import add_rule, open_menu
from tests.ui.test_saved_study import opening


@pytest.fixture
def offered(monkeypatch):
    """What each download button would give, by its label."""
    makers = {}

    def note(label, make, *_, waits=False, **__):
        makers[label] = None if waits else make

    monkeypatch.setattr(files, "file_button", note)
    monkeypatch.setattr(downloads, "file_button", note)
    return makers


@pytest.fixture
def presenter(visit):
    """A visitor who has opened a study that was made in Python."""
    case = loans()
    study = bornagain.Study(case.model, case.data, case.test, case.y, **WORDS)
    return opening(visit, study.to_bytes(".bornagain", rows=True))


def part(visitor, name):
    open_menu(visitor, "download").widget("What to download").set_value(name)
    return visitor.run()


def as_text(page):
    page = re.sub(r"(?s)<(script|style).*?</\1>", "", page.decode())
    return plain(" ".join(unescape(re.sub("<[^>]*>", " ", page)).split()))


def test_the_reports_figures_equal_the_apps(presenter, offered):
    workspace = presenter.workspace
    table = presenter.go("compare").table
    presenter.go("audit").widget("What to audit").set_value("Groups")
    presenter.run()
    kept = downloads.kept_results(workspace, presenter.study)
    sentence = plain(groups_text.headline(kept["groups"]))
    assert sentence in plain(presenter.text)
    presenter.go("compare")
    part(presenter, "Report")
    report = as_text(offered["Download the report"]())
    assert sentence in report
    figures = [name for name in table if name in ("Leaves", "Test accuracy", "F1", "Agreement")]
    assert len(figures) > 2 and len(table) > 2
    for line in table[figures].to_numpy():
        assert re.search(r" (?:\S+ )*?".join(map(re.escape, line)), report), line

    # The Forest page's drivers are the ones that a study in Python finds for its report.
    expected = drivers_of_study(presenter.study, None).importance
    assert kept["drivers"].importance.to_dict() == pytest.approx(expected.to_dict())


def test_the_presenter_chooses_sections_and_rows_are_left_out_until_ticked(presenter, offered):
    presenter.go("audit").widget("What to audit").set_value("Groups")
    presenter.run().go("explain")
    part(presenter, "Report")

    def made():
        _, rows, model, sections = offered["Download the report"].args[1:]
        return rows, model, sections

    assert made() == (False, False, {"trees", "drivers", "groups"} | made()[2] & {"rules", "audit"})
    assert "north" in as_text(offered["Download the report"]())
    presenter.widget("Groups").uncheck()
    presenter.widget("The case on Explain").check()
    presenter.widget("Include rows").check()
    presenter.run()
    assert made()[:2] == (True, False) and "case" in made()[2]
    assert "north" not in as_text(offered["Download the report"]())


def test_pictures_have_the_users_words_and_code_has_the_models(presenter, offered):
    part(presenter.go("compare"), "Tree")
    assert "Yearly <u>income</u> (EUR)" in as_text(offered["SVG"]())
    functions = {}
    exec(offered["Python"](), functions)
    rows = loans().test.to_dict("records")
    assert [*map(functions["predict"], rows)] == loans().model.predict(loans().test).tolist()
    assert b"inc_y" in offered["SQL"]() and b"Yearly" not in offered["SQL"]()


def test_the_menu_is_on_every_page(presenter):
    open_menu(presenter, "download")
    for page in PAGES:
        assert presenter.go(page, wait=False).widget("What to download"), page


def test_own_rules_are_saved_outside_the_region_and_during_a_search(presenter, offered):
    workspace, age = presenter.workspace, {"age_y": (None, 30.0)}
    add_rule(presenter, "Stays", age)
    workspace.options = replace(workspace.options, within=(("age_y", (60.0, None)),))
    assert gather(workspace, presenter.study).rules is None
    part(presenter, "Study")
    for label in ("With the rows", "Without the rows"):
        opened = open_study(offered[label](), "talk.bornagain")
        assert [(rule.prediction, rule.ranges) for rule in opened.own_rules] == [("Stays", age)]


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
