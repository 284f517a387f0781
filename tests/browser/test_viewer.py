"""The tree viewer in Streamlit and in a notebook's markup."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from bornagain.figures.tree import draw
from bornagain.figures.tree_viewer import viewer_html
from bornagain.model.guarantee import Status
from bornagain.model.tree import LeafProof
from tests.browser import server as servers
from tests.exports import trees

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def address(browser):
    settings = {
        "PYTHONPATH": str(HERE.parents[1]),
        "STREAMLIT_SERVER_ADDRESS": "localhost",
        "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(servers, "APP", HERE / "viewer_page.py")
        with servers.serve(**settings) as address:
            yield address


@pytest.fixture(autouse=True)
def no_script_errors(page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield
    assert not errors


def show(page, tree, width=1200, **marks):
    markup = viewer_html(draw(tree, **marks), "tree", "")
    page.set_content(f'<!doctype html><div style="width: {width}px">{markup}</div>')
    page.locator(".node").first.wait_for()


def node(within, number):
    return within.locator(f'.node[data-node="{number}"]')


def view(within):
    """The scene's x, y and scale."""
    script = "scene => { const m = scene.getCTM(); return [m.e, m.f, m.a] }"
    return within.locator(".scene").evaluate(script)


def boxes(locator):
    return locator.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")


def in_sight(page, locator):
    (stage,) = boxes(page.locator(".stage"))
    return all(
        stage[start] <= box[start] and box[end] <= stage[end]
        for box in boxes(locator)
        for start, end in (("left", "right"), ("top", "bottom"))
    )


def test_zoom_pan_and_fit(page):
    show(page, trees.balanced(3))
    opening = view(page)
    page.get_by_label("Zoom in").click()
    x, y, scale = view(page)
    assert scale == pytest.approx(1.4 * opening[2])
    page.mouse.move(60, 100)
    page.mouse.wheel(0, 100)  # scrolls the page, as the picture has not been clicked yet
    page.mouse.down()
    page.mouse.move(110, 130)
    page.mouse.up()
    assert view(page) == pytest.approx([x + 50, y + 30, scale])
    page.mouse.wheel(0, 100)
    page.wait_for_function(
        "([scene, was]) => scene.getCTM().a < was",
        arg=[page.locator(".scene").element_handle(), scale * 0.99],
    )
    page.get_by_label("Fit").click()
    assert view(page) == pytest.approx(opening)


def test_fold_and_unfold_by_mouse_and_keyboard(page, expect):
    show(page, trees.balanced(3))
    expect(page.locator(".node")).to_have_count(15)
    node(page, 1).click()
    expect(page.locator(".node")).to_have_count(9)
    expect(node(page, 1)).to_contain_text("+ 4 leaves")
    page.keyboard.press("Enter")
    expect(page.locator(".node")).to_have_count(15)


