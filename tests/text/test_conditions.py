import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bornagain.model.features import Domain, Feature
from bornagain.model.region import LARGEST, Region, Span
from bornagain.readers.thresholds import from_float32_test
from bornagain.text.conditions import Wording, region_text
from bornagain.text.decimals import figure_text, number_text
from bornagain.text.guarantee import inputs_text
from tests.exports.trees import MIXED, build

PLAIN = Domain((Feature("x"),))
WHOLE = Domain((Feature("x", "integer"),))
numbers = (
    st.floats(-1e6, 1e6) | st.floats(-1e300, 1e300) | st.integers(-99, 99).map(lambda n: n / 10)
)


def column(*values):
    return np.array(values, float)[:, None]


def holds(condition, x):
    """Reads a printed condition as a person would."""
    code = condition.replace("≤", "<=").replace("≥", ">=").replace(" is ", " == ")
    return eval(code, {"x": x})


def between(low, high):
    return Span(math.nextafter(low, math.inf), high)


@pytest.mark.parametrize(
    ("threshold", "rows", "case", "text"),
    [
        (1.6500000357627867, None, None, "x ≤ 1.65"),
        (1.649999976158142, None, None, "x < 1.65"),
        (7e-46, None, None, "x ≤ 0"),
        (1.6500000357627867, column(0.1, 1.6, 1.7, 2.5), None, "x ≤ 1.65"),
        (0.123456789, column(-1, 0.1, 0.2, 2), None, "x ≤ 0.12"),
        (0.123456789, column(-1, 0.1234, 0.1235, 2), None, "x ≤ 0.1234"),
        (0.123456789, column(-1, 0.1, 0.2, 2), [0.12341], "x < 0.13"),
        (0.123456789, column(-1, 0.1, 0.1235, 2), [0.12341], "x < 0.1235"),
        (1.6500000357627867, None, [1.65000001], "x < 1.6500001"),
        (123456.789, column(0, 9e5), None, "x ≤ 123456"),
    ],
)
def test_thresholds_are_as_short_as_the_known_values_allow(threshold, rows, case, text):
    assert Wording(PLAIN, rows, case).test(0, threshold, False) == text


@given(st.lists(numbers, max_size=6), numbers, numbers, st.sampled_from([-1, 0, 1]))
def test_no_known_value_contradicts_a_printed_condition(values, one, other, nudge):
    low, high = sorted([one, other])
    case = math.nextafter(high, nudge * math.inf) if nudge else high
    wording = Wording(PLAIN, column(*values), np.array([case]))
    for span in (Span(high=high), between(high, LARGEST), between(low, high), Span(low, high)):
        for x in [*values, case] * span.has_values:
            assert holds(wording.condition(0, span), x) == (span.low <= x <= span.high)


@given(st.integers(-999_999, 999_999), st.integers(-9, 4), st.integers(0, 3))
def test_without_data_no_value_of_six_digits_contradicts_a_test(digits, exponent, gap):
    typed = [float(f"{n}e{exponent}") for n in range(digits - 2, digits + 5) if abs(n) < 10**6]
    ends = np.float32([f"{n}e{exponent}" for n in (digits, digits + gap)]).astype(float)
    threshold = float(from_float32_test(ends.mean(keepdims=True))[0])
    text = Wording(PLAIN).test(0, threshold, False)
    assert [holds(text, x) for x in typed] == [x <= threshold for x in typed]


def test_close_thresholds_never_read_alike():
    wording = Wording(PLAIN, column(0, 5))
    assert wording.test(0, 1.2341, False) == wording.test(0, 1.2342, False)
    assert wording.condition(0, between(1.2341, 1.2342)) == "1.2341 < x ≤ 1.2342"
    cuts = [1.2341, 1.2342, math.nextafter(1.2342, 2)]
    tree = build(PLAIN, (0, cuts[0], False, 0, (0, cuts[1], False, 1, (0, cuts[2], False, 0, 1))))
    assert len({wording.for_nodes(tree.nodes).test(0, cut, False) for cut in cuts}) == 3


@pytest.mark.parametrize(
    ("span", "rows", "text"),
    [
        (Span(high=3.5), None, "x ≤ 3"),
        (Span(high=-0.5), None, "x ≤ -1"),
        (between(3.5, LARGEST), None, "x ≥ 4"),
        (between(2.5, 3.5), None, "x is 3"),
        (between(2.5, 7.0), None, "x is 3 to 7"),
        (between(3.0, 3.5), None, "x lies between 3 and 4 (no whole number)"),
        (between(0.5, LARGEST), column(0, 1), "x is 1"),
        (Span(high=0.5), column(0, 1), "x is 0"),
        (Span(high=3.5), column(1, 3.2, 9), "x ≤ 3.5"),
    ],
)
def test_whole_numbers_read_naturally(span, rows, text):
    assert Wording(WHOLE, rows).condition(0, span) == text


