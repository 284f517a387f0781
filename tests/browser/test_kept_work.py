"""A reload, a study file, names for the classes and the downloads, in a real browser."""

import io

import joblib
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

from tests.browser.conftest import PATIENCE_MS
from tests.browser.server import serve
from tests.browser.steps import choose, open_page, pick_sample, settled


@pytest.fixture(scope="module")
def files():
    frame = load_iris(as_frame=True).frame
    model = RandomForestClassifier(4, max_depth=2, random_state=0)
    joblib.dump(model.fit(frame.iloc[:, :4], frame.target), stored := io.BytesIO())
    return {"secret.joblib": stored.getvalue(), "rows.csv": frame.to_csv(index=False).encode()}


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)


@pytest.mark.slow
def test_a_reload_keeps_the_work_and_a_copied_address_does_not(
    page, browser, server, files, expect
):
    page.goto(f"{server}/forest")
    choose(page, "Your model")
    upload(page, "secret.joblib", files["secret.joblib"])
    page.get_by_text("Add data").click()
    settled(page)
    upload(page, "rows.csv", files["rows.csv"])
    page.get_by_text("150 rows and 5 columns").wait_for()
    choose(page, "hard")
    page.get_by_text("hard vote").first.wait_for()
    open_page(page, "Compare")
    choose(page, "Fewest leaves")
    page.get_by_text("none has fewer leaves").wait_for()
    settled(page)
    table = page.get_by_test_id("stTable").first.inner_text()

    second_tab, stranger = page.context.new_page(), browser.new_page()
    stranger.set_default_timeout(PATIENCE_MS)
    for other in (second_tab, stranger):
        other.goto(page.url)
        other.get_by_text("none is shallower").wait_for()
        assert "as read from the file" not in other.content()
    stranger.close()

    page.reload()
    page.get_by_text("none has fewer leaves").wait_for()
    assert page.get_by_test_id("stTable").first.inner_text() == table
    page.reload()  # the Forest page's controls have not been shown since the first
    open_page(page, "Forest")
    expect(page.get_by_text("secret.joblib").first).to_be_visible()
    expect(page.get_by_text("hard vote").first).to_be_visible()
    expect(page.get_by_text("rows.csv").first).to_be_attached()


def open_downloads(page, part):
    parts = page.get_by_role("radiogroup", name="What to download")
    if not parts.is_visible():
        page.get_by_role("button", name="Download", exact=True).click()
    parts.get_by_text(part, exact=True).click()
    settled(page)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).filter(visible=True).last.click()
    return started.value.path().read_bytes()


@pytest.mark.slow
def test_a_study_with_named_classes_is_saved_opened_and_checked(page, server, expect, tmp_path):
    page.goto(f"{server}/compare")
    page.get_by_text("none is shallower").wait_for()
    settled(page)
    page.get_by_role("button", name="Names", exact=True).click()
    page.get_by_role("textbox", name="Name of").first.fill("=Gentle one")
    page.get_by_role("button", name="Use these names").click()
    page.get_by_text("=Gentle one").first.wait_for()
    page.keyboard.press("Escape")
    open_downloads(page, "Report")
    report = download(page, "Download the report").decode()
    open_downloads(page, "Tree")
    assert download(page, "PNG").startswith(b"\x89PNG")
    assert download(page, "PDF").startswith(b"%PDF")
    open_downloads(page, "Tables")
    assert b'"\'=Gentle one"' in download(page, "CSV")
    open_downloads(page, "Study")
    saved = download(page, "With the rows")

    page.context.clear_cookies()
    tomorrow = page.context.new_page()
    tomorrow.goto(f"{server}/forest")
    choose(tomorrow, "A study")
    upload(tomorrow, "talk.bornagain", saved)
    expect(tomorrow.get_by_text("These results come from")).to_be_visible()
    expect(tomorrow.get_by_text("=Gentle one").first).to_be_attached()
    fingerprint = tomorrow.get_by_text("Model's fingerprint").locator("..").inner_text()[-64:]
    assert f">{fingerprint}<" in report
    tomorrow.get_by_role("button", name="Check them again").click()
    expect(tomorrow.locator(".st-key-study-menu")).to_contain_text("Checked")
    expect(tomorrow.get_by_text("results come from")).to_have_count(0)

    (path := tmp_path / "class.bornagain").write_bytes(saved)
    with serve(BORNAGAIN_STUDY=str(path)) as address:
        tomorrow.goto(f"{address}/compare")
        expect(tomorrow.get_by_text("results come from class.bornagain")).to_be_visible()


