"""Searching again for a large forest, in a real browser."""

import re

import pytest

from tests.browser.server import serve
from tests.browser.steps import open_page, pick_sample, settled


@pytest.mark.slow
def test_a_resized_tree_comes_to_rest_after_search_again(page, expect):
    with serve(BORNAGAIN_TIME_LIMIT="10") as address:
        page.goto(f"{address}/forest")
        page.get_by_text("10 trees became one").wait_for()
        settled(page)
        pick_sample(page, "Loans")
        page.get_by_role("link", name=re.compile("See all|Open the Rules page")).wait_for()
        open_page(page, "Compare")
        leaves = page.get_by_role("slider", name="Leaves of an approximate tree")
        for shown in ("24", "16"):
            leaves.press("ArrowLeft")
            page.get_by_test_id("stSliderThumbValue").filter(has_text=shown).wait_for()
        tile = page.locator(".st-key-tile-main").first  # a rerun briefly shows two
        expect(tile).to_contain_text("16 leaves")
        settled(page)

        page.locator(".st-key-again-main button").click()
        expect(tile).to_contain_text("Cancel")
        settled(page)
        expect(tile).to_contain_text("16 leaves")
        expect(page.get_by_text("So far")).to_have_count(0)
