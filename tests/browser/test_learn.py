import re

import pytest

from bornagain.ui.learn.place import SLIDES
from tests.browser.steps import settled

OVERFLOW = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    return Math.max(main.scrollHeight - main.clientHeight, main.scrollWidth - main.clientWidth);
}"""


def button(page, label):
    return (
        page.get_by_role("button", name=re.compile(rf"\b{label}\b")).locator("visible=true").first
    )


@pytest.mark.slow
def test_the_whole_lesson_fits_a_projector_and_needs_no_network(page, server, expect):
    errors = []
    page.route(re.compile(f"^(?!{re.escape(server)})http"), lambda route: route.abort())
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(f"{server}/learn")
    for step, part in SLIDES:
        slide = page.locator(f".st-key-slide-{step}-{part}")
        expect(slide.locator(".board svg, .js-plotly-plot").first).to_be_visible()
        expect(page).to_have_url(re.compile(f"step={step}&example=first(&part={part})?$"))
        settled(page)
        page.wait_for_function(f"({OVERFLOW})() <= 0")
        page.keyboard.press("PageDown")
    assert errors == []


@pytest.mark.slow
def test_a_link_opens_its_step_and_example_and_the_back_button_returns_to_it(page, server, expect):
    page.goto(f"{server}/learn?step=5&example=five-trees")
    expect(page.get_by_text("Fewest leaves: depth 5, 9 leaves")).to_be_visible()
    button(page, "Next").click()
    expect(page.get_by_text("Some regions hold no data")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("Fewest leaves: depth 5, 9 leaves")).to_be_visible()


def test_the_program_steps_by_key_and_plays_to_its_tree(page, server, expect):
    page.goto(f"{server}/learn?step=3&example=tiny")
    active = page.locator(".listing .active")
    expect(active).to_contain_text("drop hyperplanes")
    expect(button(page, "Forward")).to_be_enabled()
    page.keyboard.press("ArrowRight")
    expect(active).to_contain_text("lower, upper = 0")
    button(page, "Forward").click()
    expect(page.locator(".board .trying")).to_have_count(1)
    button(page, "Read out").click()
    expect(page.locator(".viewer .leaf")).to_have_text(["?", "?"])
    page.get_by_text("Fast", exact=True).click()
    button(page, "Play").click()
    expect(page.get_by_text("Identical, proven smallest")).to_be_visible()
    expect(page.locator(".viewer .leaf")).to_have_count(4)
    expect(button(page, "Play")).to_be_visible()


@pytest.mark.slow
def test_a_student_cuts_by_mouse_and_by_keyboard(page, server, expect):
    def cut(name):
        return page.get_by_role("button", name=f"Cut {name}", exact=True)

    page.goto(f"{server}/learn?step=4&example=first")
    expect(cut("y ≤ 4 in the whole space")).to_be_attached()
    line = cut("y ≤ 4 in the whole space").bounding_box()
    page.mouse.click(line["x"] + 0.15 * line["width"], line["y"] + line["height"] / 2)
    for name in (
        "x ≤ 3 in y > 4",
        "y ≤ 6 in x > 3 and y > 4",
        "x ≤ 5 in x > 3 and 4 < y ≤ 6",
        "x ≤ 7 in x > 5 and 4 < y ≤ 6",
    ):
        cut(name).press("Enter")
    expect(page.get_by_text("depth 5, 6 leaves. No tree has fewer leaves.")).to_be_visible()


@pytest.mark.slow
def test_a_clicked_leaf_shows_its_region(page, server, expect):
    page.goto(f"{server}/learn?step=1")
    page.locator(".viewer .leaf").first.click()
    # The first leaf is x ≤ 3: three tenths of the width, and all of the height.
    expect(page.locator(".board .region")).to_have_attribute("width", "30.000%")
    expect(page.locator(".board .region")).to_have_attribute("height", "100.000%")


@pytest.mark.slow
def test_two_clicked_cells_span_a_region(page, server, expect):
    page.goto(f"{server}/learn?step=2")
    page.get_by_role("button", name="Cell x ≤ 3 and y ≤ 4").click()
    expect(page.get_by_text("has 1 cell, of one class")).to_be_visible()
    page.get_by_role("button", name="Cell x > 7 and y > 8").click()
    expect(page.get_by_text("has 16 cells, of different classes")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize("height", [620, 1080])
def test_the_figure_fills_the_window(page, server, height):
    page.set_viewport_size({"width": 1280, "height": height})
    page.goto(f"{server}/learn?step=4")
    bottom = "board => innerHeight - board.getBoundingClientRect().bottom"
    board = page.locator(".board").element_handle()
    page.wait_for_function(f"board => Math.abs(({bottom})(board) - 50) < 40", arg=board)


@pytest.mark.slow
def test_a_presenters_keys_work_whatever_was_used_last(page, server, expect):
    def press(key):
        settled(page)
        page.keyboard.press(key)

    page.goto(f"{server}/learn?step=3&example=first")
    position = page.get_by_test_id("stSliderThumbValue").first

    def pick_example():
        page.get_by_role("combobox", name="Example").click()
        page.get_by_role("option", name="Tiny").click()

    for use in (
        page.get_by_text("Memoisation").click,
        pick_example,
        page.get_by_text("Fast").click,
    ):
        use()
        settled(page)
        before = int(position.inner_text())
        for key, expected in (("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)):
            press(key)
            expect(position).to_have_text(str(before + expected))
    page.get_by_text("2 Cells").click()
    expect(page.get_by_text("Hyperplanes, cells and regions")).to_be_visible()
    press("PageDown")
    expect(page.get_by_text("Cells and regions multiply")).to_be_visible()
    settled(page)
    page.get_by_role("slider").first.focus()
    press("PageDown")
    expect(page).to_have_url(re.compile("step=3"))
