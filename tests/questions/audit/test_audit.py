"""Audits of small forests, against trying every cell."""

from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bornagain
from bornagain.model.arithmetic import Arithmetic, Cutoff, Steps
from bornagain.model.region import Region
from bornagain.model.rows import decode
from bornagain.proof import pair_prover
from bornagain.questions.audit import search as claims
from tests.oracles import all_cells, class_table, forest_class
from tests.strategies import LEVELS, build_forest, forests, numbers, withins


@contextmanager
def prover_alone(adversary=False):
    """Random rows may not find the answer first. The adversary gets all the turns, or none."""
    effort = ("_FIRST_STEPS", 20) if adversary else ("_MOST_DESCENTS", 0)
    with patch.object(claims, "_RANDOM_ROWS", 0), patch.object(pair_prover, *effort):
        yield


def refutes(relation, toward, lower, higher):
    if relation == "ignores":
        return lower != higher
    if relation == "rises_with":
        return (lower == toward) & (higher != toward)
    return (higher == toward) & (lower != toward)


def refuting_lines(forest, region, index, relation, toward):
    """For each cell of the other features, whether any two values of this one refute the claim."""
    table = np.moveaxis(class_table(forest, region, LEVELS), index, 0)
    table = table[1:] if region.spans[index].missing and relation != "ignores" else table
    lines = np.zeros(table.shape[1:], bool)
    for lower, higher in combinations(table, 2):
        lines |= refutes(relation, toward, lower, higher)
    return lines


@st.composite
def audits(draw):
    forest = draw(forests(categories=True))
    within = draw(withins(forest))
    index = draw(st.integers(0, len(forest.domain) - 1))
    if draw(st.integers(0, 3)):
        within.pop(forest.feature_names[index], None)
    ordered = not forest.domain.features[index].unordered
    relation = draw(st.sampled_from(["rises_with", "falls_with"] * ordered + ["ignores"]))
    return forest, within, index, relation, draw(st.sampled_from(forest.classes))


def check_pair(finding, forest, region, index, relation, toward):
    pair = forest.encode(finding.pair)
    assert region.contains(pair).all()
    assert np.array_equal(*np.delete(pair, index, axis=1), equal_nan=True)
    assert relation == "ignores" or pair[0, index] < pair[1, index]
    classes = tuple(forest_class(forest, row) for row in pair)
    assert finding.decisions == classes
    assert refutes(relation, toward, *classes)


@settings(max_examples=200)
@given(audits(), st.booleans())
def test_a_claim_holds_exactly_if_no_two_cells_refute_it(case, adversary):
    forest, within, index, relation, toward = case
    with prover_alone(adversary):
        [finding] = bornagain.audit(forest, toward=toward, within=within, **{relation: index})
    forest, region = forest.within(within)
    holds = not refuting_lines(forest, region, index, relation, toward).any()
    if finding.nothing_to_test:
        assert holds and finding.holds is None and index in region.narrowed
        return
    assert finding.holds is holds
    assert finding.rows_affected is None
    if not finding.holds:
        check_pair(finding, forest, region, index, relation, toward)


@settings(max_examples=80)
@given(audits())
def test_rows_affected_are_those_whose_line_refutes_the_claim(case):
    forest, within, index, relation, toward = case
    forest, region = forest.within(within)
    cells = all_cells(region, LEVELS)
    # Every whole number is in the data, so that each level has one.
    data = decode(forest.domain, cells)
    [finding] = bornagain.audit(
        forest, toward=toward, within=within, data=data, **{relation: index}
    )
    lines = refuting_lines(forest, region, index, relation, toward)
    if finding.nothing_to_test:
        assert not lines.any()
        return
    assert finding.rows_affected == lines.sum() * len(cells) // lines.size
    assert finding.affected.n_rows == len(cells)
    if lines.any():
        check_pair(finding, forest, region, index, relation, toward)
        assert finding.witness.n_real == 2


