"""Neither shortening nor rounding changes what a picture or a path says."""

import math
import operator
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lightgbm import LGBMClassifier
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain.figures.tree import draw, member_tree
from bornagain.model.features import Domain, Feature
from bornagain.model.region import LARGEST, Span
from bornagain.text.conditions import Wording

SIGNS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
LONG = "number of late payments in the last {} months before the application was made"


def meets(value, condition):
    """Reads a condition on `x` as a person would, with exact decimals."""
    value = Fraction(value)
    if found := re.fullmatch(r"x is (\S+)(?: to (\S+))?", condition):
        return Fraction(found[1]) <= value <= Fraction(found[2] or found[1])
    low, before, sign, number = re.fullmatch(r"(?:(\S+) (.) )?x (.) (\S+)", condition).groups()
    return SIGNS[sign](value, Fraction(number)) and (not low or SIGNS[before](Fraction(low), value))


NUMBERS = st.one_of(
    st.integers(-5, 5).map(float),
    st.decimals(-100, 100, places=2).map(float),
    st.floats(-1e9, 1e9, width=32),
    st.floats(-1e9, 1e9),
)
GAPS = st.sampled_from([0.0, 1e-15, 1e-9, 1e-7, 1e-3, 0.5, 3.0, math.inf])


@given(NUMBERS, GAPS, GAPS, st.lists(NUMBERS, max_size=4), st.booleans())
def test_a_case_meets_the_conditions_of_its_path_as_both_are_shown(case, below, above, rows, whole):
    domain = Domain((Feature("x", "integer" if whole else "continuous"),))
    size = max(1.0, abs(case))
    span = Span(max(case - below * size, -LARGEST), min(case + above * size, LARGEST))
    if (span.low, span.high) != (-LARGEST, LARGEST):
        wording = Wording(domain, np.array(rows).reshape(-1, 1)).with_case(np.array([case]))
        assert meets(wording.value(0, case), wording.condition(0, span))


def shown_tests(drawing):
    """What the viewer shows of each split, with the whole texts that it stands for."""
    shown = {}
    for card in drawing.cards:
        if card.leaves > 1:
            short = card.short_title or card.title, card.short_detail or card.detail
            shown.setdefault(short, set()).add((card.title, card.detail))
    return shown


def test_long_names_stay_apart_and_numbers_stay_whole():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({LONG.format(n): 1e9 + rng.integers(0, 2, 200) * 4096 for n in (3, 6, 12, 24)})
    model = DecisionTreeClassifier(random_state=0).fit(X, rng.integers(0, 2, 200))
    shown = shown_tests(draw(member_tree(bornagain.load_forest(model), 0)))
    assert len(shown) == 4
    for (title, detail), ((_, whole),) in shown.items():
        assert len(title) <= 26 and detail == whole


def test_long_lists_of_categories_stay_apart_and_keep_their_sense():
    rng = np.random.default_rng(0)
    names = [f"Outpatient clinic of district {n}, northern wing" for n in range(24)]
    X = pd.DataFrame({"ward": pd.Categorical(rng.choice(names, 4000)), "age": rng.random(4000)})
    settings = {"min_data_per_group": 5, "cat_smooth": 1, "cat_l2": 0, "verbose": -1}
    model = LGBMClassifier(n_estimators=1, num_leaves=150, **settings)
    forest = bornagain.load_forest(model.fit(X, rng.integers(0, 2, 4000)))
    shown = shown_tests(draw(member_tree(forest, 0)))
    assert any(" more or " in detail for _, detail in shown)
    for (_, detail), ((_, whole),) in shown.items():
        assert len(detail) < 95
        for words in ("is not", "none of", "neither", " but ", "missing"):
            assert (words in detail) == (words in whole)


@pytest.mark.parametrize("twin", [" Private", "Private ", "Private\N{NO-BREAK SPACE}"])
def test_names_that_differ_only_in_spaces_do_not_read_alike(twin):
    sector = Feature("sector", "categorical", ("Private", twin, "State"))
    wording = Wording(Domain((sector, Feature("Private"), Feature(twin))))
    texts = [wording.condition(0, Span(codes=frozenset({code}))) for code in (0, 1)]
    texts += [wording.condition(index, Span(high=5.0)) for index in (1, 2)]
    assert len({" ".join(text.split()) for text in texts}) == 4
    assert texts[0] == "sector is Private"
