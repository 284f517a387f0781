"""A forest without an identical tree, in a real browser."""

import re

import pytest

from tests.browser.steps import open_page, pick_sample, settled


def leaves_shown(page):
    return page.locator(".viewer .size").first


@pytest.mark.slow
def test_the_tree_leads_and_its_size_is_chosen_by_mouse_or_keyboard(page, server, expect):
    page.goto(f"{server}/forest")
    page.get_by_text("10 trees became one").first.wait_for()
    settled(page)
    pick_sample(page, "Loans")
    page.get_by_text("Click a point to see that tree").wait_for()
    settled(page)
    expect(page.locator(".st-key-verdict")).to_contain_text("gives the model's answer on")
    for part in (".st-key-verdict", ".viewer"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)

    points = page.locator("[class*=st-key-size-curve] .scatterlayer").first.locator(".point")
    sizes = page.locator("[class*=st-key-size-curve] .js-plotly-plot").evaluate("p => p.data[0].x")
    points.nth(2).scroll_into_view_if_needed()
    points.nth(2).hover(force=True)
    page.locator(".hovertext").wait_for()
    points.nth(2).click(force=True)
    expect(leaves_shown(page)).to_have_text(f"{sizes[2]} leaves")
    settled(page)
    page.get_by_role("slider", name=re.compile("^Leaves")).press("ArrowRight")
    expect(leaves_shown(page)).to_have_text(f"{sizes[3]} leaves")

    open_page(page, "Compare")
    expect(page.locator(".sketch")).to_have_count(4)
    settled(page)
    expect(page.locator(".st-key-tile-main")).to_contain_text(f"{sizes[3]} leaves")
    guarantees = {
        "main": "Approximate",
        "pruned": "Identical on the data",
        "region": "Identical within a region",
    }
    for role, guarantee in guarantees.items():
        expect(page.locator(f".st-key-tile-{role}")).to_contain_text(guarantee)
        expect(page.locator(f".st-key-tile-{role}")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_a_setting_holds_on_a_page_that_is_opened_at_once(page, server, expect):
    page.goto(f"{server}/forest")
    page.get_by_text("10 trees became one").first.wait_for()
    settled(page)
    page.get_by_role("radio", name="hard").wait_for()
    page.evaluate(_CLICK_BOTH)
    expect(page.locator(".st-key-tile-forest").first).to_contain_text("The hard vote of 10 trees")


_CLICK_BOTH = """async () => {
    const named = (selector, text) =>
        [...document.querySelectorAll(selector)].find(each => each.innerText.trim() == text);
    named("[data-testid=stSidebar] button", "hard").click();
    await new Promise(done => setTimeout(done, 15));
    named("[data-testid=stTopNavLink]", "Compare").click();
}"""
