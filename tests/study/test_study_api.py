"""The public `Study`: what it takes, what its file keeps, and the user's words."""

import io
import pickle
import re
import zipfile
from functools import cache
from html import unescape
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from bornagain import BornAgainError, Study, load_study
from bornagain.study.report.contents import SECTIONS
from bornagain.study.reporting import checked_sections, study_report
from bornagain.study.saved.checking import check_study
from tests.study.test_saved import edited

WORDS = {
    "title": "Who <b>leaves</b> & why",
    "class_names": {"no": "Stays", "yes": "<i>Leaves</i>"},
    "feature_labels": {"inc_y": ("Yearly <u>income</u>", "EUR"), "twn": "Home town"},
}


def fitted(X, y, seed):
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["twn"]), ("passthrough", ["inc_y", "age_y"])
    )
    forest = RandomForestClassifier(4, max_depth=3, random_state=seed)
    return make_pipeline(columns, forest).fit(X, y)


@cache
def loans():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "inc_y": random.normal(50_000, 9000, 500).round(3),
            "age_y": random.integers(18, 80, 500),
            "twn": random.choice(["Ayr", "Ely", "Rye"], 500),
        }
    )
    score = X.inc_y / 9000 - X.age_y / 20 + (X.twn == "Ely") + random.normal(0, 0.5, 500)
    y = pd.Series(np.where(score > 3.4, "yes", "no"))
    model, other = fitted(X[:300], y[:300], 0), fitted(X[:300], y[:300], 1)
    X["branch"] = random.choice(["north", "south", None], 500)
    X["customer"] = [f"customer-{number}" for number in range(500)]
    return SimpleNamespace(model=model, other=other, data=X[:300], test=X[300:], y=y[300:])


def results_of(model, other):
    case, data, test = loans(), loans().data, loans().test
    return {
        "tree": bornagain.convert(model, "approximate", data=data, test_data=test, max_leaves=5),
        "exact": bornagain.convert(model, "heuristic", within={"age_y": (30, 40)}).tree,
        "curve": bornagain.size_curve(model, data, test, case.y, max_leaves=4),
        "rules": bornagain.find_rules(model, data, 2, 2, time_limit=2),
        "audit": bornagain.audit(model, ignores=["inc_y"], data=test, within={"twn": ["Ayr"]}),
        "groups": bornagain.compare_groups(model, test, "branch", case.y),
        "shap": bornagain.shap_values(model, test, data),
        "reason": bornagain.explain(model, test[:1], data=data),
        "changes": bornagain.find_changes(model, test[:2], data=data, alternatives=1),
        "versions": bornagain.verify(model, other, data=test),
    }


@cache
def results():
    return results_of(loans().model, loans().other)


def full_study(**words):
    case = loans()
    return Study(case.model, case.data, case.test, case.y, **words).add(*results().values())


def report_of(study, path, **options):
    study.save(path / "report.html", **options)
    return (path / "report.html").read_text("utf-8")


def reopened(study, path, rows):
    study.save(path / "talk.bornagain", rows=rows)
    return load_study(path / "talk.bornagain")


def contents_of(study):
    return study_report(study._contents, checked_sections(None, False))


def test_the_report_makes_what_is_missing_and_counts_it_on_the_test_rows(tmp_path):
    case = loans()
    study = Study(case.model, case.data, case.test, case.y)
    assert study.trees == () and study.rules is None
    page = report_of(study, tmp_path)
    (tree,), found, said = study.trees, contents_of(study), case.model.predict(case.test)
    assert tree.n_leaves == found.curve.suggested and found.shap.n_rows == len(case.test)
    assert found.assessment.agreement == pytest.approx((tree.predict(case.test) == said).mean())
    assert found.assessment.forest_accuracy == pytest.approx(accuracy_score(case.y, said))
    auc = roc_auc_score(case.y, case.model.predict_proba(case.test)[:, 1])
    assert found.assessment.forest_auc == pytest.approx(auc)
    assert f"{100 * found.assessment.agreement:.1f}".removesuffix(".0") in page
    assert "size curve" in str(study) and "<svg" in study._repr_html_()


