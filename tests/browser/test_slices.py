import re

import numpy as np
import pandas as pd
import pytest

from tests.browser.steps import choose, open_page, pick_sample, settled

NAMES = ['a<b & "c"', "![x](y)", "年龄"]
CLASSES = ['<a href="y">no</a>', "**yes** $1$"]


def panel_at(page, x, y, panel=0):
    """The pixel at shares of a panel's width and height, once the chart has stopped changing."""
    settled(page)
    while not (frame := page.locator(".nsewdrag").nth(panel).bounding_box()):
        pass
    return frame["x"] + x * frame["width"], frame["y"] + (1 - y) * frame["height"]


def window(page, axis):
    settled(page)  # until a run ends, the chart before it stays in the page, hidden
    return page.locator(".js-plotly-plot").evaluate(f"plot => plot.layout.{axis}.range")


def open_sample(page, server, expect):
    page.goto(f"{server}/forest")
    pick_sample(page, "Picnic weather")
    expect(page.get_by_text("Picnic or stay in")).to_be_visible()
    settled(page)
    open_page(page, "Slices")
    expect(page.locator(".nsewdrag")).to_have_count(4)


@pytest.mark.slow
def test_from_a_sample_to_a_cell_to_its_explanation(page, server, expect):
    open_sample(page, server, expect)
    chart = page.get_by_test_id("stPlotlyChart")
    for title in ("Forest", "Exact tree", "Pruned tree", "Heuristic tree"):
        expect(chart.get_by_text(title, exact=True)).to_be_visible()
    across = page.get_by_role("combobox", name="Across").input_value()
    field = page.get_by_role("spinbutton", name=across)
    low, high = window(page, "xaxis")

    page.mouse.click(*panel_at(page, 0.03, 0.97, panel=3))
    expect(page.locator('input[placeholder="Your own values"][value=""]')).to_have_count(1)
    settled(page)
    details = page.locator(".st-key-slice-details")
    expect(details.get_by_role("img", name=re.compile(r"^Tree \d+: "))).to_have_count(10)
    expect(details).to_contain_text(re.compile(r"The forest says ■\sstay in"))
    clicked = field.input_value()
    assert abs(float(clicked) - (low + 0.03 * (high - low))) < 0.02 * (high - low)
    expect(page.locator(".st-key-slice-viewer .lit").first).to_be_attached()

    details.get_by_role("button", name="Explain this case").click()
    expect(
        page.get_by_text(re.compile(r"The exact tree says ■\sstay in .*because"))
    ).to_be_visible()
    expect(field).to_have_value(clicked)
    expect(page.get_by_role("button", name="Proven cheapest")).to_be_visible()
    expect(page.get_by_text(re.compile(r"always says ■\sstay in"))).to_be_visible()
    page.get_by_role("button", name="Try it").first.click()
    expect(page.get_by_role("heading", name=re.compile(r"says ■\spicnic"))).to_be_visible()


@pytest.mark.slow
def test_a_dragged_region_gets_its_own_tree_and_zooms(page, server, expect):
    open_sample(page, server, expect)
    low, high = window(page, "xaxis")
    page.mouse.move(*panel_at(page, 0.2, 0.1))
    page.mouse.down()
    page.mouse.move(*panel_at(page, 0.7, 0.8), steps=4)
    page.mouse.up()
    details = page.locator(".st-key-slice-details")
    for text in ("This region", "Not homogeneous", "Lower left corner", "Upper right corner"):
        expect(details).to_contain_text(text)
    expect(page.get_by_text("Exact tree of this region")).to_be_visible()
    details.get_by_role("button", name="Zoom in").click()
    expect(page.get_by_role("button", name="Zoom out")).to_be_visible()
    page.wait_for_function(
        "low => document.querySelector('.js-plotly-plot')?.layout.xaxis.range[0] > low", arg=low
    )
    for axis in ("xaxis", "xaxis4"):
        shares = (np.array(window(page, axis)) - low) / (high - low)
        assert np.allclose(shares, [0.2, 0.7], atol=0.01)


@pytest.mark.slow
def test_names_are_literal_in_plotly_and_on_both_pages(page, server, expect):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 10, (200, 3)), columns=NAMES)
    frame["kind"] = np.array(CLASSES)[(frame[NAMES[:2]] > 3).all(axis=1).astype(int)]
    content = frame.to_csv(index=False).encode()
    page.goto(f"{server}/forest")
    choose(page, "Your table")
    page.locator("input[type=file]").set_input_files(
        {"name": "odd.csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(page.get_by_text("became one").first).to_be_visible()
    open_page(page, "Slices")
    expect(page.locator(".nsewdrag")).to_have_count(4)
    chart = page.get_by_test_id("stPlotlyChart")
    for text in (*NAMES[:2], *CLASSES):
        expect(chart.get_by_text(text, exact=True).first).to_be_visible()
    page.mouse.move(*panel_at(page, 0.9, 0.9, panel=1), steps=3)
    for text in (*NAMES[:2], CLASSES[1]):
        expect(chart.locator(".hovertext")).to_contain_text(text)
    page.get_by_role("combobox", name="Up").click()
    page.get_by_role("option", name=NAMES[2]).click()
    expect(chart.get_by_text(NAMES[2], exact=True).first).to_be_visible()
    assert chart.locator("svg a").count() == 0

    open_page(page, "Explain")
    expect(page.get_by_text("always says")).to_be_visible()
    for text in (*NAMES, *CLASSES):
        expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()
    assert [url for url in requests if url.endswith("/y")] == []


LABELS = """axis => [...document.querySelectorAll(`.${axis}tick text`)].map(text => {
    const { left, top, width, height } = text.getBoundingClientRect();
    return [text.textContent, axis == "x" ? left + width / 2 : top + height / 2];
})"""


@pytest.mark.slow
def test_every_category_has_its_own_label_and_zooming_narrows_them(page, server, expect):
    rng = np.random.default_rng(0)
    wards = [f"Outpatient department of the district, ward {n:02}" for n in range(30)]
    codes = rng.integers(0, 30, (2, 900))
    frame = pd.DataFrame({"from": np.take(wards, codes[0]), "to": np.take(wards, codes[1])})
    frame["kind"] = np.where((codes % 7 == 0).any(axis=0), "urgent", "routine")
    page.goto(f"{server}/forest")
    choose(page, "Your table")
    page.locator("input[type=file]").set_input_files(
        {"name": "w.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()}
    )
    expect(page.get_by_text("became one").first).to_be_visible()
    open_page(page, "Slices")
    expect(page.locator(".nsewdrag")).to_have_count(4)
    settled(page)
    for axis in "xy":
        texts, places = zip(*page.evaluate(LABELS, axis), strict=True)
        assert [text[-7:] for text in texts] == [ward[-7:] for ward in wards]
        assert np.abs(np.diff(places)).min() >= 11
    page.mouse.move(*panel_at(page, 0.35, 0.85))
    page.mouse.down()
    page.mouse.move(*panel_at(page, 0.45, 0.95), steps=4)
    page.mouse.up()
    details = page.locator(".st-key-slice-details")
    details.get_by_role("button", name="Zoom in").click()
    expect(details).to_contain_text("This cell")
    assert (window(page, "xaxis"), window(page, "yaxis")) == ([9.5, 13.5], [24.5, 28.5])
