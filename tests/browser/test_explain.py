import pandas as pd
import pytest

from tests.browser.steps import open_page, pick_sample, settled


def add(page, title, feature):
    box = page.get_by_role("combobox", name=title)
    box.click()
    box.press_sequentially(feature)
    page.get_by_role("option", name=feature).click()
    box.blur()
    settled(page)


def open_tables(page):
    page.get_by_role("button", name="Download", exact=True).filter(visible=True).first.click()
    page.get_by_text("Tables", exact=True).click()
    settled(page)


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    page.keyboard.press("Escape")
    settled(page)
    return pd.read_csv(download.value.path())


def downloaded_changes(page):
    open_tables(page)
    return downloaded(page, "Changes as CSV")


@pytest.mark.slow
def test_drivers_are_drawn_and_every_rows_main_factors_download(page, server, expect):
    page.goto(f"{server}/forest")
    expect(page.get_by_text("On average, the probability of")).to_be_visible()
    page.get_by_role("combobox", name="How one feature pushes").click()
    page.get_by_role("option", name="island").click()
    expect(page.get_by_text("where island is")).to_be_visible()
    open_page(page, "Explain")
    expect(page.locator(".js-plotly-plot").get_by_text("The average case")).to_be_visible()
    settled(page)
    open_tables(page)
    page.get_by_role("button", name="Find the main factors").click()
    table = downloaded(page, "Download the main factors")
    assert len(table) == 342 and set(table["rows"]) == {"training", "test"}
    sums = table.filter(like="shap_").sum(axis=1) + table["base"]
    assert sums.tolist() == pytest.approx(table["output"].tolist(), abs=1e-9)


@pytest.mark.slow
def test_changes_keep_to_the_controls_download_and_get_another_decision(page, server, expect):
    page.goto(f"{server}/forest")
    pick_sample(page, "German credit")
    expect(page.get_by_text("good or a bad risk")).to_be_visible()
    settled(page)
    open_page(page, "Explain")
    expect(page.get_by_role("button", name="Proven cheapest")).to_be_visible()
    settled(page)
    free = downloaded_changes(page)
    assert len(free) > 1 and free["proven"].all() and free["cost"].is_monotonic_increasing
    assert (free.filter(like="new: ").notna().sum() == 1).all()

    first = free["change"][0].split(":")[0]
    add(page, "Lock features", first)
    page.get_by_role("button", name="Limits and costs").click()
    add(page, "Can only go down", "amount (DM)")
    page.get_by_role("heading", name="Explain one decision").click()
    amount = float(page.get_by_role("spinbutton", name="amount (DM)").input_value())
    limited = downloaded_changes(page)
    assert f"new: {first}" not in limited
    assert not (limited.get("new: amount (DM)", pd.Series()) > amount).any()

    page.get_by_role("button", name="Try it").filter(visible=True).click()
    heading = page.get_by_role("heading", name="The forest says")
    expect(heading).to_contain_text(limited["new_prediction"][0])