@pytest.mark.parametrize("rows", [True, False])
def test_a_file_keeps_all_that_was_added_and_gives_the_same_figures(tmp_path, rows):
    study = full_study(**WORDS)
    opened = reopened(study, tmp_path, rows)
    assert (opened.title, opened.class_names) == (WORDS["title"], WORDS["class_names"])
    assert opened.feature_labels == {
        "inc_y": WORDS["feature_labels"]["inc_y"],
        "twn": ("Home town", ""),
    }
    assert str(opened.rules) == str(results()["rules"])
    test = loans().test
    assert (opened.trees[0].predict(test) == results()["tree"].tree.predict(test)).all()
    ours, theirs = contents_of(opened), contents_of(study)
    assert ours.subject.tree.counts.tolist() == theirs.subject.tree.counts.tolist()
    assert ours.comparison.scores == theirs.comparison.scores
    assert ours.listing.coverages == theirs.listing.coverages
    assert ours.assessment.accuracy_gap == theirs.assessment.accuracy_gap
    assert ours.curve.table.equals(results()["curve"].table)
    assert ours.shap.importance.tolist() == results()["shap"].importance.tolist()
    assert ours.groups[0].table.equals(results()["groups"].table)
    assert [*ours.trees] == ["Exact tree of a region"]
    assert ours.findings[0].region.spans == results()["audit"][0].region.spans
    assert ours.versions[0].shifts.table.equals(theirs.versions[0].shifts.table)
    assert [*map(str, opened._contents.cases)] == [*map(str, study._contents.cases)] * rows
    assert "have not all been checked again" in report_of(opened, tmp_path)
    assert [each for each in check_study(opened._contents, 60) if each.holds is False] == []


def test_columns_that_are_no_features_are_kept_with_the_rows_only(tmp_path):
    data = reopened(full_study(), tmp_path, True)._contents.study
    kept, given = data.other_columns(data.test), loans().test[["branch", "customer"]]
    assert kept.fillna("").to_numpy().tolist() == given.fillna("").to_numpy().tolist()


def test_no_file_holds_a_row_unless_asked(tmp_path):
    study, incomes = full_study(), pd.concat([loans().data, loans().test]).inc_y

    # A threshold halfway between two rows may happen to equal a third.
    thresholds = study._contents.study.forest.flat.threshold.round(3)

    def leaks(rows):
        study.save(tmp_path / "talk.bornagain", rows=rows)
        with zipfile.ZipFile(tmp_path / "talk.bornagain") as zipped:
            parts = [zipped.read(name) for name in zipped.namelist()]
        files = b"".join(parts), report_of(study, tmp_path, rows=rows).replace(",", "").encode()
        forms = [b"customer-", *(np.float64(x).tobytes() for x in incomes)]
        forms += [f"{x:.3f}".encode() for x in incomes if x not in thresholds]
        return [any(form in content for form in forms) for content in files]

    assert leaks(False) == [False, False]
    assert leaks(True)[0]


def test_people_read_the_users_words_and_programs_get_the_models(tmp_path):
    study = full_study(**WORDS)
    page = report_of(study, tmp_path, sections=SECTIONS)
    assert not re.search("<b>leaves|<i>Leaves|<u>income", page)
    study.save(tmp_path / "tree.svg")
    for written in (page, (tmp_path / "tree.svg").read_text("utf-8")):
        visible = unescape(re.sub(r"(?s)<script.*?</script>", "", written))
        assert "Yearly <u>income</u> (EUR)" in visible and "<i>Leaves</i>" in visible
        assert "inc_y" not in visible and "twn" not in visible
    study.trees[0].save(tmp_path / "tree.sql")
    code = (tmp_path / "tree.sql").read_text("utf-8")
    assert "inc_y" in code and "'yes'" in code and "Yearly" not in code
    assert study.rename(feature_labels={}).feature_labels == {}
    assert "inc_y" in report_of(study, tmp_path)


def test_only_the_chosen_sections_are_in_the_report(tmp_path):
    study = full_study()
    whole, bare = report_of(study, tmp_path), report_of(study, tmp_path, sections=["rules"])
    assert "north" in whole and "north" not in bare
    assert not contents_of(study).cases
    assert study_report(study._contents, checked_sections("case", False)).cases


@pytest.mark.parametrize(
    "kind", ["tree", "curve", "rules", "audit", "groups", "shap", "reason", "changes", "versions"]
)
def test_another_models_result_is_refused(kind):
    study = Study(bornagain.load_forest(loans().model, threshold=0.3), loans().data)
    with pytest.raises(BornAgainError, match="another model"):
        study.add(results()[kind])


