"""The report on paper."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from tests.browser.test_viewer import boxes
from tests.exports import trees

JOBS = [f"Married-civilian-spouse-of-kind-{number}" for number in range(17)]
SCHOOLS = [f"Some-college-{number}" for number in range(9)]


def printed(page, path):
    page.set_viewport_size({"width": 672, "height": 1000})
    page.emulate_media(media="print")
    page.goto(path.as_uri())


def test_the_slice_names_every_category_whole_and_apart(page, expect, tmp_path):
    job, school = np.indices((len(JOBS), len(SCHOOLS))).reshape(2, -1)
    X = pd.DataFrame({"job": np.array(JOBS)[job], "school": np.array(SCHOOLS)[school]})
    encoder = make_column_transformer((OneHotEncoder(), list(X)))
    model = make_pipeline(encoder, RandomForestClassifier(1, bootstrap=False, random_state=0))
    model.fit(X, (job < 2) | (school == 3))
    bornagain.convert(model).tree.save(tmp_path / "report.html", forest=model, data=X)
    printed(page, tmp_path / "report.html")
    picture = page.locator(".slices svg").last
    assert sorted(picture.locator(".tick").all_text_contents()) == sorted(JOBS + SCHOOLS)
    (frame,), texts = boxes(picture), boxes(picture.locator("text"))
    assert frame["right"] <= 672
    assert all(frame["left"] - 1 <= t["left"] and t["bottom"] <= frame["bottom"] for t in texts)
    for a, b in combinations(texts, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 1


@pytest.mark.parametrize("depth", [2, 5])
def test_every_leaf_is_printed_at_nine_points_or_more(page, tmp_path, depth):
    trees.balanced(depth).save(tmp_path / "report.html")
    printed(page, tmp_path / "report.html")
    paper = page.locator(".on-paper")
    assert paper.locator('.branch .class, .node rect[rx="13"]').count() == 2**depth
    sizes = paper.locator(".branch, text").evaluate_all(
        "all => all.map(e => parseFloat(getComputedStyle(e).fontSize) * (e.getCTM?.().a ?? 1))"
    )
    assert min(sizes) >= 12  # pixels
