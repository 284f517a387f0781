"""What the report's file holds, and what it leaves out."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import bornagain
from bornagain.exports.subject import Subject
from bornagain.study.report.contents import SECTIONS, ReportContents
from bornagain.study.report.page import report_html
from bornagain.study.report.slice import main_planes
from tests.exports import trees
from tests.exports.test_no_rows import marked


def script_data(page):
    return json.loads(re.search(r"^startReport\((.*)\);$", page, re.MULTILINE)[1])


@pytest.mark.parametrize("picked", [range(301), [5], [5, 6, 7], [5] * 40 + [6, 7]])
def test_the_slices_and_the_form_start_from_no_value_of_a_row(picked):
    model, X, tree = marked()
    rows = X.to_numpy()[list(picked)]
    subject = Subject(tree, bornagain.load_forest(model), rows)
    assert not np.isin(main_planes(subject).case, rows).any()
    fields = script_data(report_html(ReportContents(subject)))["fields"]
    shown = [[float(field["start"]), *field["slider"][:2]] for field in fields]
    assert shown and not np.isin(shown, rows).any()


def test_the_model_is_in_the_file_only_when_asked():
    model, _, tree = marked()
    forest = bornagain.load_forest(model)
    contents = ReportContents(Subject(tree, forest))
    own = set(forest.flat.threshold[forest.flat.feature >= 0].tolist())
    own -= set(tree.nodes.threshold.tolist())
    private, whole = report_html(contents), report_html(replace(contents, with_model=True))
    assert own and not any(repr(threshold) in private for threshold in own)
    assert all(repr(threshold) in whole for threshold in own)
    assert "not the model itself" in private and "the whole model" in whole


def test_the_models_answers_need_the_model():
    with pytest.raises(bornagain.BornAgainError, match="without the model"):
        report_html(ReportContents(Subject(trees.balanced(1)), with_model=True))


def test_the_opening_says_when_the_model_is_not_the_users_own():
    model, _, _, _ = trees.iris()
    tree = bornagain.convert(bornagain.load_forest(model, "hard", 2)).tree
    header = report_html(ReportContents(Subject(tree))).partition("</header>")[0]
    assert "means the hard vote of the first 2 of the forest" in header


def test_only_the_chosen_sections_are_written():
    model, X, tree = marked()
    forest = bornagain.load_forest(model)
    findings = tuple(bornagain.audit(forest, ignores=["a"]))
    contents = ReportContents(
        Subject(tree, forest),
        findings=findings,
        shap=bornagain.shap_values(forest, X[:20], data=X[:20]),
        groups=(bornagain.compare_groups(forest, X, np.where(X.a > 5e5, "north", "south")),),
        versions=(bornagain.verify(forest, forest),),
        cases=(bornagain.find_changes(forest, X[:1]),),
    )

    def written(sections):
        page = report_html(replace(contents, sections=frozenset(sections)))
        return set(re.findall(r'<section id="(\w+)"', page)) - {"try", "explore", "method"}

    assert written(SECTIONS) == {"leaves", "drivers", "groups", "audit", "versions", "case"}
    assert written(["audit", "groups"]) == {"audit", "groups"}
