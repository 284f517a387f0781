import html
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from bornagain import BornAgainError, assess, convert
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.assessment.metrics import wilson_interval
from bornagain.questions.assessment.text import assessment_html, findings
from bornagain.study.data import StudyData

X, y = load_wine(return_X_y=True, as_frame=True)
y = y.map({0: "barolo", 1: "<b>grignolino</b>", 2: "barbera"})
TRAIN, TEST = X[::2], X[1::2]


@pytest.fixture(scope="module")
def model():
    return RandomForestClassifier(9, max_depth=3, random_state=0).fit(TRAIN, y[::2])


@pytest.fixture(scope="module")
def tree(model):
    return convert(model, "approximate", data=TRAIN, test_data=TEST, max_leaves=4).tree


def test_the_figures_are_those_of_the_models_own_predictions(model, tree):
    report, ours, theirs = (
        assess(model, tree, TEST, y[1::2]),
        tree.predict(TEST),
        model.predict(TEST),
    )
    same = ours == theirs
    assert report.agreement == same.mean() == tree.claim.agreement.value < 1
    assert report.interval == pytest.approx(
        tuple(binomtest(same.sum(), len(same)).proportion_ci(method="wilson"))
    )
    assert report.baseline == pd.Series(theirs).value_counts(normalize=True).max()
    assert report.accuracy == np.mean(ours == y[1::2])
    assert report.forest_accuracy == model.score(TEST, y[1::2])
    for label, line in report.by_class.iterrows():
        assert line["rows"] == (theirs == label).sum()
        assert line["agreement"] == same[theirs == label].mean()
        assert line["precision"] == same[ours == label].mean()
    leaves = tree.apply(TEST.to_numpy())
    assert len(report.by_leaf) == tree.n_leaves
    for leaf, line in report.by_leaf.iterrows():
        assert line["disagreements"] == (~same[leaves == leaf]).sum()
        assert line["rows"] == (leaves == leaf).sum()
        assert set(ours[leaves == leaf]) <= {line["class"]}
    mentioned = {name for name in X if any(name in rule for rule in report.by_leaf["rule"])}
    assert set(report.unmentioned) == set(X.columns[model.feature_importances_ > 0]) - mentioned


@pytest.mark.parametrize(("hits", "n_rows"), [(0, 1), (0, 30), (30, 30), (7, 9), (900, 1000)])
def test_the_interval_is_wilsons(hits, n_rows):
    low, high = wilson_interval(hits, n_rows)
    expected = binomtest(hits, n_rows).proportion_ci(method="wilson")
    assert (low, high) == pytest.approx(tuple(expected))
    assert (low == 0, high == 1) == (hits == 0, hits == n_rows)


def test_it_prints_draws_and_pickles(model, tree):
    report = pickle.loads(pickle.dumps(assess(model, tree, TEST)))
    headline = f"{report.agreement:.1%} agreement on 89 rows"
    assert headline in repr(report) and headline in str(report) and headline in report._repr_html_()
    assert "<b>grignolino" not in report._repr_html_() and "&lt;b&gt;grig" in report._repr_html_()


def test_a_tree_that_only_gives_the_commonest_answer_is_exposed(model):
    report = assess(model, convert(model, "approximate", data=TRAIN, max_leaves=1).tree, TEST)
    assert "do not show that the tree does better" in str(report)
    assert "gives that class to 0.0% of" in str(report)
    assert report.by_class["precision"].isna().sum() == 2


def test_only_the_trees_region_counts(model):
    within = {"proline": (700, None), "hue": 1.04}
    tree = convert(model, "approximate", data=TRAIN, within=within, max_leaves=1).tree
    report = assess(model, tree, X)
    assert report.n_rows == ((X.proline >= 700) & (X.hue == 1.04)).sum() == 178 - report.left_out
    assert "hue" not in report.unmentioned and f"Left out {report.left_out} rows" in str(report)
    with pytest.raises(BornAgainError, match="decides none of the 5 rows"):
        assess(model, tree, X[X.proline < 700][:5])


def test_unseen_categories_and_blank_classes_are_left_out():
    rows = bornagain.load_sample("penguins").dropna()
    labels = rows.pop("species").astype(object)
    texts = list(rows.select_dtypes(exclude="number"))
    encoder = make_column_transformer((OneHotEncoder(), texts), remainder="passthrough")
    model = make_pipeline(encoder, RandomForestClassifier(3, max_depth=2, random_state=0))
    tree = convert(model.fit(rows, labels), data=rows).tree
    rows["island"] = ["Atlantis", *rows["island"][1:]]
    labels.iloc[1] = None
    report = assess(model, tree, rows, labels)
    assert (report.agreement, report.left_out, report.interval[1]) == (1, 1, 1)
    assert report.forest_accuracy == model.score(rows[2:], labels[2:].tolist())


def test_a_model_without_names_takes_them_from_the_tree_or_the_rows():
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X.to_numpy(), y)
    named, bare = (convert(model, data=rows).tree for rows in (X, None))
    shuffled = assess(model, named, X[X.columns[::-1]], y)
    assert shuffled.forest_accuracy == model.score(X.to_numpy(), y)
    assert any(name in assess(model, bare, X).by_leaf["rule"].iloc[0] for name in X)


def test_another_model_is_counted_without_the_trees_own_figure(model, tree):
    other = RandomForestClassifier(3, max_depth=2, random_state=1).fit(TRAIN, y[::2])
    report = assess(other, tree, X)
    assert report.agreement == np.mean(other.predict(X) == tree.predict(X))
    assert "When it was made" not in str(report) and "89 test rows" in str(assess(model, tree, X))


def test_bad_arguments_are_named(model, tree):
    other = RandomForestClassifier(2, max_depth=1).fit(X, y == "barolo")
    for arguments, words in [
        ((model, model, X), "takes a tree"),
        ((model, tree, None), "needs X"),
        ((model, tree, X[:0]), "rows"),
        ((model, tree, X.drop(columns="hue")), "hue"),
        ((model, tree, X, y[:5]), "one true class for each row of `X`"),
        ((model, tree, X, y.str[:3]), "`y` holds 'bar' in row 1"),
        ((other, tree, X), "other features or classes"),
    ]:
        with pytest.raises(BornAgainError, match=words):
            assess(*arguments)


@pytest.mark.parametrize(
    ("tested", "within", "kind"),
    [
        (True, None, RowKind.TEST),
        (False, None, RowKind.HELD_BACK),
        (True, {"proline": 701.5}, RowKind.MOVED),
    ],
)
def test_a_study_counts_on_the_rows_of_the_trees_own_figure(model, tested, within, kind):
    forest, rows = bornagain.load_forest(model).with_data(TRAIN)
    test = Rows.of(RowKind.TEST, forest, forest.encode(TEST)) if tested else None
    study = StudyData("", forest, Rows.of(RowKind.TRAINING, forest, rows), test)
    options = {"test_data": study.frame(test), "within": within, "random_state": 3}
    tree = convert(forest, "approximate", data=TRAIN, max_leaves=3, **options).tree
    report = study.assess(tree)
    assert report.share == tree.claim.agreement and report.share.rows is kind
    page = html.unescape(assessment_html(report))
    assert all(finding in page for finding in findings(report))
