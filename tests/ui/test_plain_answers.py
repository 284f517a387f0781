"""What the pages say of boosted models, cut-offs, regressors and rules that fail."""

import io
import re

import joblib
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor
from xgboost import XGBClassifier

from bornagain.ui.explain.case import Case
from bornagain.ui.forest.choose import MODEL
from tests.readers.test_cutoffs import AMOUNT, SMALL, X, y
from tests.ui.test_forest_page import csv, start_from


def with_model(visit, model):
    joblib.dump(model, file := io.BytesIO())
    return start_from(visit, MODEL).upload("A trained model", "m.joblib", file.getvalue())


def votes_card(visitor):
    return next(
        each.proto.body for each in visitor.app.get("html") if "ba-totals" in each.proto.body
    )


def case_of(visitor):
    return Case.current(visitor.workspace, visitor.study)


def test_explain_draws_a_boosted_models_probabilities(visit):
    model = GradientBoostingClassifier(**SMALL).fit(X, y)
    visitor = with_model(visit, model).go("explain")
    expected = 100 * model.predict_proba(X[:1] * 0 + case_of(visitor).row)[0]
    card = votes_card(visitor)
    for pattern in (r'style="width: ([\d.]+)%', r'"ba-figure">([\d.]+)%'):
        assert list(map(float, re.findall(pattern, card))) == pytest.approx(expected, abs=0.051)


def test_scores_that_are_no_probabilities_get_no_bars(visit):
    model = XGBClassifier(**SMALL, objective="binary:hinge").fit(X, y)
    card = votes_card(with_model(visit, model).go("explain"))
    assert "probabilities are not known" in card and 'style="width' not in card


def words_of_classifiers(visitor):
    """Where the page's text, or a control's label, help or options, has "vote" or "class"."""
    kinds = (
        "button_group",
        "radio",
        "selectbox",
        "multiselect",
        "number_input",
        "toggle",
        "metric",
    )
    texts = [visitor.text]
    for control in (each for kind in kinds for each in getattr(visitor.app, kind)):
        texts += [control.label, control.help, *getattr(control, "options", ())]
    pattern = r".{0,40}\b(?:votes?|class(?:es)?)\b(?!=).{0,40}"
    return re.findall(pattern, "\n".join(texts), re.IGNORECASE)


@pytest.mark.parametrize("page", ["forest", "explain", "slices", "compare", "rules", "audit"])
def test_a_regressors_pages_speak_of_neither_votes_nor_classes(visit, page):
    visitor = with_model(visit, RandomForestRegressor(**SMALL).fit(X, AMOUNT))
    visitor.widget("Edges of the bands").set_value("1, 2")
    visitor.run().upload("Training rows", "rows.csv", csv(X.assign(amount=AMOUNT)))
    text = visitor.go(page).text
    assert "1 to below 2" in text or "bands at 1, 2" in text
    assert not words_of_classifiers(visitor)
    if page == "audit":
        visitor.widget("What to audit").set_value("Groups")
        assert not words_of_classifiers(visitor.run())
        visitor.widget("What to audit").set_value("Two versions")
        visitor.run().widget("Compare the forest with").set_value("Fewer of its trees")
        assert not words_of_classifiers(visitor.run())


def test_a_rule_that_fails_shows_the_case_how_often_and_what_it_overlooks(visit):
    visitor = visit("rules")
    visitor.widget("Show").set_value("Your own rule")
    visitor.run().widget("if these features").set_value(["flipper length (mm)"])
    visitor.run().app.number_input[1].set_value(205)
    text = visitor.run().click("Check this rule").text
    forest, rows = visitor.study.forest, visitor.study.train.X
    covered = rows[rows[:, forest.feature_names.index("flipper length (mm)")] <= 205]
    against = (forest.decide(covered) != 0).sum()
    assert f"fails on {against} of the {len(covered)} training rows" in text
    assert float(re.search(r"flipper length \(mm\) ≤ 205 \S*here ([\d.]+)", text)[1]) <= 205
    assert re.search(r"overlooks: the forest would say .*Adelie.* with \*\*bill", text)
