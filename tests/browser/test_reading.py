"""What a visitor reads: the cut-off's class, probabilities, and long or right-to-left names."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

import bornagain
from tests.browser.steps import choose, open_page, settled
from tests.browser.test_forest import csv, give

DISPLAYED_ORDER = Path(__file__).with_name("displayed_order.js").read_text("utf-8")
RIGHT_TO_LEFT = ["גיל", "الدخل السنوي", "עיר", "חיפה", "אילת", "دبي", "מאושר", "مرفوض"]
LONG = [
    f"{start}_{'_'.join(['as_stated_on_the_application_form'] * 3)}_{end}"
    for start, end in zip("aabcccdd", range(8), strict=True)
]
OFF_THE_SCREEN = """() => [...document
    .querySelectorAll("button, input:not([type=range]), a, p, li, h4")]
    .filter((each) => each.checkVisibility({opacityProperty: true, visibilityProperty: true}))
    .filter((each) => !each.closest("[data-testid=stDataFrame], [data-testid=stHeader]"))
    .filter((each) => {
        const side = each.closest("[data-testid=stSidebar], [data-testid=stColumn]");
        const edge = side?.getBoundingClientRect().right ?? innerWidth;
        const box = each.getBoundingClientRect();
        const spills = getComputedStyle(each).overflowX === "visible" ? each.scrollWidth : 0;
        return box.width > 1 && box.left + Math.max(box.width, spills) > edge + 8;
    })
    .map((each) => each.outerHTML.slice(0, 200))"""


def applicants(names):
    age, income, town, *towns, approve, decline = names
    rng = np.random.default_rng(0)
    X = pd.DataFrame({age: rng.integers(18, 80, 300), income: rng.uniform(0, 9, 300).round(1)})
    X[town] = rng.choice(towns, 300)
    score = (X[age] > 35) * 1 + (X[income] > 3) + (X[town] == towns[0])
    return X.assign(decision=np.where(score >= 2, approve, decline))


def open_table(page, server, names):
    page.goto(f"{server}/forest")
    choose(page, "Your table")
    give(page, "A table to train a forest on", "applicants.csv", csv(applicants(names)))
    page.locator(".node").first.wait_for()
    settled(page)


def open_model(page, server, model, rows):
    page.goto(f"{server}/forest")
    choose(page, "Your model")
    give(page, "A trained model", "model.pkl", pickle.dumps(model))
    page.get_by_text("Add data").click()
    give(page, "Training rows", "rows.csv", csv(rows))
    page.get_by_text("Training rows are from").wait_for()
    page.keyboard.press("Escape")
    settled(page)


def visit(page, title):
    open_page(page, title)
    page.wait_for_url(f"**/{title.lower()}*")
    settled(page)
    if title == "Slices":
        page.locator(".xtitle, .x3title").first.wait_for()


def fail_a_rule(page):
    """Claim that the first class is given wherever the first feature is 30 or more."""
    page.get_by_text("Your own rule", exact=True).click()
    page.get_by_role("combobox", name="if these features").click()
    page.get_by_role("option").filter(has_not_text="Select all").first.click()
    page.keyboard.press("Escape")
    bound = page.get_by_test_id("stMain").get_by_role("spinbutton").first
    bound.fill("30")
    bound.press("Enter")
    settled(page)
    page.get_by_role("button", name="Check this rule").click()
    page.get_by_text("What the rule overlooks:").wait_for()
    settled(page)


def assert_in_reading_order(page):
    lines = page.evaluate(DISPLAYED_ORDER, RIGHT_TO_LEFT)
    assert [line["text"] for line in lines if line["backwards"]] == []
    return [line["text"] for line in lines]


def test_the_check_of_the_order_sees_a_reversed_condition(page):
    page.set_content("<p>if גיל ≤ 40</p><svg><text y='20'>גיל ≤ 40</text></svg><p>גיל is 4</p>")
    lines = page.evaluate(DISPLAYED_ORDER, RIGHT_TO_LEFT)
    assert [line["backwards"] for line in lines] == [True, True, False]


@pytest.mark.slow
def test_no_page_displays_a_condition_backwards(page, server):
    open_table(page, server, RIGHT_TO_LEFT)
    assert_in_reading_order(page)
    page.locator(".node.leaf").first.hover()
    assert any(re.search("^(if|and) .*[≤≥<>]", line) for line in assert_in_reading_order(page))
    for title in ("Compare", "Slices", "Audit", "Explain", "Rules"):
        visit(page, title)
        lines = assert_in_reading_order(page)
        assert title in ("Compare", "Audit") or re.search("[≤≥<>]", "".join(lines))
    fail_a_rule(page)
    assert any("גיל ≥ 30 (here" in line for line in assert_in_reading_order(page))


def test_no_report_or_picture_displays_a_condition_backwards(page, tmp_path):
    table = applicants(RIGHT_TO_LEFT)
    trained = bornagain.train_forest(table, "decision", n_trees=3)
    X = table.drop(columns="decision")
    tree = bornagain.convert(trained.forest, data=X, within={"גיל": (20, 70)}).tree
    tree.save(tmp_path / "tree.html", data=X, forest=trained.forest)
    tree.save(tmp_path / "tree.svg")
    tree.save(tmp_path / "tree.txt")
    bornagain.find_rules(trained.forest, X).save(tmp_path / "rules.html")
    for path in sorted(tmp_path.iterdir()):
        text = path.read_text("utf-8")
        if path.suffix == ".txt":
            page.set_content(
                "".join(
                    f"<p dir=auto>{line}</p>" for line in text.replace("<", "&lt;").splitlines()
                )
            )
        else:
            page.set_content(text)
        assert re.search("[≤≥<>]", "".join(assert_in_reading_order(page))), path.name


@pytest.mark.slow
def test_long_names_push_nothing_off_the_screen(page, server):
    open_table(page, server, LONG)
    assert page.evaluate(OFF_THE_SCREEN) == []
    for title in ("Compare", "Slices", "Audit", "Explain", "Rules"):
        visit(page, title)
        assert page.evaluate(OFF_THE_SCREEN) == [], title
    fail_a_rule(page)
    assert page.evaluate(OFF_THE_SCREEN) == []


def numbers_and_decisions():
    table = applicants(["age", "income", "town", "a", "b", "c", "approve", "decline"])
    return table[["age", "income"]], table["decision"]


@pytest.mark.slow
def test_the_cutoff_is_for_the_class_that_the_visitor_chooses(page, server, expect):
    X, y = numbers_and_decisions()
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, y)
    open_model(page, server, model, X.assign(decision=y))
    choose(page, "Cut-off")
    cutoff = page.get_by_role("spinbutton", name="Cut-off")
    expect(page.get_by_text("cut-off 0.5 for class decline").first).to_be_visible()
    choose(page, "approve")
    expect(page.get_by_text("cut-off 0.5 for class approve").first).to_be_visible()
    cutoff.fill("0")
    cutoff.press("Enter")
    expect(page.get_by_text("all 300 training rows get the same class, approve")).to_be_visible()
    cutoff.fill("0.3")
    cutoff.press("Enter")
    expect(page.get_by_text("get the same class")).to_be_hidden()
    settled(page)

    visit(page, "Compare")
    expect(page.locator(".st-key-tile-forest")).to_contain_text("cut-off 0.3 for class approve")
    visit(page, "Explain")
    chance = model.predict_proba(shown_case(page, X))[0, 0]
    expect(page.get_by_text(f"The probability of approve is {chance:.3g}")).to_be_visible()
    said = "approve" if chance >= 0.3 else "decline"
    expect(page.get_by_role("heading", name="The forest says")).to_contain_text(said)


def shown_case(page, X):
    fields = {name: page.get_by_role("spinbutton", name=name, exact=True) for name in X}
    return pd.DataFrame([{name: float(field.input_value()) for name, field in fields.items()}])


@pytest.mark.slow
def test_a_boosted_models_bars_are_as_long_as_its_probabilities(page, server):
    X, y = numbers_and_decisions()
    model = GradientBoostingClassifier(n_estimators=4, max_depth=2, random_state=0).fit(X, y)
    open_model(page, server, model, X.assign(decision=y))
    visit(page, "Explain")
    page.get_by_role("button", name="Tree by tree").click()
    page.locator(".ba-track").first.wait_for()
    filled = "all => all.map(track => track.firstChild.offsetWidth / track.offsetWidth)"
    expected = model.predict_proba(shown_case(page, X))[0]
    assert page.locator(".ba-track").evaluate_all(filled) == pytest.approx(expected, abs=0.01)
