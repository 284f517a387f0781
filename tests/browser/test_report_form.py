"""The report's form answers as the tree and the model do."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    VotingClassifier,
)
from xgboost import XGBClassifier

import bornagain
from bornagain.exports.subject import Subject
from bornagain.model.rows import decode
from bornagain.study.report.contents import ReportContents
from bornagain.text.conditions import label_text
from tests.browser.reports import FILL_IN, TOWNS, encoded, quick_tree, small_forest, table
from tests.browser.reports import show as show
from tests.compatibility.recorded import content, files
from tests.exports import trees


def typed(domain, rows):
    """Encoded rows as the texts that a visitor types or chooses."""

    def text(feature, value):
        if np.isnan(value):
            return "(missing)" if feature.categories else ""
        if feature.categories:
            return label_text(feature.shown[int(value)])
        return repr(value)

    return [list(map(text, domain.features, row)) for row in rows.tolist()]


def assert_rounds_to(texts, values, scale=100):
    """Each text is its value, to the last digit that it has."""
    digits = texts.str.strip("<>%").str.replace(",", "")
    step = 10.0 ** -digits.str.partition(".")[2].str.len()
    bound = np.where(texts.str.contains("[<>]"), step, step / 2) + 1e-4
    assert (np.abs(digits.astype(float) - scale * values) <= bound).all()


MODELS = {
    "forest with ties": (lambda: encoded(RandomForestClassifier(4, random_state=0)), 2, {}),
    "cut-off": (lambda: encoded(small_forest()), 2, {"threshold": 0.25, "positive": 0}),
    "bands of a probability": (lambda: encoded(small_forest()), 2, {"bands": [0.25, 0.75]}),
    "LightGBM": (lambda: LGBMClassifier(n_estimators=15, verbose=-1, n_jobs=1), 2, {}),
    "XGBoost": (lambda: encoded(XGBClassifier(n_estimators=6, max_depth=3, n_jobs=1)), 3, {}),
    "AdaBoost": (lambda: encoded(AdaBoostClassifier(n_estimators=8, random_state=0)), 3, {}),
    "voters": (
        lambda: encoded(
            VotingClassifier(
                [("a", small_forest(1)), ("b", small_forest(2))], voting="soft", weights=[1, 2]
            )
        ),
        2,
        {},
    ),
    "calibrated": (
        lambda: encoded(
            CalibratedClassifierCV(small_forest(), method="isotonic", cv=2, ensemble=False)
        ),
        2,
        {},
    ),
    "regressor": (
        lambda: encoded(GradientBoostingRegressor(n_estimators=10, random_state=0)),
        9,
        {"bands": [3, 5]},
    ),
}


@pytest.mark.parametrize("kind", MODELS)
def test_the_form_answers_as_the_tree_and_the_model_do(page, show, kind):
    make, n_classes, options = MODELS[kind]
    X, y = table(n_classes, gaps=kind not in ("AdaBoost", "regressor"))
    X = X.astype({"town": "category"}) if kind == "LightGBM" else X
    model = make().fit(X, y)
    forest, rows = bornagain.load_forest(model, **options).with_data(X)
    tree = quick_tree(forest, X)
    show(ReportContents(Subject(tree, forest, rows), with_model=True))

    probes = trees.probes(tree, forest, 2000)[:300]
    probes[::7, 3] = forest.domain.features[3].other_code
    probes = np.vstack([probes, trees.probes(tree, n_rows=100)])
    said = pd.DataFrame(page.evaluate(FILL_IN, typed(forest.domain, probes)))
    cases = decode(forest.domain, probes)
    assert not cases.town.isin(TOWNS).all()

    assert said.tree.tolist() == list(map(str, tree.predict(cases)))
    assert said.path.tolist() == [tree.nodes.path(leaf)[:-1] for leaf in tree.apply(probes)]
    assert ((said.grade != "close call") == tree.is_clear(cases)).all()
    oracle = forest if options else model
    assert said.model.tolist() == list(map(str, oracle.predict(cases)))
    assert said.model.nunique() > 1
    if kind == "regressor":
        assert_rounds_to(said.tree_figure, tree.predict_mean(cases), 1)
        assert_rounds_to(said.model_figure, model.predict(cases), 1)
        return
    for whose, source in (("tree", tree), ("model", model)):
        column = 1 if "bands" in options else said[whose].astype(int)
        expected = source.predict_proba(cases)[np.arange(len(cases)), column]
        assert_rounds_to(said[f"{whose}_figure"], expected)


@pytest.mark.parametrize("within", [None, {"length": (-1, 2), "island": ["Dream", None]}])
@pytest.mark.parametrize("seed", range(2))
def test_the_form_follows_every_kind_of_split_and_keeps_to_the_region(page, show, seed, within):
    tree = trees.random_tree(seed, within)
    show(Subject(tree))
    probes = trees.probes(tree)
    said = pd.DataFrame(page.evaluate(FILL_IN, typed(tree.domain, probes)))
    inside = tree.region.contains(probes)
    assert inside.any() and inside.all() == (within is None)
    assert said.tree[~inside].isna().all()
    assert said.tree[inside].tolist() == [tree.classes[at] for at in tree.decide(probes[inside])]
    assert said.grade.isna().all() and said.tree_figure.isna().all()


def test_the_trees_of_earlier_releases_answer_in_the_form(page, show, tmp_path):
    names = [name for name in files(".json") if "/trees/" in name]
    assert names
    for name in names:
        (path := tmp_path / "tree.json").write_bytes(content(name))
        tree = bornagain.load_tree(path)
        show(Subject(tree))
        row = tree.region.example()[None]
        (said,) = page.evaluate(FILL_IN, typed(tree.domain, row))
        assert said["tree"] == label_text(tree.classes[tree.decide(row)[0]]), name
        assert said["path"] == tree.nodes.path(tree.apply(row)[0])[:-1], name


@pytest.mark.parametrize(
    ("text", "refusal"),
    [("1,000", "needs a number"), ("0x10", "needs a number"), ("1e999", "needs a number"),
     (" ", "needs a value for x")],
)  # fmt: skip
def test_the_form_never_guesses_at_a_number(page, show, text, refusal):
    show(Subject(trees.balanced(2)))
    page.get_by_label("x", exact=True).fill(text)
    assert refusal in page.inner_text("#tree-answer") and not page.locator("#path li").count()
    page.click("#reset")
    assert page.locator("#path li").count() == 2


def test_the_path_gives_the_exact_threshold_where_the_rounded_one_would_mislead(page, show):
    show(Subject(trees.build(trees.MIXED, (2, 3.5, False, 0, 1))))
    for text, answer, misleads in (("3", "yes", False), ("3.2", "yes", True), ("4", "no", False)):
        page.get_by_label("visits", exact=True).fill(text)
        step = page.inner_text("#path")
        assert "visits ≤ 3?" in step and step.endswith(answer)
        assert ("exact limit is 3.5" in step) == misleads
