import os

import pytest

from tests.browser.server import find_chromium, serve

PATIENCE_MS = 180_000  # a first run compiles the kernels


def _unavailable(reason):
    if os.environ.get("BORNAGAIN_REQUIRE_BROWSER") == "1":
        pytest.fail(f"{reason}, and BORNAGAIN_REQUIRE_BROWSER is set", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def browser():
    executable = find_chromium()
    if executable is None:
        _unavailable("Chromium is not on PATH")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        _unavailable("Playwright is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def expect(browser):
    """Playwright's `expect`, so that a test file imports where Playwright is absent."""
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def page(browser):
    """A new visitor's tab, at the size of a projector."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(PATIENCE_MS)
    yield context.new_page()
    context.close()


@pytest.fixture(scope="session")
def server(browser):
    """The address of the app, which the tests share."""
    with serve(BORNAGAIN_ABANDON_AFTER="4") as address:  # a closed tab's jobs slow the next test
        yield address


@pytest.fixture
def fresh_server(browser):
    """The address of an app that has had no visitor yet, started by `streamlit run`."""
    with serve("streamlit") as address:
        yield address