def test_a_refusal_adds_nothing():
    study = Study(loans().model, loans().data)
    with pytest.raises(BornAgainError, match="cannot hold a str"):
        study.add(results()["rules"], "rules.json")
    assert study.rules is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"feature_labels": {"income": "Income"}}, "no feature 'income'"),
        ({"feature_labels": {"inc_y": "twn"}}, "both read 'twn'"),
        ({"feature_labels": {"inc_y": 3}}, "a label and a unit"),
        ({"feature_labels": ["Income"]}, "must map"),
        ({"class_names": ["one"]}, "one name for each class"),
        ({"title": 7}, "must be text"),
        ({"y": ["yes"]}, "one true class for each row of `data`"),
        ({"test_data": pd.DataFrame({"age_y": [1]})}, "`test_data` cannot be used"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(BornAgainError, match=cause):
        Study(loans().model, loans().data, **arguments)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("report.docx", {}, "names no format"),
        ("report.html", {"rows": "no"}, "True or False"),
        ("report.html", {"model": "no"}, "True or False"),
        ("report.html", {"sections": ["shap"]}, "no section 'shap'"),
    ],
)
def test_bad_ways_of_saving_are_named(tmp_path, name, options, cause):
    with pytest.raises(BornAgainError, match=cause):
        Study(loans().model).save(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_a_regressor_on_arrays_takes_labels_by_position(tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = 3 * X[:, 0] + X[:, 1]
    model = RandomForestRegressor(3, max_depth=2, random_state=0).fit(X[:120], y[:120])
    forest = bornagain.load_forest(model, bands=[0])
    study = Study(forest, X[:120], X[120:], y[120:], None, ["Low", "High"], {0: ("Dose", "mg")})
    opened = reopened(study, tmp_path, False)
    assert "Dose (mg)" in report_of(opened, tmp_path)
    right = (model.predict(X[120:]) >= 0) == (y[120:] >= 0)
    assert contents_of(opened).assessment.forest_accuracy == pytest.approx(right.mean())
    assert (opened.trees[0].predict(X) == study.trees[0].predict(X)).all()


def test_a_model_that_tests_sets_of_categories_is_saved(tmp_path):
    X = pd.DataFrame({"twn": pd.Categorical(list("abcdef") * 40)})
    model = HistGradientBoostingClassifier(max_iter=3, max_depth=2).fit(X, X.twn.isin(["b", "e"]))
    study = Study(model, X, feature_labels={"twn": "Town"})
    opened = reopened(study, tmp_path, True)._contents.study.own_forest
    assert opened.members[0].nodes.codes is not None
    assert (opened.predict(X) == model.predict(X)).all()


def test_without_any_rows_the_report_shows_the_identical_tree(tmp_path):
    study = Study(loans().model)
    report_of(study, tmp_path)
    assert (study.trees[0].predict(loans().test) == loans().model.predict(loans().test)).all()


def test_it_pickles_as_its_file():
    copy = pickle.loads(pickle.dumps(full_study(**WORDS)))
    assert repr(copy) == repr(full_study(**WORDS))


def _curve_of_other_trees(more):
    more["curve"]["results"][0]["tree"] = more["versions"][0]["shifts"]["tree"]


@pytest.mark.parametrize(
    "damage",
    [
        _curve_of_other_trees,
        lambda more: more["shap"]["about"].update(fingerprint="0" * 64),
        lambda more: more["shap"].update(means=[1.0]),
        lambda more: more["groups"][0].update(toward_index=9),
        lambda more: more["groups"][0].update(by={"@": "Popen", "args": "ls"}),
        lambda more: more["groups"][0]["decided"].update(dtype="O"),
        lambda more: more["groups"][0]["decided"].update(shape=[10**9, 10**9]),
        lambda more: more["figures"]["assessment"].update(leaves=more["groups"][0]["decided"]),
        lambda more: more.update(cases=[{"@": "Forest"}]),
    ],
)
def test_damaged_results_are_refused(damage):
    content = edited(_saved_without_rows(), "results.json", damage)
    with pytest.raises(BornAgainError):
        load_study(content)


@cache
def _saved_without_rows():
    content = full_study().to_bytes(".bornagain")
    assert zipfile.is_zipfile(io.BytesIO(content)) and load_study(content).trees
    return content


def test_the_check_finds_a_false_accuracy_in_the_size_curve():
    def lie(more):
        more["curve"]["accuracies"][-1] = 0.999

    def verdict(content):
        checks = check_study(load_study(content)._contents, 60)
        return next(holds for statement, holds in checks if "size curve" in statement)

    content = full_study().to_bytes(".bornagain", rows=True)
    assert verdict(content) is True and verdict(edited(content, "results.json", lie)) is False