@pytest.mark.parametrize("width", [280, 1200])
def test_a_large_tree_opens_readable_with_its_path_lit(page, expect, width):
    tree = trees.balanced(11 if width > 500 else 6)
    show(page, tree, width, highlight=tree.apply(np.array([[21.0]]))[0])
    expect(page.locator(".leaf.lit")).to_have_count(1)
    assert view(page)[2] >= 0.6 and in_sight(page, page.locator(".leaf.lit"))
    for a, b in combinations(boxes(page.locator(".box")), 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert across < 0 or min(a["bottom"], b["bottom"]) < max(a["top"], b["top"])
    page.locator(".leaf.lit").hover()
    expect(page.locator(".tip .rule")).to_have_text("if 20.5 < x ≤ 21.5")


def test_edges_are_as_wide_as_their_rows_and_marks_are_explained(page, expect):
    tree = trees.balanced(2).counted(np.array([[0.0], [0], [0], [1]]))
    tree = replace(tree, leaf_proofs={2: LeafProof("proven"), 3: LeafProof("disproven")})
    claim = tree.claim.only(Status.APPROXIMATE)
    tree = replace(tree, claim=claim, clear=np.arange(7) == 5)
    show(page, tree, removed=np.arange(7) >= 4)
    widths = page.locator(".edge").evaluate_all(
        "all => all.map(e => +e.getAttribute('stroke-width'))"
    )
    assert widths[0] > widths[1] > widths[2] > widths[3]
    expect(page.locator(".node.removed")).to_have_count(3)
    expect(page.locator(".node.skipped")).to_have_count(1)
    expect(page.locator(".grade")).to_have_text(["✓ proven", "close call", "clear", "close call"])
    expect(page.locator(".answer")).to_have_text(["yes", "yes", "no", "no", "yes", "no"])
    expect(page.locator(".legend")).to_contain_text("removed by pruning")


@pytest.mark.parametrize("tree", [trees.balanced(16), trees.staircase(9000)], ids=["wide", "deep"])
def test_a_huge_tree_says_what_is_left_out_and_unfolds_into_few_elements(page, expect, tree):
    show(page, tree)
    expect(page.locator(".legend")).to_contain_text(f"of its {tree.n_leaves:,} leaves are left out")
    page.get_by_label("Unfold all").click()
    expect(page.locator(".size")).to_contain_text("click to zoom in")
    assert page.locator(".scene *").count() < 10


def test_a_notebook_can_show_several_trees_with_awkward_names(page, expect):
    tree = trees.hostile()
    page.set_content("".join(tree._repr_mimebundle_()["text/html"] for _ in range(2)))
    expect(page.locator(".viewer")).to_have_count(2)
    for name in trees.HOSTILE[:2]:
        expect(page.locator(".legend").last).to_contain_text(name)
    assert page.evaluate("window.hacked") is None


def test_a_leaf_click_reaches_python_and_reruns_keep_zoom_and_folds(page, expect, address):
    page.goto(address)
    first, second = page.locator(".viewer").first, page.locator(".viewer").nth(1)
    expect(page.get_by_text("Tree to download")).to_be_visible()
    expect(second.locator(".legend")).to_contain_text(trees.HOSTILE[1])
    node(first, 8).click()
    first.get_by_label("Zoom out").click()
    zoomed = view(first)
    node(first, 4).click()
    expect(page.get_by_text("leaf 4")).to_be_visible()
    expect(node(first, 8)).to_have_attribute("aria-expanded", "false")
    assert view(first) == pytest.approx(zoomed)
    page.get_by_role("button", name="Light the last leaf").click()
    expect(first.locator(".node.lit")).to_have_count(4)
    expect(page.get_by_text("leaf None")).to_be_visible()
    assert view(first)[2] == zoomed[2]


def test_a_download_gives_the_file_and_reruns_nothing(page, expect, address):
    page.goto(address)
    with page.expect_download() as download:
        page.get_by_role("button", name="SQL").first.click()
    assert download.value.suggested_filename == "parity.sql"
    assert "THEN 'even'" in Path(download.value.path()).read_text()
    paper = page.get_by_role("button", name="Paper's format").first
    expect(paper).to_be_enabled()
    page.get_by_text("Awkward").click()
    expect(paper).to_be_disabled()
    expect(page.get_by_text("Run 2,")).to_be_visible()


def test_a_download_outlasts_the_script_runs_that_come_before_it_is_fetched(page, expect, address):
    page.goto(address)
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").first.click()
    for run in (1, 2, 3):
        expect(page.get_by_text(f"Run {run},")).to_be_visible()
        page.get_by_text(("Parity", "Awkward")[run % 2], exact=True).click()
    expect(page.get_by_text("Run 4,")).to_be_visible()
    assert page.request.get(download.value.url).ok


def test_a_graded_tree_of_32_leaves_opens_whole_and_readable(page, expect):
    tree = trees.balanced(5).counted(np.arange(32.0)[:, None])
    outputs = np.tile([0.25, 0.75], (63, 1))
    clear, claim = tree.nodes.is_leaf & (np.arange(63) < 40), tree.claim.only(Status.APPROXIMATE)
    tree = replace(tree, claim=claim, outputs=outputs, clear=clear)
    markup = viewer_html(draw(tree), "tree", "", height=570)
    page.set_content(f'<!doctype html><div style="width: 1100px">{markup}</div>')
    expect(page.locator(".leaf .grade")).to_have_count(32)
    assert view(page)[2] * 15 >= 10.9 and in_sight(page, page.locator(".node"))
    for a, b in combinations(boxes(page.locator(".box")), 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert across < 0 or min(a["bottom"], b["bottom"]) <= max(a["top"], b["top"]) + 0.5
    page.locator(".leaf").first.hover()
    expect(page.locator(".tip")).to_contain_text("not proven")
    for layout in ("outline", "top-down", "sideways"):
        page.get_by_label("Switch the layout").click()
        expect(page.locator(".viewer")).to_have_attribute("data-layout", layout)
