"""Two models compared, against trying every cell."""

import pickle
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from bornagain.model.features import Feature
from bornagain.model.forest import Member
from bornagain.model.region import Region
from bornagain.proof import pair_prover
from bornagain.questions.versions import search as versions
from tests.oracles import all_cells, forest_class
from tests.strategies import LEVELS, build_forest, forests, numbers, random_forest


@st.composite
def versions_of_a_forest(draw):
    """The second is often so like the first that only rounding or a tie can tell them apart."""
    old = draw(forests(categories=True))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    members, change = list(old.members), draw(st.integers(0, 8))
    arithmetic = replace(
        old.arithmetic, float32=draw(st.booleans()), softmax=draw(st.integers(0, 3)) == 0
    )
    old = replace(old, arithmetic=arithmetic)
    if change == 0:
        return old, replace(old, members=tuple(members[::-1]))
    if change == 1:
        return old, replace(old, members=tuple(members + members[:1]))
    if change == 2:
        return old, replace(old, arithmetic=replace(arithmetic, last_wins=not arithmetic.last_wins))
    if change == 3:
        turned = tuple(Member(member.nodes, member.scores[:, ::-1]) for member in members)
        return old, replace(old, members=turned, classes=old.classes[::-1])
    if change == 4:
        n_classes = draw(st.integers(1, 4))
        return old, random_forest(1, old.domain.features, draw(st.integers(1, 3)), 2, n_classes)
    at = random.integers(len(members))
    scores = members[at].scores.copy()
    leaf = random.choice(np.flatnonzero(members[at].nodes.is_leaf))
    scores[leaf, random.integers(scores.shape[1])] += random.choice([1e-17, 1e-8, 0.1, -0.1, -1])
    members[at] = Member(members[at].nodes, scores)
    return old, replace(old, members=tuple(members))


@settings(max_examples=200)
@given(versions_of_a_forest(), st.booleans(), st.booleans())
def test_two_forests_are_identical_exactly_if_no_cell_differs(pair, swapped, alone):
    old, new = pair[::-1] if swapped else pair
    effort = ("_MOST_DESCENTS", 0) if alone else ("_FIRST_STEPS", 20)
    with patch.object(versions, "_RANDOM_ROWS", 0), patch.object(pair_prover, *effort):
        verdict = bornagain.verify(old, new)
    cells = all_cells(Region.whole(old.domain), LEVELS)
    before, after = (np.array(forest.classes)[forest.decide(cells)] for forest in (old, new))
    assert verdict.equivalent is bool((before == after).all())
    if not verdict:
        classes = old.predict(verdict.row)[0], new.predict(verdict.row)[0]
        assert classes == (verdict.old_class, verdict.new_class)
        assert classes[0] != classes[1]


def test_features_are_matched_by_name_and_a_model_ignores_those_it_lacks():
    a, b, c = numbers(3)
    old = build_forest([a, b], [(1, 0.5, False, [1.0, 0.0], [0.0, 1.0])])
    same = build_forest([b, c, a], [(0, 0.5, False, [1.0, 0.0], [0.0, 1.0])])
    other = build_forest([b, c, a], [(1, 0.5, False, [1.0, 0.0], [0.0, 1.0])])
    assert bornagain.verify(old, same)
    row = bornagain.verify(old, other).row
    assert list(row.columns) == ["f0", "f1", "f2"]
    assert forest_class(old, old.encode(row)[0]) != forest_class(other, other.encode(row)[0])


def by_town(towns, chosen, ordered=False):
    codes = frozenset(towns.index(town) for town in chosen)
    town = Feature("town", "categorical", tuple(towns), ordered)
    return build_forest([town], [(0, codes, False, [0.0, 1.0], [1.0, 0.0])])


def test_categories_are_matched_by_label():
    assert bornagain.verify(by_town("abc", "ab"), by_town("cab", "ab", ordered=True))
    assert bornagain.verify(by_town("abc", "ab"), by_town("cba", "bc")).row.town[0] in "ac"


def test_models_that_know_different_categories_are_never_called_identical():
    old, new = by_town("abc", "a"), by_town("abd", "ad")
    verdict = bornagain.verify(old, new, data=pd.DataFrame({"town": list("abcd")}))
    assert (verdict.equivalent, verdict.agree) == (None, True)
    assert verdict.unshared == (("town", "c"), ("town", "d"))
    assert (verdict.shifts.n_rows, verdict.shifts.n_left_out) == (2, 2)
    assert "town: c, d" in repr(verdict)
    assert bornagain.verify(old, by_town("abd", "b")).equivalent is False


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (replace(by_town("ab", "a"), classes=("no", "yes")), "no class in common"),
        (by_town("cd", "c"), "no category of 'town' in common"),
        (build_forest(numbers(1), [[1.0, 0.0]]), "no feature in common"),
        (build_forest([Feature("town")], [[1.0, 0.0]]), "a category to the old model and a number"),
    ],
)
def test_models_that_cannot_be_compared_are_refused(new, message):
    with pytest.raises(bornagain.BornAgainError, match=message):
        bornagain.verify(by_town("ab", "a"), new)


def test_the_changed_decisions_are_those_of_the_models_themselves():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"age": random.integers(18, 80, 600), "town": random.choice(list("abc"), 600)})
    old, new = (
        make_pipeline(
            make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough"), model
        ).fit(X, np.where((X.age > 40) & (X.town != town), "yes", "no"))
        for model, town in (
            (RandomForestClassifier(10, random_state=0), ""),
            (GradientBoostingClassifier(n_estimators=10), "b"),
        )
    )
    verdict = pickle.loads(pickle.dumps(bornagain.verify(old, new, data=X)))
    changed = old.predict(X) != new.predict(X)
    assert verdict.shifts.table.to_numpy().tolist() == [["yes", "no", changed.sum()]]
    assert ((verdict.shifts.tree.predict(X) == "changed") == changed).all()
    assert verdict.confirmed and verdict.is_real
    assert (old.predict(verdict.row)[0], new.predict(verdict.row)[0]) == ("yes", "no")
    assert f"{changed.sum()} of 600 rows" in repr(verdict)
    assert "<svg" in verdict._repr_html_()
    assert bornagain.verify(old, pickle.loads(pickle.dumps(old)), data=X).shifts.n_changed == 0