def in_bands(forest, edges, float32=False):
    """The class is the number of edges that the second score has reached."""
    steps = Steps(tuple(edges), 1, 1, forest.classes, Cutoff(bands=tuple(edges)))
    arithmetic = replace(forest.arithmetic, steps=steps, float32=float32)
    return replace(forest, classes=tuple(range(len(edges) + 1)), arithmetic=arithmetic)


@settings(max_examples=80)
@given(forests(), st.sets(st.sampled_from([0.1, 0.2, 0.25, 0.4, 0.5]), min_size=1), st.booleans())
def test_claims_on_bands(forest, edges, float32):
    forest = in_bands(forest, sorted(edges), float32)
    cells = all_cells(Region.whole(forest.domain), LEVELS)
    lines = forest.decide(cells[~np.isnan(cells[:, 0])]).reshape(LEVELS, -1)
    for toward in forest.classes:
        with prover_alone():
            [finding] = bornagain.audit(forest, rises_with=0, toward=toward)
        assert finding.holds is (not refutes("rises_with", toward, lines[:-1], lines[1:]).any())


def boosted(leaves, **arithmetic):
    """One stump on the only feature for each (score below, score above) of the second class."""
    shapes = [(0, 0.5, False, [0.0, low], [0.0, high]) for low, high in leaves]
    return replace(build_forest(numbers(1), shapes), arithmetic=Arithmetic(**arithmetic))


def test_a_gain_that_rounding_turns_into_a_loss_is_not_proven():
    # The true sum rises from 1 to 1.5. In float32, 2**25 + 1.5 - 2**25 is 0.
    forest = boosted([(0, 2.0**25), (1, 1.5), (0, -(2.0**25))], float32=True)
    assert forest.predict([[0], [1]]).tolist() == [1, 0]
    with prover_alone():
        assert bornagain.audit(forest, rises_with=0)[0].holds is False


@pytest.mark.parametrize("edges", [None, [0.0], [-0.01, 0.0, 0.02]])
def test_steady_trees_prove_a_claim_without_searching_the_ties(edges):
    # Forty features of tenths reach a near tie in about 2**37 ways.
    noise = [(index, 0.5, False, [0.0, -0.1], [0.0, 0.1]) for index in range(1, 41)]
    steady = (0, 0.5, False, [0.0, 0.0], (1, 0.5, False, [0.0, 0.0], [0.0, 0.3]))
    forest = build_forest(numbers(41), [*noise[:20], steady, *noise[20:]])
    forest = in_bands(forest, edges) if edges else forest
    rises, falls = bornagain.audit(forest, rises_with=0, falls_with=0)
    assert (rises.holds, falls.holds) == (True, False)


def test_a_difference_that_does_not_fit_is_still_bounded():
    shapes = [(0, 0.5, False, [0.0, 0.1], (1, 0.5, False, [0.0, 0.2], [0.3, 0.0]))]
    forest = build_forest(numbers(2), shapes)
    with prover_alone(), patch.object(pair_prover, "_DIFFERENCE_NODES", 0):
        assert bornagain.audit(forest, rises_with=0)[0].holds is False
        assert bornagain.audit(forest, falls_with=0)[0].holds is True


def test_a_cancelled_audit_proves_nothing():
    [finding] = bornagain.audit(boosted([(-1, 1)]), rises_with=0, cancel=lambda: True)
    assert (finding.holds, finding.stopped, finding.pair) == (None, "cancelled", None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Name a feature"),
        ({"ignores": "age"}, "no feature 'age'"),
        ({"ignores": 1.5}, "by name or position"),
        ({"rises_with": 0, "toward": "yes"}, "no class 'yes'"),
        ({"rises_with": 0, "toward": [1]}, r"no class \[1\]"),
    ],
)
def test_a_bad_claim_is_refused(arguments, message):
    with pytest.raises(bornagain.BornAgainError, match=message):
        bornagain.audit(boosted([(-1, 1)]), **arguments)
