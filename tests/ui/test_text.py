import pytest

from bornagain.ui.text import escape, magnitude, option_texts


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (672, "672"),
        (999_999_999, "999,999,999"),
        (1_290_000_000, "1.2 x 10⁹"),
        (10**15 - 1, "9.9 x 10¹⁴"),
        (37 * 10**5000, "3.7 x 10⁵⁰⁰¹"),
    ],
    ids=range(5),
)
def test_a_count_of_any_size_is_readable(number, text):
    assert magnitude(number) == text.replace("x", "\N{MULTIPLICATION SIGN}")


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("temperature (°C), in %", "temperature (°C), in %"),
        ("![x](y)", r"\!\[x\](y)"),
        ("(y)", r"\(y)"),
        ("1) *a*", r"1\) \*a\*"),
    ],
)
def test_only_what_markdown_acts_on_is_escaped(text, markdown):
    assert escape(text) == markdown


def test_options_that_would_be_cut_alike_keep_what_tells_them_apart():
    start = "number of late payments in the last"
    names = [f"{start} {n} months" for n in (3, 6)] + ["a long name that is like no other", "age"]
    texts = option_texts(names)
    assert texts[2:] == names[2:] and max(map(len, texts[:2])) <= 22
    assert "3" in texts[0] and "6" in texts[1]
