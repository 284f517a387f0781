"""A reload, a study file, names for the classes and the downloads, in a real browser."""

import io

import joblib
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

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
