"""Findings, reasons and changes say what they mean, and what they were proven for."""

import pickle
from itertools import count

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import bornagain
from bornagain.model.region import LARGEST
from bornagain.model.shares import RowKind
from bornagain.questions.audit.html import audit_html
from bornagain.questions.audit.survey import Auditor, survey
from bornagain.questions.audit.text import survey_table, survey_text
from bornagain.runtime.budget import Budget
from tests.strategies import build_forest, numbers

NO, YES = [1.0, 0.0], [0.0, 1.0]


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"income": random.integers(0, 20, 300), "debt": random.uniform(1, 9, 300).round(5)}
    )
    y = np.where(X.income - X.debt + random.normal(0, 4, 300) > 4, "approve", "decline")
    return X, RandomForestClassifier(5, max_depth=5, random_state=0).fit(X, y)


def moved_rows(model, X, before, sign):
    """Which rows have the class `before`, and lose it at some higher (or lower) whole income."""
    lost = [
        (model.predict(X.assign(income=value)) != before) & (sign * (value - X.income) > 0)
        for value in range(-1, 21)
    ]
    return (model.predict(X) == before) & np.any(lost, axis=0)


def surveyed(model, X, budget=None, within=None):
    forest, rows = bornagain.load_forest(model).with_data(X)
    return survey(
        Auditor(*forest.within(within), rows), RowKind.TEST, None, None, budget or Budget()
    )


@pytest.mark.parametrize(("before", "after"), [("approve", "decline"), ("decline", "approve")])
@pytest.mark.parametrize(
    ("way", "relation", "sign"), [("higher", "rises_with", 1), ("lower", "falls_with", -1)]
)
def test_a_move_is_named_and_counts_the_rows_that_make_it(
    loans, before, after, way, relation, sign
):
    X, model = loans
    n_rows = moved_rows(model, X, before, sign).sum()
    [finding] = bornagain.audit(model, toward=before, data=X, **{relation: "income"})
    assert f"For {n_rows} of 300 rows, a {way} income turns {before} into {after}." in str(finding)
    assert f"“A {way} income never turns {before} into {after}”" in str(finding)
    table = survey_table(surveyed(model, X)).set_index("Feature")
    assert table[f"{way.title()}: {before} → {after}"]["income"] == n_rows


@pytest.mark.parametrize("n_looks", [0, 1, 3, 4, 7])
def test_a_stopped_survey_has_every_feature_on_the_same_rows(loans, n_looks):
    X, model = loans
    budget, looks = Budget(), count()
    budget.spent = lambda: next(looks) >= n_looks
    found = surveyed(model, X, budget)
    assert found.stopped and "stopped" in survey_text(found)
    assert {each.n_rows for each in found.affected.values()} == {found.n_counted}
    table = survey_table(found).set_index("Feature")["Higher: decline → approve"]
    if n_looks < 2:
        assert table.isna().all()
    else:
        assert table["income"] == moved_rows(model, X[: found.n_counted], "decline", 1).sum() > 0


@pytest.mark.parametrize("claim", ["ignores", "rises_with"])
@pytest.mark.parametrize("value", [7, (7, 7)])
def test_a_feature_that_the_region_fixes_has_nothing_to_test(loans, claim, value):
    X, model = loans
    findings = bornagain.audit(model, data=X, within={"income": value}, **{claim: "income"})
    assert not findings and (findings[0].holds, findings[0].stopped) == (None, None)
    for text in (str(findings), findings._repr_html_()):
        assert "nothing to test" in text and "Proven" not in text
    table = survey_table(surveyed(model, X, within={"income": value})).set_index("Feature")
    assert table.loc["income"].isna().all() and table.loc["debt"].notna().all()


def test_a_finding_in_a_report_takes_no_value_from_the_data_unless_asked(loans):
    X, model = loans
    findings = list(bornagain.audit(model, ignores="income", data=X))
    value = f"debt = {findings[0].pair.debt[0]}"
    assert value in audit_html("", findings, rows=True)
    page = audit_html("", findings)
    assert "Both rows are made up" in page and not any(f"debt = {each}" in page for each in X.debt)
    pair = pd.DataFrame(findings[0].made_up.rows, columns=X.columns)
    assert len(set(model.predict(pair))) == 2


def corner(low):
    """The first feature matters far below the data, and where the others are just above `low`."""
    inner = (1, low, False, NO, (1, low + 0.001, False, (0, 5.0, False, NO, YES), NO))
    return build_forest(numbers(2), [(1, -50.0, False, (0, 5.0, False, NO, YES), inner)])


@pytest.mark.parametrize(("low", "inside"), [(4.0, True), (40.0, False)])
def test_made_up_examples_lie_within_the_data_if_any_does(low, inside):
    data = [[1.5, 1.5], [9.5, 9.5]]
    [finding] = bornagain.audit(corner(low), ignores=0, data=data)
    verdict = bornagain.check_rule(corner(low), {}, 0, data)
    for rows in (finding.pair.to_numpy(), verdict.row.to_numpy()):
        assert ((rows >= 1.5) & (rows <= 9.5)).all() == inside
    assert ("within the data's ranges" in str(finding)) != inside


@pytest.fixture(scope="module")
def grades():
    X = pd.DataFrame({"size": np.repeat(["XS", "S", "M", "L", "XL", "XXL"], 20)})
    forest = RandomForestClassifier(3, bootstrap=False, random_state=0)
    return X, make_pipeline(OrdinalEncoder(), forest).fit(X, X["size"].isin(["XS", "XXL"]))


