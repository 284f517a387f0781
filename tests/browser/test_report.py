"""The report in a browser: its first screen, what can be explored, and how it prints."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    RandomForestClassifier,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from bornagain.exports.subject import Subject
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.assessment.text import verdict_sentence
from bornagain.study.data import StudyData
from bornagain.study.report.contents import ReportContents
from bornagain.study.report.packing import MOST_LEAVES
from bornagain.text.conditions import one_line
from tests.browser.reports import FILL_IN, encoded, quick_tree, small_forest, table
from tests.browser.reports import show as show
from tests.browser.test_viewer import boxes
from tests.exports import trees

JOBS = [f"Married-civilian-spouse-of-kind-{number}" for number in range(17)]
SCHOOLS = [f"Some-college-{number}" for number in range(9)]

TICKS = "all => all.map(e => [+e.textContent, +e.getAttribute('x'), e.getAttribute('y') - 4])"


def on_paper(page):
    page.set_viewport_size({"width": 672, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")


@cache
def full_contents():
    X, y = table()
    model = encoded(small_forest()).fit(X[:600], np.array(["decline", "approve"])[y[:600]])
    forest, rows = bornagain.load_forest(model).with_data(X[:600])
    train = Rows.of(RowKind.TRAINING, forest, rows, 1 - y[:600])
    test = Rows.of(RowKind.TEST, forest, forest.encode(X[600:]), 1 - y[600:])
    data = StudyData("loans", forest, train, test)
    truth = np.array(["decline", "approve"])[y[600:]]
    curve = bornagain.size_curve(forest, X[:600], X[600:], truth, max_leaves=8)
    tree = curve.tree(8)
    return ReportContents(
        data.subject(tree),
        title="Who gets a loan",
        assessment=data.assess(tree),
        curve=curve,
        shap=bornagain.shap_values(forest, X[600:], data=X[:600]),
    )


def test_the_first_screen_holds_the_whole_summary(page, show):
    contents = full_contents()
    show(contents)
    summary = page.locator("#summary")
    assert boxes(summary)[0]["bottom"] <= 720
    assert page.title() == page.inner_text("h1") == "Who gets a loan"
    assert verdict_sentence(contents.assessment) in summary.inner_text()
    assert summary.locator(".end").count() == contents.subject.tree.n_leaves
    names = summary.locator(".bars li > :first-child").all_inner_texts()
    assert names == contents.shap.importance.index[: len(names)].tolist() != []
    assert not page.locator("#model-answer").count()


def test_the_slider_moves_through_the_curves_trees(page, show):
    contents = full_contents()
    page.emulate_media(reduced_motion="reduce")
    show(contents)
    page.focus("#size")
    page.keyboard.press("Home")
    pictures = set()
    for result, line in zip(contents.curve.results, contents.curve.table.itertuples(), strict=True):
        figures = page.locator(".figures:visible dd:not(.note)").all_inner_texts()
        shares = [f"{line.agreement:.1%}", f"{line.accuracy:.1%}"]
        assert figures == [str(line.leaves), *shares, f"{line.auc:.3f}"]
        tree = result.tree
        piles = page.locator("#flow .bin").evaluate_all("all => all.map(e => +e.dataset.rows)")
        reached = tree.apply(contents.subject.rows)
        assert piles == [(reached == leaf).sum() for leaf in np.flatnonzero(tree.nodes.is_leaf)]
        assert page.locator('#flow circle[opacity="1"]').count() == 500  # at rest at once
        pictures.add(page.inner_html("#slice .tree-areas"))
        page.keyboard.press("ArrowRight")
    assert len(pictures) > 2


def test_the_dots_flow_where_motion_is_welcome(page, show, expect):
    page.clock.install()
    show(full_contents())
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.locator("#replay").dispatch_event("click")
    assert page.locator('#flow circle[opacity="1"]').count() < 50
    page.clock.fast_forward(10_000)
    expect(page.locator('#flow circle[opacity="1"]')).to_have_count(500)


def test_each_slice_shows_what_the_model_and_the_tree_decide(page, show):
    X = pd.DataFrame(np.random.default_rng(0).uniform(0, 10, (400, 3)), columns=list("abc"))
    model = small_forest().fit(X, X.sum(axis=1) > 15)
    forest, rows = bornagain.load_forest(model).with_data(X)
    tree = quick_tree(forest, X)
    show(Subject(tree, forest, rows))
    options = page.locator("#pair option").all_inner_texts()
    assert len(options) == 3
    values, n_hatched = [1.03, 2.51, 3.97, 5.23, 6.11, 7.37, 8.93], 0
    for option in options:
        page.select_option("#pair", label=option)
        across, up = option.split(" and ")
        name, value = re.search(r"(\w) is ([\d.]+)\.", page.text_content("#slice .pins")).groups()
        cases = pd.DataFrame(
            [{across: x, up: y, name: float(value)} for x in values for y in values]
        )
        # The axes' own labels say where a value lies.
        ticks = page.locator("#slice svg").last.locator(".tick").evaluate_all(TICKS)
        along_x, along_y = (np.array([t for t in ticks if (t[1] < 0) == left]) for left in (0, 1))
        x = np.interp(cases[across], along_x[:, 0], along_x[:, 1])
        y = np.interp(cases[up], along_y[:, 0], along_y[:, 2])
        for whose, source in (("model", model), ("tree", tree)):
            drawn = page.locator(f"#slice .{whose}-areas").evaluate(
                """(areas, points) => points.map(([x, y]) => +[...areas.children]
                     .find(area => area.isPointInFill(new DOMPoint(x, y))).dataset.label)""",
                np.column_stack([x, y]).tolist(),
            )
            assert drawn == source.predict(cases[list(X)]).astype(int).tolist()
        hatched = page.locator("#slice .differs").evaluate(
            "(area, points) => points.map(([x, y]) => area.isPointInFill(new DOMPoint(x, y)))",
            np.column_stack([x, y]).tolist(),
        )
        assert hatched == (model.predict(cases[list(X)]) != tree.predict(cases)).tolist()
        n_hatched += sum(hatched)
    assert n_hatched


def test_a_tree_of_thousands_of_leaves_is_folded_and_opens_by_keyboard(page, show):
    show(Subject(trees.balanced(12)))
    ends = page.locator("#main-tree .end")
    n_ends = ends.count()
    assert n_ends <= 16 and boxes(page.locator("#summary"))[0]["bottom"] <= 720
    page.locator(".unfold").first.focus()
    page.keyboard.press("Enter")
    assert ends.count() == n_ends + 1
    page.keyboard.press("Enter")
    assert ends.count() == n_ends
    said = page.evaluate(FILL_IN, [["2731"], ["2732"]])
    assert [(each["tree"], len(each["path"])) for each in said] == [("odd", 12), ("even", 12)]


def test_sixteen_leaves_fit_the_first_screen_unfolded(page, show):
    show(Subject(trees.balanced(4)))
    assert page.locator("#main-tree .chip").count() == 16
    assert boxes(page.locator("#summary"))[0]["bottom"] <= 720


def test_a_tree_too_large_for_the_file_says_what_it_leaves_out(page, show):
    tree = trees.balanced(16)
    assert tree.n_leaves > MOST_LEAVES
    assert show(Subject(tree)).stat().st_size < 3e6
    assert "left out" in page.inner_text("#tree-answer")


@pytest.mark.parametrize("depth", [0, 2500])
def test_a_single_leaf_and_thousands_of_levels_are_drawn(page, show, depth):
    show(Subject(trees.staircase(depth, zigzag=True)))
    assert page.locator("#main-tree .end").count() and page.locator("#tree-answer .chip").count()


def test_the_users_words_stay_text(page, show):
    show(ReportContents(Subject(trees.hostile()), title=trees.HOSTILE[1]))
    assert page.evaluate("window.hacked") is None and not page.locator("img").count()
    assert page.inner_text("h1") == trees.HOSTILE[1]
    names = set(map(one_line, trees.HOSTILE))
    assert set(page.locator(".field label").all_text_contents()) == names
    assert set(page.locator("#main-tree .chip").all_text_contents()) == names


def test_the_page_itself_forbids_the_network(page, tmp_path):
    trees.balanced(1).save(path := tmp_path / "report.html")
    page.goto(path.as_uri())
    assert page.evaluate("fetch('data:,hello').then(() => 'allowed', () => 'refused')") == "refused"


def test_nothing_is_pushed_off_a_phones_screen(page, show):
    page.set_viewport_size({"width": 360, "height": 740})
    for contents in (replace(full_contents(), with_model=True), Subject(trees.hostile())):
        show(contents)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_without_scripts_the_tree_can_still_be_read(browser, tmp_path):
    trees.balanced(2).save(path := tmp_path / "report.html")
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        assert page.locator("#summary .class:visible").count() == 4
        assert page.locator("#try").is_hidden()


def test_the_slice_names_every_category_whole_and_apart(page, tmp_path):
    job, school = np.indices((len(JOBS), len(SCHOOLS))).reshape(2, -1)
    X = pd.DataFrame({"job": np.array(JOBS)[job], "school": np.array(SCHOOLS)[school]})
    encoder = make_column_transformer((OneHotEncoder(), list(X)))
    model = make_pipeline(encoder, RandomForestClassifier(1, bootstrap=False, random_state=0))
    model.fit(X, (job < 2) | (school == 3))
    bornagain.convert(model).tree.save(path := tmp_path / "report.html", forest=model, data=X)
    page.goto(path.as_uri())
    on_paper(page)
    picture = page.locator(".slices svg").last
    assert sorted(picture.locator(".tick").all_text_contents()) == sorted(JOBS + SCHOOLS)
    (frame,), texts = boxes(picture), boxes(picture.locator("text"))
    assert frame["right"] <= 672
    assert all(frame["left"] - 1 <= t["left"] and t["bottom"] <= frame["bottom"] for t in texts)
    for a, b in combinations(texts, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 1


@pytest.mark.parametrize("depth", [2, 4, 5])
def test_every_leaf_is_printed_at_nine_points_or_more(page, show, depth):
    show(Subject(trees.balanced(depth)))
    on_paper(page)
    leaves = page.locator("#main-tree .chip, .on-paper .class")
    sizes = leaves.evaluate_all("all => all.map(e => parseFloat(getComputedStyle(e).fontSize))")
    assert len(sizes) == 2**depth and min(sizes) >= 12  # pixels
    assert page.evaluate("document.documentElement.scrollWidth") <= 672
