"""How long the tree viewer takes to open and to unfold trees of growing size.

Run `python -m benchmarks.viewer` with Chromium on PATH. The aim is 2,000 leaves within 1 s.
"""

import time

import numpy as np
from markupsafe import Markup
from playwright.sync_api import Page, sync_playwright

from bornagain.figures.tree import draw
from bornagain.figures.tree_viewer import viewer_html
from bornagain.model.features import Domain
from bornagain.model.guarantee import Claim
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.region import Region
from bornagain.model.tree import Tree
from bornagain.text.conditions import Wording
from tests.browser.server import find_chromium

N_FEATURES = 8
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def random_tree(n_leaves: int, deep: bool) -> Tree:
    """A full tree or a single long path, with random tests and three classes."""
    generator, node = np.random.default_rng(0), np.arange(2 * n_leaves - 1)
    splits = (node % 2 == 0) & (node < node[-1]) if deep else node < n_leaves - 1
    left = node + 1 if deep else 2 * node + 1
    nodes, _ = Nodes.checked(
        left=np.where(splits, left, LEAF),
        right=np.where(splits, left + 1, LEAF),
        feature=generator.integers(N_FEATURES, size=len(node)),
        threshold=generator.normal(size=len(node)),
        missing_left=np.zeros(len(node), bool),
        n_features=N_FEATURES,
        place="The random tree",
    )
    labels = np.where(nodes.is_leaf, generator.integers(3, size=len(node)), LEAF)
    return Tree(nodes, labels, ("a", "b", "c"), Region.whole(Domain.unnamed(N_FEATURES)), Claim())


def seconds(page: Page, tree: Tree, rows: np.ndarray) -> np.ndarray:
    """In Python, in the browser until the first frame, and to unfold everything."""
    marks = [time.perf_counter()]
    markup = viewer_html(draw(tree, Wording(tree.domain, rows)), "tree", Markup())
    marks.append(time.perf_counter())
    page.set_content(markup)
    page.locator(".node").first.wait_for()
    page.evaluate(NEXT_FRAME)
    marks.append(time.perf_counter())
    page.get_by_label("Unfold all").dispatch_event("click")
    page.evaluate(NEXT_FRAME)
    return np.diff([*marks, time.perf_counter()])


def main() -> None:
    rows = np.random.default_rng(1).normal(size=(5000, N_FEATURES))
    print("| Leaves | Depth | Python, s | Browser, s | Open, s | Unfold all, s |")
    print("| --- | --- | --- | --- | --- | --- |")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for n_leaves, deep in ((100, False), (2000, False), (10**6, False), (10_000, True)):
            tree = random_tree(n_leaves, deep).counted(rows)
            python, shown, unfolded = np.median([seconds(page, tree, rows) for _ in range(3)], 0)
            times = " | ".join(f"{s:.2f}" for s in (python, shown, python + shown, unfolded))
            print(f"| {n_leaves:,} | {tree.depth:,} | {times} |")


if __name__ == "__main__":
    main()
