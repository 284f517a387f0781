from pathlib import Path

import pytest

import bornagain
from tests.browser.server import serve
from tests.browser.steps import open_page, pick_sample, settled


@pytest.fixture
def server(browser):
    """One whose search for rules is soon over."""
    with serve(BORNAGAIN_TIME_LIMIT="10") as address:
        yield address


@pytest.mark.slow
def test_from_a_large_forest_to_a_rule_its_outline_and_an_edit(page, server, expect):
    page.goto(f"{server}/forest")
    page.get_by_text("trees became one").first.wait_for()
    settled(page)
    pick_sample(page, "Loans")
    expect(page.get_by_text("proven rules cover")).to_be_visible()
    page.locator(".st-key-rule-0 button").click()
    expect(page.get_by_role("heading", name="Proven rules")).to_be_in_viewport()

    settled(page)  # the list is final
    page.locator(".st-key-rule-1 button").click()
    expect(page.get_by_text("Rule 2 covers")).to_be_visible()
    page.get_by_role("button", name="Download", exact=True).click()
    page.get_by_role("radio", name="Rules", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").click()
    page.keyboard.press("Escape")
    n_rules = len(bornagain.load_rules(Path(download.value.path())))
    expect(page.locator("[class*=st-key-rule-card-]")).to_have_count(n_rules)

    page.get_by_role("button", name="Outline in Slices").click()
    expect(page.get_by_text("Rule 2 is outlined")).to_be_visible()
    expect(page.locator("path.js-line[style*='rgb(91, 33, 182)']").first).to_be_attached()
    open_page(page, "Explain")
    expect(page.get_by_text("covers this case too")).to_be_visible()

    open_page(page, "Rules")
    page.locator(".st-key-edit-rule button").click()
    check = page.get_by_role("button", name="Check this rule")
    check.click()
    expect(page.get_by_text("Proven:")).to_be_visible()
    bounds = page.get_by_test_id("stMain").get_by_role("spinbutton")
    bound = next(each for each in bounds.all() if each.input_value())
    bound.fill("")
    bound.press("Enter")
    expect(page.get_by_text("Proven:")).to_be_hidden()
    check.click()
    expect(page.get_by_text("Counterexample.")).to_be_visible()  # no bound is needless
