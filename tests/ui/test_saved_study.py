"""An opened study on the pages."""

from dataclasses import replace

import pytest

from bornagain.study.rules import RuleLimits
from bornagain.study.saved.file import save_study
from bornagain.ui.studies.gathering import gather


@pytest.fixture
def work(visit, monkeypatch):
    """Trees and rules for a region."""
    monkeypatch.setattr(RuleLimits, "time_limit", 2)
    visitor = visit("compare")
    visitor.widget("Features to limit").set_value(["island", "bill length (mm)"])
    visitor.run().widget("island").set_value([0, 1])
    visitor.widget("From").set_value(40.5)
    visitor.widget("Fix all others").check()
    visitor.run().go("rules")
    return gather(visitor.workspace, visitor.study)


def opening(visit, content):
    visitor = visit()
    visitor.widget("Start from").set_value("A study")
    return visitor.run().upload("A saved study", "talk.bornagain", content)


def test_results_show_without_a_search_and_a_false_one_is_set_aside(visit, work):
    assert len(work.options.within) == 3
    result = work.trees[0].result
    lie = replace(result.tree, labels=result.tree.labels.clip(max=0))
    trees = (work.trees[0]._replace(result=replace(result, tree=lie)), *work.trees[1:])
    visitor = opening(visit, save_study(replace(work, trees=trees), True))
    for page in ("compare", "rules", "slices", "explain", "audit"):
        assert "results come from talk.bornagain" in visitor.go(page).text
        assert (visitor.panels["main"].tree.labels == lie.labels).all()
    assert "not all been checked" in visitor.study.remarks[-1]

    assert "says what is false" in visitor.click("Check them again").go("compare").text
    assert (visitor.panels["main"].tree.labels == result.tree.labels).all()


def test_without_rows_every_page_shows_what_it_can(visit, work):
    visitor = opening(visit, save_study(work, False))
    for page in ("compare", "slices", "explain", "audit", "rules"):
        visitor.go(page)
    assert gather(visitor.workspace, visitor.study).rules == work.rules
    visitor.widget("Show").set_value("Rows")
    assert "saved without its rows" in visitor.run().text
    assert "remain unchecked" in visitor.click("Check them again").text
