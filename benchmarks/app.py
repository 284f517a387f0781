"""Time the app in Chromium: its starts, a large tree, and Cancel.

Run `python -m benchmarks.app` from the project's root, on a machine that is doing nothing else.
It needs Playwright, and Chromium on PATH.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, expect, sync_playwright

from benchmarks.first_compile import fill_cache
from tests.browser.server import CHROMIUMS, find_chromium, serve
from tests.browser.steps import open_page, pick_sample, settled, start_long_search

FIRST_RESULT = "became one"  # on the Forest page, for the first sample
FIRST_TREE = "[class*=st-key-overview-tree] svg text"
COMPILED_BY = 30  # seconds after the command is given
LATER_PAGES = ("explain", "audit", "compare", "slices", "learn", "rules", "forest")
RUNNERS = ("bornagain.ui.server", "streamlit")


def report(what: str, since: float, target: float | None = None) -> None:
    wanted = "" if target is None else f" (target {target:g} s)"
    print(f"{what}: {time.monotonic() - since:.2f} s{wanted}", flush=True)


@contextmanager
def tab(browser: Browser) -> Iterator[Page]:
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


def first_start(browser: Browser) -> None:
    """A fresh install. One visitor opens the app at once, and every page 30 s after the start.

    The opening sample's forest is small enough to do without most kernels. With a larger one, a
    page can still wait for those that are listed as late.
    """
    with tempfile.TemporaryDirectory() as cache, tab(browser) as page:
        launched, launched_at = time.monotonic(), time.time()
        with serve(NUMBA_CACHE_DIR=cache) as server:
            report("Fresh install, until the server listens", launched)
            opened = time.monotonic()
            page.goto(server)
            page.locator(FIRST_TREE).first.wait_for()
            report("From then to the first tree", opened, 6)
            time.sleep(max(0, launched + COMPILED_BY - time.monotonic()))
            for title in map(str.capitalize, LATER_PAGES):
                opened = time.monotonic()
                open_page(page, title)
                expect(page).to_have_title(re.compile(title), timeout=120_000)
                settled(page)
                report(f"{title}, opened at {opened - launched:.0f} s, until it is whole", opened)
            while any(map(_is_compiling, psutil.Process().children(recursive=True))):
                time.sleep(0.2)
        ready = {path.name: path.stat().st_mtime - launched_at for path in Path(cache).iterdir()}
    late = [name.split("-")[0] for name, seconds in ready.items() if seconds > COMPILED_BY]
    print(
        f"The last of {len(ready)} kernels was compiled {max(ready.values()):.1f} s after the "
        f"start (target {COMPILED_BY} s). Later than that: {', '.join(late) or 'none'}"
    )


def _is_compiling(process: psutil.Process) -> bool:
    """Only the server's two compiling processes run at the lowest priority."""
    with suppress(psutil.Error):
        return process.nice() == 19 and process.status() != psutil.STATUS_ZOMBIE
    return False


def warm_start(browser: Browser) -> None:
    for runner in RUNNERS:
        _time_start(browser, runner)


def _time_start(browser: Browser, runner: str) -> None:
    launched = time.monotonic()
    with serve(runner) as server:
        report(f"Warm start by {runner}, until the server listens", launched)
        for visitor in ("Warm start", "A second visitor"):
            with tab(browser) as page:
                opened = time.monotonic()
                page.goto(server)
                page.get_by_text(FIRST_RESULT).first.wait_for()
                report(f"{visitor}, from opening the page to the first result", opened, 4)
                page.locator(FIRST_TREE).first.wait_for()
                report("The same, until its tree is drawn", opened)


def large_tree(browser: Browser) -> None:
    """The paper's heuristic gives about a thousand leaves for a default forest on iris."""
    with serve() as server, tab(browser) as page:
        start_long_search(page, server)
        page.locator(".st-key-cancel-main button").click()
        settled(page)
        caption = page.locator(".st-key-tile-heuristic").get_by_text(re.compile(r"\d leaves"))
        size = caption.first.inner_text()
        clicked = time.monotonic()
        page.get_by_test_id("stMain").get_by_role("radio", name="Heuristic", exact=True).click()
        page.locator("[class*=st-key-tree-heuristic] svg text").first.wait_for()
        report(f"Opening a large tree ({size})", clicked, 1)


def cancel(browser: Browser) -> None:
    with serve() as server, tab(browser) as page:
        start_long_search(page, server)
        open_page(page, "Forest")
        page.locator(".st-key-forest-title").wait_for()
        _time_cancel(page, "searching")
    with (
        tempfile.TemporaryDirectory() as empty,
        serve(NUMBA_CACHE_DIR=empty) as server,
        tab(browser) as page,
    ):
        page.goto(server)
        pick_sample(page, "Loans")  # too large to do without compiling
        page.get_by_text("Approve or decline").wait_for()
        _time_cancel(page, "preparing the engine")


def _time_cancel(page: Page, phase: str) -> None:
    job = page.locator(".st-key-job-main")
    job.get_by_text(phase).wait_for()
    clicked = time.monotonic()
    job.get_by_role("button", name="Cancel").click()
    job.wait_for(state="detached")
    report(f"Cancel while {phase}", clicked, 2)


def main() -> None:
    parts: dict[str, Callable[[Browser], None]] = {
        part.__name__: part for part in (first_start, warm_start, large_tree, cancel)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    chosen = parser.parse_args().only
    executable = find_chromium()
    if executable is None:
        parser.error(f"Chromium is not on PATH under any of the names {', '.join(CHROMIUMS)}.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        if chosen != ["first_start"]:
            fill_cache()
        for name in chosen:
            parts[name](browser)


if __name__ == "__main__":
    main()
