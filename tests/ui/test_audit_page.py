"""The Audit page."""

import numpy as np

from bornagain.ui.audit_desk import Desk


def desk_of(visitor):
    desk = visitor.workspace._memos["audit"][1]
    assert isinstance(desk, Desk)
    return desk


def test_it_opens_with_a_survey_and_a_finding_that_leads_to_slices(visit):
    visitor = visit("audit")
    study, survey = visitor.study, visitor.app.dataframe[0].value
    assert sorted(survey["Feature"]) == sorted(study.forest.feature_names)
    assert "Refuted:" in visitor.text and "does not rule out proxies" in visitor.text
    count = survey["Matters"][desk_of(visitor).feature]
    assert f"for {count} of {len(study.test)} test rows" in visitor.text

    [finding] = desk_of(visitor.click("Add to the report")).kept.values()
    visitor.click("Open in Slices")
    memos = visitor.workspace._memos
    assert np.array_equal(memos["case"][1].row, finding.witness.rows[0], equal_nan=True)
    assert memos["view"][1].x == finding.index


def test_a_new_version_is_compared_and_can_be_removed_without_losing_the_forest(visit):
    visitor = visit("audit")
    study = visitor.study
    visitor.widget("What to audit").set_value("Two versions")
    visitor.run().widget("Compare the forest with").set_value("Fewer of its trees")
    visitor.run().widget("Keep the first").set_value(1)
    n_changed = (study.forest.first(1).decide(study.test.X) != study.test.answers).sum()
    assert f"changes for {n_changed} of {len(study.test)} test rows" in visitor.run().text
    visitor.widget("Keep the first").set_value(study.forest.n_trees)
    assert "Identical." in visitor.run().text

    visitor.widget("Compare the forest with").set_value("A model file")
    assert visitor.run().upload("The new model", "new.txt", b"no model").app.error
    assert visitor.click("Remove").study is study
    assert "Choose a new version" in visitor.text
