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


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").filter(visible=True).click()
    return pd.read_csv(download.value.path())


@pytest.mark.slow
def test_changes_keep_to_the_controls_download_and_get_another_decision(page, server, expect):
    page.goto(f"{server}/forest")
    pick_sample(page, "German credit")
    expect(page.get_by_text("good or a bad risk")).to_be_visible()
    settled(page)
    open_page(page, "Explain")
    expect(page.get_by_role("tab", name="Cheapest")).to_be_visible()
    settled(page)
    free = downloaded(page)
    assert len(free) > 1 and free["proven"].all() and free["cost"].is_monotonic_increasing
    assert (free.filter(like="new: ").notna().sum() == 1).all()

    first = free["change"][0].split(":")[0]
    add(page, "Lock features", first)
    page.get_by_role("button", name="Limits and costs").click()
    add(page, "Can only go down", "amount (DM)")
    page.get_by_role("heading", name="Explain one decision").click()
    amount = float(page.get_by_role("spinbutton", name="amount (DM)").input_value())
    limited = downloaded(page)
    assert f"new: {first}" not in limited
    assert not (limited.get("new: amount (DM)", pd.Series()) > amount).any()

    page.get_by_role("button", name="Try it").filter(visible=True).click()
    heading = page.get_by_role("heading", name="The forest says")
    expect(heading).to_contain_text(limited["new_prediction"][0])
