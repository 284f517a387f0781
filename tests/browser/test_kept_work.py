"""A reload, a study file, names for the classes and the downloads, in a real browser."""

import io

import joblib
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

from tests.browser.server import serve
from tests.browser.steps import choose, open_page, settled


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


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path().read_bytes()


@pytest.mark.slow
def test_a_study_with_named_classes_is_saved_opened_and_checked(page, server, expect, tmp_path):
    page.goto(f"{server}/compare")
    page.get_by_text("none is shallower").wait_for()
    settled(page)
    page.get_by_role("button", name="Class names").click()
    page.get_by_role("textbox", name="Name of").first.fill("=Gentle one")
    page.get_by_role("button", name="Use these names").click()
    page.get_by_text("=Gentle one").first.wait_for()
    page.keyboard.press("Escape")
    page.get_by_role("tab", name="Download").click()
    settled(page)
    report = download(page, "Report").decode()
    assert download(page, "PNG").startswith(b"\x89PNG")
    assert download(page, "PDF").startswith(b"%PDF")
    assert b'"\'=Gentle one"' in download(page, "Test rows as CSV")
    page.get_by_role("button", name="Save").click()
    saved = download(page, "With the rows")

    page.context.clear_cookies()
    tomorrow = page.context.new_page()
    tomorrow.goto(f"{server}/forest")
    choose(tomorrow, "A study")
    upload(tomorrow, "talk.bornagain", saved)
    expect(tomorrow.get_by_text("These results are the word of")).to_be_visible()
    expect(tomorrow.get_by_text("=Gentle one").first).to_be_attached()
    fingerprint = tomorrow.get_by_text("Model's fingerprint").locator("..").inner_text()[-64:]
    assert f">{fingerprint}<" in report
    tomorrow.get_by_role("button", name="Check them again").click()
    expect(tomorrow.locator(".st-key-study-menu")).to_contain_text("Checked")
    expect(tomorrow.get_by_text("the word of")).to_have_count(0)

    (path := tmp_path / "class.bornagain").write_bytes(saved)
    with serve(BORNAGAIN_STUDY=str(path)) as address:
        tomorrow.goto(f"{address}/compare")
        expect(tomorrow.get_by_text("the word of class.bornagain")).to_be_visible()
