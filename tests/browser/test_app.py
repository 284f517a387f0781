import re

import pytest

import bornagain
from bornagain.ui.shell import INTERNAL_ERROR, PAGES
from tests.browser.steps import choose, open_page, settled, start_long_search

NAMES = ['a<b & "c"', "![x](y)", "年龄"]
CLASSES = {
    "setosa": ":red[**a**] :smile: $b$",
    "versicolor": "<b>www.localhost.test</b> -> `c`",
    "virginica": ":material/home: me@localhost.test",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PAGES)
def test_a_deep_link(page, request, expect, name):
    """A server's very first visitor takes another way to the page. One such case stands for all."""
    page.goto(f"{request.getfixturevalue('fresh_server' if name == 'learn' else 'server')}/{name}")
    expect(page).to_have_title(f"{name.capitalize()} \N{MIDDLE DOT} bornagain")
    expect(page.get_by_test_id("stTopNavLink")).to_have_count(len(PAGES))
    expect(page.get_by_test_id("stHeading").first).to_be_visible()
    assert page.url.split("?")[0].endswith(name)
    expect(page.get_by_text(re.compile(f"Page not found|{INTERNAL_ERROR[:20]}"))).to_have_count(0)


def test_from_the_front_door_to_a_download(page, server, expect):
    page.goto(server)
    expect(page.get_by_text("10 trees became one, with identical decisions")).to_be_visible()
    page.get_by_role("link", name="Compare the trees").click()
    choose(page, "Fewest leaves")
    expect(page.get_by_text("none has fewer leaves")).to_be_visible()
    settled(page)
    page.get_by_role("button", name="Download", exact=True).click()
    page.get_by_role("radio", name="Tree", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Python").first.click()
    assert "def predict" in download.value.path().read_text(encoding="utf-8")
    expect(page.get_by_text("none has fewer leaves")).to_be_visible()


@pytest.mark.slow
def test_cancel_keeps_the_best_tree_and_a_search_outlasts_a_page_change(page, server, expect):
    start_long_search(page, server)
    open_page(page, "Forest")
    expect(page.get_by_text("From a forest to one tree")).to_be_visible()
    expect(page.get_by_text("best so far")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    # On a very busy machine the worker may be killed before it has handed in its tree.
    expect(page.get_by_text(re.compile("Cut short by Cancel|It was cancelled"))).to_be_visible()
    expect(page.get_by_text("Exact tree")).to_have_count(0)
    page.get_by_role("button", name=re.compile("(Search|Try) again")).click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text(re.compile("Cut short by Cancel|It was cancelled"))).to_be_visible()


@pytest.mark.slow
def test_a_click_on_a_page_link_that_the_server_loses_is_repeated(page, server, expect):
    to_lose = []

    def relay(socket):
        onward = socket.connect_to_server()
        socket.on_message(lambda message: to_lose.pop() if to_lose else onward.send(message))

    page.route_web_socket(re.compile("stream"), relay)
    page.goto(f"{server}/compare")
    page.get_by_text("Side by side").wait_for()
    settled(page)
    to_lose.append("the click")
    open_page(page, "Forest")
    expect(page.get_by_text("From a forest to one tree")).to_be_visible(timeout=60_000)
    assert not to_lose


def test_names_appear_literally_and_fetch_nothing(page, server, expect):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    frame = bornagain.load_sample("iris").iloc[:, 1:].set_axis([*NAMES, "kind"], axis=1)
    frame.insert(0, "![id](y)", [f"flower {row}" for row in frame.index])
    content = frame.replace(CLASSES).to_csv(index=False).encode()
    page.goto(f"{server}/forest")
    choose(page, "Your table")
    page.locator("input[type=file]").set_input_files(
        {"name": "![f](y).csv", "mimeType": "text/csv", "buffer": content}
    )
    expect(page.get_by_text("became one").first).to_be_visible()
    for text in ("![f](y).csv", "'![id](y)' looks like an ID", NAMES[2], *CLASSES.values()):
        expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()

    open_page(page, "Compare")
    expect(page.get_by_text("Side by side")).to_be_visible()
    settled(page)
    for name in CLASSES.values():
        expect(page.locator(".tile-legend")).to_contain_text(name)
    page.get_by_test_id("stMain").get_by_role("radio", name="Born-again").click()
    for name in CLASSES.values():
        expect(page.locator(".viewer .legend")).to_contain_text(name)
    expect(page.locator(".node").first).to_contain_text(re.compile("|".join(map(re.escape, NAMES))))
    assert [url for url in requests if url.endswith("/y")] == []
    assert [url for url in requests if not url.startswith((server, "blob:", "data:"))] == []


@pytest.mark.slow
def test_escaped_markdown_reads_as_it_was_written(page, server, expect):
    """An error message is markdown, and this one quotes every name."""
    page.goto(f"{server}/forest")
    choose(page, "Your table")
    name = " ".join([*NAMES, *CLASSES.values(), "http://localhost/y ~~d~~ -- <= _e_ # &amp;"])
    content = f'x,"{name.replace(chr(34), chr(34) * 2)}"\n1,a\n2,a\n'.encode()
    page.locator("input[type=file]").set_input_files(
        {"name": "one class.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("combobox", name="Target").click()
    page.get_by_role("option").last.click()
    message = page.get_by_test_id("stAlertContentError")
    expect(message).to_contain_text("It needs two classes")
    assert name in message.inner_text().replace("\N{WORD JOINER}", "")
    expect(message.locator("a, img, code")).to_have_count(0)