@pytest.mark.parametrize(
    ("test", "text"),
    [
        ((0, 2.5, True), "length ≤ 2.5"),
        ((1, 2.5, True), "weight ≤ 2.5 or missing"),
        ((1, 2.5, False), "weight ≤ 2.5"),
        ((1, -math.inf, True), "weight is missing"),
        ((1, LARGEST, False), "weight is not missing"),
        ((3, 1, False), "island is Dream"),
        ((3, 1, True), "island is Dream or missing"),
        ((4, 1.5, False), "size is S or M"),
        ((4, 3.5, False), "size is S to XL"),
        ((5, 1, False), "smoker is true"),
    ],
)
def test_tests_in_words(test, text):
    assert Wording(MIXED).test(*test) == text


@pytest.mark.parametrize(
    ("codes", "missing", "text"),
    [
        ("12345", True, "x is not a (or is missing)"),
        ("12345", False, "x is neither a nor missing"),
        ("2345", False, "x is none of (a, b or missing)"),
        ("05", False, "x is (a or “f or g”)"),
        ("5", False, "x is “f or g”"),
    ],
)
def test_many_categories_are_named_by_what_is_left_out(codes, missing, text):
    domain = Domain((Feature("x", "categorical", (*"abcde", "f or g"), missing=True),))
    span = Span(missing=missing, codes=frozenset(map(int, codes)))
    assert Wording(domain).condition(0, span) == text


@pytest.mark.parametrize(
    ("traits", "codes", "missing", "text"),
    [
        ({}, {1}, False, "x is yes"),
        ({"missing": True}, {1}, True, "x is (yes or missing)"),
        ({"other": True}, {1}, False, "x is yes"),
        ({"other": True}, {1, 2}, False, "x is yes (or unseen)"),
        ({"other": True}, {0, 2}, False, "x is no (or unseen)"),
        ({"other": True}, {0, 1}, False, "x is (no or yes)"),
        ({"other": True, "missing": True}, {1, 2}, False, "x is yes (or unseen)"),
        ({"other": True, "missing": True}, {1, 2}, True, "x is yes (or unseen or missing)"),
        ({"other": True, "left_out": "maybe"}, {0, 2}, False, "x is not yes"),
    ],
)
def test_one_of_two_categories_is_named_with_all_that_goes_with_it(traits, codes, missing, text):
    domain = Domain((Feature("x", "categorical", ("no", "yes"), **traits),))
    assert Wording(domain).condition(0, Span(missing=missing, codes=frozenset(codes))) == text


@pytest.mark.parametrize(
    ("n_optional", "text"),
    [(2, "except in a, b"), (4, "except in 4 of its features"), (6, "in g, h")],
)
def test_the_shorter_list_says_where_values_may_be_missing(n_optional, text):
    features = (Feature(name, missing=at < n_optional) for at, name in enumerate("abcdefgh"))
    said = inputs_text(Region.whole(Domain(tuple(features))))
    assert said == f"every input with no missing value {text}"


def test_conditions_on_one_feature_are_merged():
    shape = (1, 9.5, True, (1, 2.5, False, 0, (3, 0, False, 0, (1, 4.5, True, 1, 0))), 1)
    tree = build(MIXED, shape, within={"length": (0, 1)})
    region = tree.nodes.region_of(6, tree.region)
    merged = ["2.5 < weight ≤ 4.5 (or missing)", "island is (Dream, Torgersen or missing)"]
    assert Wording(MIXED).conditions(region, given=tree.region) == merged
    assert Wording(MIXED).conditions(region) == ["0 ≤ length ≤ 1", *merged]


def test_a_region_is_stated_as_it_was_given():
    within = {"length": (0.123456789, None), "weight": None, "visits": (2, 5), "size": "M"}
    assert region_text(Region.parse(MIXED, within)) == (
        "length ≥ 0.123456789 and weight is missing and 2 ≤ visits ≤ 5 and size is M"
    )
    assert region_text(Region.whole(MIXED)) == ""


def test_values_keep_all_their_digits():
    values = map(Wording(MIXED).value, range(6), [1.65000001, math.nan, 3.0, math.nan, 2.0, 0.0])
    assert list(values) == ["1.65000001", "missing", "3", "missing", "L", "false"]


def test_a_leaf_of_whole_numbers_shows_no_fraction_though_its_tests_do():
    tree = build(WHOLE, (0, 45.0, False, 0, (0, 45.5, False, 1, (0, 50.5, False, 0, 1))))
    wording = Wording(WHOLE, column(20, 70)).for_nodes(tree.nodes)
    assert [wording.test(0, cut, False) for cut in (45.0, 45.5)] == ["x ≤ 45", "x ≤ 45.5"]
    assert wording.condition(0, between(45.5, 50.5)) == "x is 46 to 50"
    given = Region.parse(WHOLE, {"x": (None, 45.5)})
    assert wording.exact_at(given).conditions(given) == ["x ≤ 45.5"]


def test_a_region_of_cells_keeps_short_bounds():
    region = Region.whole(PLAIN).with_span(0, between(40.85000038146973, 44.95000076293945))
    assert Wording(PLAIN).for_cells().exact_at(region).conditions(region) == ["40.85 < x ≤ 44.95"]


@pytest.mark.parametrize(
    ("value", "text"),
    [(5.5e-05, "0.000055"), (0.12345, "0.123"), (999.7, "1000"), (1484705, "1,484,705"), (0, "0")],
)
def test_figures_have_no_exponent(value, text):
    assert figure_text(value) == text


@given(numbers)
def test_a_number_reads_back(value):
    assert float(number_text(value)) == value
