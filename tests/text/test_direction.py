"""Right-to-left names are isolated for people, and nothing else changes."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bornagain.text.conditions import label_text, one_line
from bornagain.text.direction import in_reading_order, isolated, plain, wrapped

AGE, INCOME, YES = "גיל", "الدخل السنوي", "כן"
SWITCHES = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
PIECES = st.lists(st.sampled_from([AGE, INCOME, " ", "≤", "5", "é", "a", "(", ". ", ",", "\u200e"]))


def loose_letters(text):
    """The right-to-left letters outside any isolate, by Unicode's own table."""
    depth, loose = 0, []
    for letter in text:
        kind = unicodedata.bidirectional(letter)
        depth += (kind == "FSI") - (kind == "PDI")
        assert depth in (0, 1)
        loose += [letter] * (kind in ("R", "AL", "AN") and not depth)
    assert not depth
    return loose


def test_every_right_to_left_letter_of_unicode_is_isolated():
    letters = [c for c in map(chr, range(0x20000)) if unicodedata.bidirectional(c) in ("R", "AL")]
    assert len(letters) > 2000
    assert not loose_letters(in_reading_order(" ≤ ".join(letters)))


@given(PIECES.map("".join))
def test_isolating_is_complete_and_can_be_repeated_and_undone(text):
    for shown in (isolated(text), in_reading_order(text), one_line(f"{label_text(text)} ≤ 5")):
        assert not loose_letters(shown)
        assert in_reading_order(shown) == shown
    assert plain(isolated(text)) == plain(in_reading_order(text)) == text
    assert not any(map(loose_letters, wrapped(isolated(text), 7)))


@pytest.mark.parametrize("text", ["age ≤ 5", "Größe", "年齢 ≤ 5", "возраст", "\ufeffid", ""])
def test_other_text_stays_as_it_is(text):
    assert isolated(text) == in_reading_order(text) == plain(text) == text


def test_signs_numbers_and_neighbouring_names_stay_outside_a_name():
    age, income, yes = map(isolated, (AGE, INCOME, YES))
    sentence = "It says {}. {} ≤ 5, 3 < {}, {}"
    shown = in_reading_order(sentence.format(YES, AGE, INCOME, AGE))
    assert shown == sentence.format(yes, age, income, age)


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_name_cannot_switch_the_direction_of_what_follows(switch):
    for name in (f"a{switch}b", f"{AGE}{switch}"):
        assert ascii(switch)[1:-1] in isolated(name)
        assert not loose_letters(isolated(name))