def test_the_order_of_categories_is_stated_wherever_it_is_relied_on(grades):
    X, model = grades
    medium = pd.DataFrame({"size": ["M"]})
    changes = bornagain.find_changes(model, medium, only_down=["size"])
    assert changes[0].proven and changes[0].row is None
    results = (
        bornagain.audit(model, rises_with="size"),
        changes,
        changes[0],
        bornagain.explain(model, medium),
        bornagain.find_reasons(model, medium),
        bornagain.find_rules(model, X, time_limit=1),
    )
    for result in results:
        assert "The order of size is L, M, S, XL, XS, XXL." in str(
            pickle.loads(pickle.dumps(result))
        )


def test_check_rule_gives_a_row_that_the_model_takes(grades):
    verdict = pickle.loads(
        pickle.dumps(bornagain.check_rule(grades[1], {"size": ["S", "XS"]}, False))
    )
    assert verdict.row.to_dict("records") == [{"size": "XS"}] and verdict.confirmed
    assert grades[1].predict(verdict.row)[0] == verdict.forest_class
    assert bornagain.check_rule(grades[1], {"size": "S"}, False).row is None


@pytest.fixture(scope="module")
def gaps():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((400, 2)), columns=["income", "debt"])
    X.loc[::4, "debt"] = np.nan
    model = HistGradientBoostingClassifier(max_iter=10, max_depth=2)
    return X, model.fit(X, (X.income > 0.5) & X.debt.notna())


def test_a_reason_states_which_missing_values_it_covers(gaps):
    model, row = gaps[1], pd.DataFrame({"income": [0.9], "debt": [0.3]})
    assert model.predict(row)[0] != model.predict(row.assign(debt=np.nan))[0]
    assert "debt" in bornagain.explain(model, row).ranges
    for result in (bornagain.explain(model, row), bornagain.find_reasons(model, row)):
        assert "every input with no missing value except in debt." in str(result)


def test_a_reason_that_time_cut_short_says_so_and_has_no_empty_condition(gaps):
    row = pd.DataFrame({"income": [0.9], "debt": [0.3]})
    # The first test only parts numbers from a missing value, which is not in the domain.
    forest = build_forest(numbers(2), [(0, LARGEST, False, (1, 0.5, False, NO, YES), NO)])
    reason = bornagain.explain(forest, [1, 1], time_limit=1e-9)
    assert reason.stopped == "time" and "cut short by the time limit" in str(reason)
    assert list(reason.ranges) == ["f1"] and "f0" not in str(reason)
    assert "cut the search short for 1 row" in str(
        bornagain.find_reasons(gaps[1], row, time_limit=1e-9)
    )
    assert bornagain.explain(gaps[1], row, time_limit=None).stopped is None


@pytest.fixture(scope="module")
def homes():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {"age": random.integers(18, 70, 300), "home": random.choice(["own", "rent", "with"], 300)}
    )


@pytest.mark.parametrize("data", ["raw", "wide", "cases", None])
def test_a_change_may_go_to_the_category_that_drop_first_left_out(homes, data):
    wide = pd.get_dummies(homes, drop_first=True)
    model = RandomForestClassifier(5, max_features=None, random_state=0).fit(
        wide, homes.home == "own"
    )
    cases = homes[homes.home == "rent"][:3]
    rows = {"raw": homes, "wide": wide, "cases": cases, None: None}[data]
    for change in bornagain.find_changes(
        bornagain.load_forest(model, dummies=["home"]), cases, data=rows
    ):
        assert change.changed == {"home": ("rent", "own" if data == "raw" else "any other")}
        assert change.proven and change.confirmed


@pytest.mark.parametrize(("separator", "with_data"), [("_", False), ("_", True), ("", True)])
def test_two_undeclared_dummies_are_never_set_without_a_word(homes, separator, with_data):
    wide = pd.get_dummies(homes, prefix_sep=separator)
    own, rent = f"home{separator}own", f"home{separator}rent"
    model = RandomForestClassifier(5, max_features=None, random_state=0).fit(wide, wide[own])
    data, case = wide if with_data else None, wide[wide[rent]][:1]
    with pytest.warns(UserWarning, match=f"{own} and {rent} are set together"):
        changes = bornagain.find_changes(model, case, data=data)
    assert changes[0].row[own] and changes[0].row[rent]
    [finding] = bornagain.audit(model, ignores=own, within={rent: 1}, data=data)
    for text in (str(changes), str(changes[0]), str(finding), changes.to_frame().change.iloc[0]):
        assert "dummies of one category" in text
    with pytest.warns(UserWarning, match="set together"):
        bornagain.check_rule(model, {rent: 1}, False, data)


def test_flags_that_the_data_sets_together_are_no_dummies():
    X = pd.DataFrame(
        np.random.default_rng(0).integers(0, 2, (100, 2)), columns=["has_car", "has_job"]
    )
    model = RandomForestClassifier(3, random_state=0).fit(X, X.has_car & X.has_job)
    [change] = bornagain.find_changes(model, [[1, 0]], data=X)
    assert change.row == {"has_car": 1, "has_job": 1} and not change.set_together


@pytest.mark.parametrize("with_data", [False, True])
def test_a_change_holds_once_it_is_written_into_a_float32_table(with_data):
    X = pd.DataFrame(
        np.random.default_rng(0).normal(1000, 0.01, (300, 1)), columns=["x"], dtype="float32"
    )
    model = HistGradientBoostingClassifier(max_iter=5).fit(X, X.x > 1000)
    changes = bornagain.find_changes(model, X[:20], data=X if with_data else None)
    rows = pd.DataFrame([change.row for change in changes])
    for table in (rows, rows.astype("float32")):
        assert (model.predict(table) != model.predict(X[:20])).all()
