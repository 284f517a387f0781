from pathlib import Path

import pytest


@pytest.fixture
def stump(cli):
    """The tree "x > 1.5", which is wrong on the last of the rows of new.csv."""
    Path("grow.csv").write_text("x,y\n" + "1,3\n2,3\n" * 10)
    Path("new.csv").write_text("x,y,Class\n1,1,0\n1,3,1\n1,2,0\n4,3,1\n2,1,0\n")
    cli("convert stumps.txt --data grow.csv --method approximate --max-leaves 2 -o tree.json")


def test_the_figures_as_json(cli, stump):
    facts = cli("assess stumps.txt tree.json new.csv --target Class --json").json
    assert (facts["rows"], facts["agreement"], facts["baseline"]) == (5, 0.8, 0.8)
    assert (facts["accuracy"], facts["forest_accuracy"], facts["unmentioned"]) == (0.6, 0.8, ["y"])
    assert [(line["class"], line["agreement"]) for line in facts["by_class"]] == [(0, 0.75), (1, 1)]
    assert [(line["rule"], line["rows"]) for line in facts["by_leaf"]] == [
        ("x ≥ 2", 2),
        ("x ≤ 1", 3),
    ]


def test_the_figures_in_words(cli, stump):
    outcome = cli("assess stumps.txt tree.json new.csv")
    assert outcome.status == 0 and "80.0% agreement on 5 rows (95% interval 37.6% to" in outcome.out
    assert "never mentions: y." in outcome.out and "By leaf, on 5 rows" in outcome.out


def test_a_class_without_rows_is_null(cli, stump):
    Path("one.csv").write_text("x,y\n1,1\n")
    facts = cli("assess stumps.txt tree.json one.csv --json").json
    assert facts["by_class"][1]["agreement"] is None and facts["accuracy"] is None
