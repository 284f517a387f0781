"""What a visitor does in the browser, for the tests and the benchmark."""

_QUIET = """() => {
    const idle = "[data-test-script-state=notRunning]";
    const busy = "[class*=st-key-job-], [data-stale=true], [data-testid=stSkeleton]";
    const quiet = document.querySelector(idle) && !document.querySelector(busy);
    window.quietSince = quiet ? (window.quietSince ?? performance.now()) : null;
    return quiet && performance.now() - window.quietSince > 300;
}"""


def choose(page, label):
    """Click an option in the sidebar."""
    page.get_by_test_id("stSidebar").get_by_text(label, exact=True).filter(
        visible=True
    ).first.click()


def open_page(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).click()


def settled(page):
    """Wait until no run, unfinished job, or stale or loading element has been seen for a moment."""
    page.evaluate("window.quietSince = null")
    page.wait_for_function(_QUIET, polling=20)


def pick_sample(page, name):
    page.get_by_role("combobox", name="Sample").click()
    page.get_by_role("option", name=name).click()


def start_long_search(page, server):
    """Seek the fewest leaves for 100 full-grown trees on iris, and wait for the first bounds."""
    page.goto(f"{server}/compare")
    choose(page, "Fewest leaves")
    page.get_by_text("none has fewer leaves").wait_for()
    page.get_by_role("slider", name="Time limit").press("End")
    page.get_by_test_id("stSliderThumbValue").filter(has_text="600 s").wait_for()
    settled(page)
    open_page(page, "Forest")
    pick_sample(page, "Iris flowers")
    page.get_by_text("Which of three species is an iris").wait_for()
    settled(page)
    choose(page, "scikit-learn's defaults")
    page.get_by_text("best so far").wait_for()
    open_page(page, "Compare")
    page.get_by_text("Side by side").wait_for()
    page.get_by_text("best so far").first.wait_for()
