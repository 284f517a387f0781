"""Unseen categories in counterexamples, reasons, changes, audits and older trees."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.model.region import Region
from bornagain.model.rows import as_held
from tests.readers.test_categories import every_trip, extreme, light, trips

NAMES = [("Ayr", "Ely", "Rye", "Zell"), (3, 5, 8, 1), (0.5, 1.0, 2.0, 0.25)]


@cache
def only_unseen_is_refused(names):
    """The model says "no" just where no column of its encoder is set."""
    encoder = OneHotEncoder(categories=[list(names[:3])], handle_unknown="ignore")
    X = pd.DataFrame({"town": names})
    return make_pipeline(encoder, DecisionTreeClassifier()).fit(X, ["yes"] * 3 + ["no"]), X


@pytest.mark.parametrize("names", NAMES)
def test_a_counterexample_is_a_row_that_the_model_confirms(names):
    model, X = only_unseen_is_refused(names)
    pruned = bornagain.prune(bornagain.convert(model).tree, X[:3])
    verdict = bornagain.verify(model, pruned)
    row = pd.DataFrame({"town": verdict.counterexample.tolist()})
    assert model.predict(row).tolist() == [verdict.forest_class] == ["no"]
    (finding,) = bornagain.audit(model, ignores="town", data=X[:3])
    assert sorted(model.predict(finding.pair)) == ["no", "yes"]


@pytest.mark.parametrize("names", NAMES)
def test_a_change_may_leave_any_other_but_never_goes_to_it(names):
    model, X = only_unseen_is_refused(names)
    *known, unseen = bornagain.find_changes(model, X)
    assert [(change.row, change.proven) for change in known] == [(None, True)] * 3
    assert unseen.row["town"] in names[:3]


@pytest.mark.parametrize("names", NAMES)
def test_ranges_go_back_into_within(names):
    model, X = only_unseen_is_refused(names)
    known, unseen = (bornagain.explain(model, X[at : at + 1]) for at in (0, 3))
    assert known.ranges == {"town": list(names[:3])}
    assert "any other" in str(unseen)
    assert bornagain.convert(model, within=unseen.ranges).tree.predict(X[3:]).tolist() == ["no"]
    with pytest.raises(BornAgainError, match="Write 'any other'"):
        bornagain.convert(model, within={"town": names[3]})


@pytest.mark.parametrize("size", [3, 64])
def test_a_tree_without_any_other_still_verifies_and_refuses_it(size):
    X = pd.DataFrame({"town": [f"t{at}" for at in range(size)]})
    steps = OneHotEncoder(handle_unknown="ignore"), DecisionTreeClassifier()
    model = make_pipeline(*steps).fit(X, X.town == "t1")
    tree = bornagain.convert(model, within={"town": list(X.town)}).tree
    old = replace(tree, region=Region.whole(tree.domain.changed([0], other=False)))
    rows = pd.DataFrame({"town": ["t0", "t1", "new"]})
    assert bornagain.verify(model, old)
    assert bornagain.assess(model, old, rows).left_out == 1
    with pytest.raises(BornAgainError, match="no category 'new'"):
        old.predict(rows)


def test_versions_are_compared_on_a_category_that_only_one_knows():
    old, _ = only_unseen_is_refused(NAMES[0])
    X = pd.DataFrame({"town": [*NAMES[0], "?"]})
    encoder = OneHotEncoder(categories=[list(NAMES[0])], handle_unknown="ignore")
    new = make_pipeline(encoder, DecisionTreeClassifier()).fit(X, ["yes"] * 4 + ["no"])
    assert bornagain.verify(old, new).counterexample.tolist() == ["Zell"]


@pytest.mark.parametrize("make", [light, extreme])
def test_native_models_confirm_changes_and_pairs(make):
    X, y = trips(5)
    model = make().fit(X, y)
    cases = every_trip(unseen=make is light, missing=False).sample(12, random_state=0)
    changes = bornagain.find_changes(model, cases, data=X, locked="fare")
    found = [change for change in changes if change.row is not None]
    rows = as_held(bornagain.load_forest(model).domain, pd.DataFrame([c.row for c in found]))
    assert found and model.predict(rows).tolist() == [change.prediction for change in found]
    findings = bornagain.audit(model, ignores=["town", "line"], data=X)
    assert {len(set(model.predict(each.pair))) for each in findings if not each.holds} == {2}


def test_rows_that_the_model_refuses_are_named_and_left_out():
    X = pd.DataFrame({"town": ["Ayr", "Ely"] * 4})
    model = make_pipeline(OneHotEncoder(), GradientBoostingClassifier(n_estimators=2))
    model.fit(X, X.town == "Ayr")
    data = pd.DataFrame({"town": ["Ayr", "Zell", "Ely", np.nan]})
    note = r"2 rows that the model refuses \(row 2: 'town' has no category 'Zell'; row 4: 'town' is"
    with pytest.warns(UserWarning, match=note):
        assert bornagain.convert(model, data=data).tree.counts[0].sum() == 2
    with pytest.warns(UserWarning, match=note):
        assert sum(bornagain.find_rules(model, data).reach.by_class) == 2
    with pytest.raises(BornAgainError, match="no category 'Zell'"):
        bornagain.convert(model, data=data[1:2])
