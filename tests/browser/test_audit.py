from pathlib import Path

import pytest

from tests.browser.steps import choose, settled


def click_figure(page, row):
    """The survey is drawn on a canvas. Its last column is "Less hurts"."""
    settled(page)
    box = page.get_by_test_id("stDataFrame").bounding_box()
    x, y = box["x"] + box["width"] - 20, box["y"] + 48 + 26 * row
    page.mouse.move(x, y, steps=3)
    page.mouse.click(x, y, delay=100)


def test_from_the_survey_to_a_refutation_to_the_report_and_slices(page, server, expect):
    page.goto(f"{server}/audit")
    expect(page.get_by_text("“The decision ignores island”")).to_be_visible()
    expect(page.get_by_text("does not rule out proxies")).to_be_visible()
    click_figure(page, 2)
    expect(page.get_by_text("“Lowering flipper length")).to_be_visible()
    click_figure(page, 1)
    expect(page.get_by_text("“Lowering bill length")).to_be_visible()
    expect(page.get_by_test_id("stImage").locator("img")).to_be_in_viewport()

    page.get_by_role("button", name="Add to the report").click()
    expect(page.get_by_role("button", name="Clear 1 finding")).to_be_visible()
    settled(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the audit").click()
    report = Path(download.value.path()).read_text("utf-8")
    assert "Lowering bill length" in report and "Every feature, on the data" in report

    page.get_by_role("button", name="Open in Slices").click()
    expect(page.get_by_role("combobox", name="Across")).to_have_value("bill length (mm)")


@pytest.mark.slow
def test_two_versions(page, server, expect):
    page.goto(f"{server}/audit")
    page.get_by_text("Two versions").click()
    choose(page, "Fewer of its trees")
    page.get_by_role("slider", name="Keep the first").press("Home")
    expect(page.get_by_text("is the first 1 of the forest's 10 trees")).to_be_visible()
    expect(page.get_by_text("% change").first).to_be_in_viewport()
