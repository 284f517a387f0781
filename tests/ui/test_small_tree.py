"""The pages for a forest that has no identical tree."""

from dataclasses import replace

import numpy as np
import pytest

import bornagain
from bornagain.training.samples import SAMPLES
from bornagain.ui.explain.case import Case
from tests.ui.visitor import as_read

CANCER = SAMPLES[-1]


@pytest.fixture
def large(visit, monkeypatch):
    """A visitor on the Forest page, with scikit-learn's default forest on all features."""
    monkeypatch.setattr("bornagain.study.rules.RuleLimits.time_limit", 1)
    visitor = visit("forest", wait=False)
    visitor.workspace.options = replace(visitor.workspace.options, time_limit=5)
    visitor.widget("Sample").set_value(CANCER.name)
    visitor.run(wait=False).widget("Features").set_value(list(CANCER.load().columns))
    return visitor.click("scikit-learn's defaults")


def test_the_chosen_size_and_the_same_three_trees_are_on_every_page(large):
    curve, study = large.workspace.curve, large.study
    train, test = study.train, study.test
    assert large.panels["main"].tree is curve.tree(curve.suggested)
    size = next(n for n in curve.table["leaves"].tolist()[1:] if n != curve.suggested)
    large.widget("Leaves").set_value(size)
    small = large.run(wait=False).panels["main"].tree
    assert small is curve.tree(size)
    agreement, accuracy = (np.mean(small.decide(test.X) == y) for y in (test.answers, test.y))
    assert f"{agreement:.1%} of {len(test)} test rows" in as_read(large.app.info[0].value)
    assert f"({accuracy:.1%} against " in large.text
    assert large.table.set_index("Figure").loc["Accuracy", "Tree"] == f"{accuracy:.1%}"
    assert "became one" not in large.text

    panels, table = large.go("compare").panels, large.table.set_index("Model")
    assert list(panels) == ["main", "pruned", "region"] and panels["main"].tree is small
    pruned, region = panels["pruned"].tree, panels["region"].tree
    assert (pruned.decide(train.X) == train.answers).all()
    agreement = np.mean(pruned.decide(test.X) == test.answers)
    assert table.loc["Pruned tree", "Guarantee"] == "Identical on the data"
    assert table.loc["Pruned tree", "Agreement"] == f"{agreement:.1%}"
    assert table.loc[panels["region"].title, "Guarantee"].startswith("Identical within a region")
    assert bornagain.verify(study.forest, region).equivalent

    case = Case.current(large.workspace, study)
    assert region.region.contains(case.row[None])[0]
    leaf = np.flatnonzero(region.nodes.is_leaf)[-1]
    case.move_to(case.moves.into(region.nodes.region_of(leaf, region.region)))
    assert large.go("slices").panels["region"].tree is region  # it still holds the case
    assert {panel.title for panel in panels.values()} <= set(large.widget("Tree").options)
    (chart,) = large.app.get("plotly_chart")
    assert "tree of this slice" in chart.proto.spec and "near this case" not in chart.proto.spec

    case.move_to(train.X[~region.region.contains(train.X)][0])
    assert large.run().panels["region"].tree.region.contains(case.row[None])[0]
