"""The Compare page on a projector."""

import re

import pytest

from tests.browser.steps import choose, settled

_SMALLEST_TEXT = """texts => Math.min(...texts.map(
    text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""
_SHARE_OF_STAGE = """scene => {
    const [inner, outer] = [scene, scene.parentNode].map(each => each.getBoundingClientRect());
    const inside = inner.left >= outer.left && inner.right <= outer.right;
    return inside ? Math.max(inner.width / outer.width, inner.height / outer.height) : 0;
}"""


def view(page, name):
    page.get_by_test_id("stMain").get_by_role("radio", name=name).click()


def smallest_text(page, picture):
    page.locator(f"{picture} text").first.wait_for()
    return page.locator(f"{picture} text").evaluate_all(_SMALLEST_TEXT)


def table_row(page, title):
    return page.get_by_test_id("stTable").get_by_role("row").filter(has_text=title)


@pytest.mark.slow
def test_all_four_fit_on_the_screen_and_any_one_enlarges(page, server, expect):
    page.goto(f"{server}/compare")
    expect(page.locator(".sketch")).to_have_count(4)
    settled(page)
    for name, title in [(t.lower(), t) for t in ("Forest", "Pruned", "Heuristic")] + [
        ("main", "Exact")
    ]:
        tile = page.locator(f".st-key-tile-{name}")
        expect(tile).to_be_in_viewport(ratio=1)
        n_leaves = int(table_row(page, title).locator("td").nth(3).inner_text())
        expect(tile.locator(".end")).to_have_count(n_leaves)
    expect(page.locator(".tile-legend")).to_be_in_viewport(ratio=1)
    assert smallest_text(page, ".sketch") >= 11

    viewer = page.locator(".viewer").first  # a tab below has another
    page.get_by_role("button", name="Tree 7").click()
    expect(page.get_by_text("Tree 7 of 10")).to_be_visible()
    assert smallest_text(viewer, ".stage") >= 11
    view(page, "Side by side")
    page.get_by_label("Enlarge the exact tree").click()
    expect(viewer.locator(".size")).to_have_text(f"{n_leaves} leaves")
    settled(page)
    expect(viewer).to_be_in_viewport(ratio=1)
    assert viewer.locator(".leaf").count() >= 5 and smallest_text(viewer, ".stage") >= 11

    viewer.get_by_label("Zoom out").click(click_count=2)
    for _ in ("into full screen", "and out of it"):
        viewer.get_by_label("Full screen").click()
        scene = viewer.locator(".scene").element_handle()
        page.wait_for_function(f"scene => ({_SHARE_OF_STAGE})(scene) > 0.8", arg=scene)
        viewer.get_by_label("Zoom in").click(click_count=2)


@pytest.mark.slow
def test_a_single_view_follows_the_search_and_the_region(page, server, expect):
    page.goto(f"{server}/compare")
    expect(page.locator(".sketch")).to_have_count(4)
    view(page, "Forest")
    page.get_by_text("Tree 1 of 10").wait_for()
    settled(page)
    before = table_row(page, "Exact tree").inner_text()
    choose(page, "Fewest leaves")
    expect(table_row(page, "Exact tree")).not_to_have_text(before, use_inner_text=True)
    expect(table_row(page, "Pruned tree")).to_contain_text("Identical on the data")
    settled(page)

    page.get_by_role("tab", name="What pruning removes").click()
    pruning = page.get_by_role("tabpanel")
    expect(pruning.locator(".legend")).to_contain_text("removed by pruning")
    expect(pruning.locator(".leaf.removed").first).to_be_visible()
    expect(pruning.locator(".leaf.removed").filter(has_not_text="no rows")).to_have_count(0)
    expect(pruning.locator(".node.removed .mix")).to_have_count(0)

    page.get_by_role("combobox", name=re.compile("Features to limit")).click()
    page.get_by_role("option", name="island").click()
    page.keyboard.press("Escape")
    settled(page)
    choose(page, "Fix all others at a typical value")
    expect(table_row(page, "Pruned tree")).to_contain_text("No rows in the region")
