"""The Audit page says which of two versions is more accurate."""

import numpy as np


def test_both_versions_are_scored_on_the_test_rows(visit):
    visitor = visit("audit")
    study = visitor.study
    visitor.widget("What to audit").set_value("Two versions")
    visitor.run().widget("Compare the forest with").set_value("Fewer of its trees")
    visitor.run().widget("Keep the first").set_value(1)
    rows = study.test
    old, new = rows.answers == rows.y, study.forest.first(1).decide(rows.X) == rows.y
    text = visitor.run().text.replace("\\", "")
    assert f"({new.mean():.1%} against {old.mean():.1%}" in text
    assert f" {np.sum(new & ~old)} w" in text and "put right" in text