def name_first_class(page, name):
    settled(page)
    page.get_by_role("button", name="Names", exact=True).click()
    page.get_by_role("textbox", name="Name of").first.fill(name)
    page.get_by_role("button", name="Use these names").click()
    page.get_by_text(name).first.wait_for(state="attached")
    page.keyboard.press("Escape")
    settled(page)


@pytest.mark.slow
def test_work_outlasts_a_setting_and_what_does_not_fit_can_be_had_back(page, server, expect):
    page.goto(f"{server}/audit")
    page.get_by_role("button", name="Add to the report").click()
    page.get_by_role("button", name="Clear 1 finding").wait_for()
    open_page(page, "Forest")
    name_first_class(page, "Gentle one")
    choose(page, "hard")
    page.get_by_text("hard vote").first.wait_for()
    settled(page)
    expect(page.get_by_text("Gentle one").first).to_be_attached()
    expect(page.locator(".st-key-set-aside")).to_have_count(0)

    pick_sample(page, "Iris flowers")
    expect(page.locator(".st-key-set-aside")).to_contain_text("2 parts of your work")
    settled(page)
    page.get_by_role("button", name="Undo the change").click()
    expect(page.get_by_text("Which of three species is a penguin")).to_be_visible()
    expect(page.locator(".st-key-set-aside")).to_have_count(0)
    expect(page.get_by_text("Gentle one").first).to_be_attached()
    settled(page)
    open_page(page, "Audit")
    expect(page.get_by_role("button", name="Clear 1 finding")).to_be_visible()


def tab_with(page, server, sample):
    tab = page.context.new_page()
    tab.goto(f"{server}/forest")
    tab.get_by_text("Which of three species is a penguin").wait_for()
    settled(tab)
    pick_sample(tab, sample)
    tab.get_by_text(f"{sample}.").wait_for()
    settled(tab)
    return tab


@pytest.mark.slow
def test_tabs_of_one_browser_each_keep_their_own_work(page, server, expect):
    tabs = {sample: tab_with(page, server, sample) for sample in ("Iris flowers", "Wine")}
    for tab in tabs.values():  # at once, so that both connect with the same cookie
        tab.evaluate("window.old = true; location.reload()")
    for sample, tab in tabs.items():
        tab.wait_for_function("!window.old")
        expect(tab.get_by_test_id("stMain")).to_contain_text(f"{sample}.")
        settled(tab)

    tab_with(page, server, "German credit").close()  # which began afresh
    tabs["Wine"].goto("about:blank")
    page.goto(f"{server}/forest")
    expect(page.get_by_test_id("stMain")).to_contain_text("Wine.")  # the tab that left last
    tabs["Iris flowers"].reload()
    expect(tabs["Iris flowers"].get_by_test_id("stMain")).to_contain_text("Iris flowers.")


@pytest.mark.slow
def test_after_a_restart_the_tab_says_that_its_work_is_gone(page, expect):
    notice = page.get_by_text("The server was restarted")
    with serve() as address:
        page.goto(f"{address}/forest")
        page.get_by_role("button", name="Download", exact=True).wait_for()
        page.wait_for_function("window.bornagainToken")
        settled(page)
        expect(notice).to_have_count(0)
    page.locator("[data-test-connection-state=CONNECTED]").wait_for(state="detached")
    with serve(port=int(address.rpartition(":")[2])):
        # The tab reconnects by itself, but a page at rest asks for nothing until the visitor acts.
        page.locator("[data-test-connection-state=CONNECTED]").wait_for()
        open_page(page, "Compare")
        expect(notice.locator("..")).to_contain_text("use Download")
        settled(page)
        page.get_by_role("button", name="Dismiss").click()
        expect(notice).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize("width", [1239, 700])
def test_save_is_in_view_in_a_narrow_window(page, server, expect, width):
    page.set_viewport_size({"width": width, "height": 720})
    page.goto(f"{server}/compare")
    page.get_by_text("none is shallower").wait_for()
    settled(page)
    save = page.get_by_role("button", name="Download", exact=True)
    assert save.bounding_box()["y"] < 120
    open_downloads(page, "Study")
    with page.expect_download() as started:
        page.get_by_role("button", name="With the rows").click()
    assert started.value.suggested_filename.startswith("palmer-penguins-10-trees-")
