import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from tests.browser.steps import choose, open_page, settled
from tests.browser.test_forest import csv, give


def click_figure(page, row):
    """The survey is drawn on a canvas. Its last column is for lower values."""
    settled(page)
    box = page.get_by_test_id("stDataFrame").bounding_box()
    x, y = box["x"] + box["width"] - 20, box["y"] + 48 + 26 * row
    page.mouse.move(x, y, steps=3)
    page.mouse.click(x, y, delay=100)


def test_from_the_survey_to_a_refutation_to_the_report_and_slices(page, server, expect):
    page.goto(f"{server}/audit")
    expect(page.get_by_text("Another value of island changes").first).to_be_visible()
    expect(page.get_by_text("can change the most decisions")).to_be_visible()
    for row, name in ((2, "flipper length"), (1, "bill length")):
        click_figure(page, row)
        expect(page.get_by_test_id("stAlert")).to_contain_text(re.compile(f"[Aa] lower {name}"))
    expect(page.get_by_test_id("stImage").locator("img")).to_be_in_viewport()

    page.get_by_role("button", name="Add to the report").click()
    expect(page.get_by_role("button", name="Clear 1 finding")).to_be_visible()
    settled(page)

    page.get_by_role("button", name="Open in Slices").click()
    expect(page.get_by_role("combobox", name="Across")).to_have_value("bill length (mm)")


@pytest.mark.slow
def test_two_versions(page, server, expect):
    page.goto(f"{server}/audit")
    page.get_by_text("Two versions").click()
    choose(page, "Fewer of its trees")
    page.get_by_role("slider", name="Keep the first").press("Home")
    expect(page.get_by_text("the first 1 of its 10 trees")).to_be_visible()
    expect(page.get_by_text("% change").first).to_be_in_viewport()


def region_of(X):
    return np.where(X.debt > 4, "north", "south")


@pytest.fixture
def loans(page, server, expect):
    """Some rows and two versions of a model. The first is open in the app, with the rows."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({"income": random.integers(0, 20, 300), "debt": random.integers(0, 9, 300)})
    score = abs(X.income - 9) - X.debt + random.normal(0, 2, 300)  # so that both moves occur
    y = np.where(score > 1, "approve", "decline")
    old, new = (RandomForestClassifier(5, max_depth=4, random_state=n).fit(X, y) for n in (0, 1))
    page.goto(f"{server}/forest")
    choose(page, "Your model")
    give(page, "A trained model", "may.pkl", pickle.dumps(old))
    page.get_by_text("Add data").click()
    settled(page)
    give(page, "Test rows", "rows.csv", csv(X.assign(region=region_of(X), decision=y)))
    expect(page.get_by_text("Test rows are from rows.csv")).to_be_visible()
    settled(page)
    return X, old, new


def test_groups_by_a_column_of_the_upload_that_is_no_feature(page, loans, expect):
    X, model, _ = loans
    open_page(page, "Audit")
    page.get_by_text("Groups", exact=True).click()
    rate = (model.predict(X) == "decline")[region_of(X) == "north"].mean()
    expect(page.get_by_text(f"{rate:.0%} of those whose region is “north”")).to_be_in_viewport()
    expect(page.get_by_text("best stands in for region is debt")).to_be_in_viewport()


def pick(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option).click()
    settled(page)


def test_a_finding_names_the_move_and_counts_the_rows_that_make_it(page, loans, expect):
    X, model, _ = loans
    open_page(page, "Audit")
    pick(page, "Feature", "income")
    choose(page, "Can a higher value change it?")
    settled(page)
    for before, after in (("approve", "decline"), ("decline", "approve")):
        pick(page, "Change of decision", f"{before} → {after}")
        lost = [(model.predict(X.assign(income=n)) == after) & (X.income < n) for n in range(21)]
        n_rows = ((model.predict(X) == before) & np.any(lost, axis=0)).sum()
        said = f"For {n_rows} of 300 test rows, a higher income turns {before} into {after}."
        expect(page.get_by_text(said).first).to_be_visible()
        expect(page.get_by_text(f"such a value turns {before} into {after}")).to_be_visible()
    expect(page.get_by_text("hurt")).to_have_count(0)


def test_two_versions_are_named_share_the_cutoff_and_can_be_swapped(page, loans, expect):
    X, old, new = loans
    choose(page, "Cut-off")
    page.get_by_role("spinbutton", name="Cut-off").fill("0.2")
    page.keyboard.press("Enter")
    settled(page)
    open_page(page, "Audit")
    page.get_by_text("Two versions", exact=True).click()
    give(page, "The other model", "june.pkl", pickle.dumps(new))
    rule = "deciding by cut-off 0.2 for class decline."
    before, after = (model.predict_proba(X)[:, 1] >= 0.2 for model in (old, new))
    expect(page.get_by_text(f"Old model: may.pkl, {rule}")).to_be_visible()
    expect(page.get_by_text(f"New model: june.pkl, {rule}")).to_be_visible()
    expect(page.get_by_text(f"changes for {(before != after).sum()} of 300")).to_be_visible()
    moves = page.get_by_test_id("stTable").filter(has_text="approve").first
    expect(moves).to_contain_text(f"approvedecline{(~before & after).sum()}")

    choose(page, "Swap old and new")
    expect(page.get_by_text(f"Old model: june.pkl, {rule}")).to_be_visible()
    expect(moves).to_contain_text(f"declineapprove{(~before & after).sum()}")

    choose(page, "Same rule for both")
    expect(page.get_by_text("june.pkl, deciding by its own prediction.")).to_be_visible()
    n_changed = (before != (new.predict(X) == "decline")).sum()
    expect(page.get_by_text(f"changes for {n_changed} of 300")).to_be_visible()
