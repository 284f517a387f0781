"""Uploads on the Forest page."""

import pickle

import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain
from tests.browser.steps import choose, settled

IRIS = bornagain.load_sample("iris")


def give(page, label, name, content):
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    uploader.locator("input").set_input_files(file)


def model_of(X):
    forest = RandomForestClassifier(3, max_depth=2, random_state=0)
    return pickle.dumps(forest.fit(X, IRIS["species"]))


def csv(frame):
    return frame.to_csv(index=False).encode()


@pytest.mark.slow
def test_two_uploads_at_once_both_arrive_and_go_with_their_model(page, server, expect):
    X = IRIS.drop(columns="species")
    page.goto(f"{server}/forest")
    choose(page, "Your model")
    give(page, "A trained model", "first.pkl", model_of(X))
    page.get_by_text("Add data").click()
    settled(page)

    under_way = []
    page.route("**/upload_file/**", lambda route: under_way.append(route))
    for count, label in enumerate(("Training", "Test"), 1):
        give(page, f"{label} rows", f"{label}.csv", csv(IRIS[count::2]))
        while len(under_way) < count:
            page.wait_for_timeout(20)
    for route, label in zip(under_way, ("Training", "Test"), strict=True):
        route.continue_()
        expect(page.get_by_text(f"{label} rows are from {label}.csv")).to_be_visible()
        settled(page)
    page.unroute_all()
    page.keyboard.press("Escape")
    expect(page.get_by_text("Test accuracy", exact=True)).to_be_visible()

    page.locator(".st-key-remove-model").get_by_role("button").click()
    give(page, "A trained model", "second.pkl", model_of(X.iloc[:, :2].add_prefix("other ")))
    expect(page.get_by_text("3 trees became one").first).to_be_visible()
    expect(page.get_by_text("Training.csv")).to_have_count(0)


@pytest.mark.slow
def test_the_target_is_in_plain_view_and_a_bad_one_is_not_tried_again(page, server, expect):
    page.goto(f"{server}/forest")
    choose(page, "Your table")
    table = IRIS.assign(postcode=[f"N{row % 6} 1AA" for row in IRIS.index], country="UK")
    give(page, "A table", "flowers.csv", csv(table))
    expect(page.get_by_text("became one").first).to_be_visible()
    target = page.get_by_test_id("stMain").get_by_role("combobox", name="Target")
    expect(target).to_be_in_viewport()
    expect(page.get_by_text("This is a guess: check it.").locator("..")).to_contain_text("setosa")
    features = page.get_by_test_id("stMultiSelect")
    expect(features).to_contain_text("postcode")
    expect(features).not_to_contain_text("species")

    target.click()
    page.get_by_role("option", name="country").click()
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("It needs two classes")
    expect(features).to_contain_text("species")
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)
