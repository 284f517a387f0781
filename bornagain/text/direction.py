"""Names in Arabic, Hebrew and other scripts that run from right to left, within English text.

Left alone, such a name draws the signs and numbers after it into its own direction, so that
"name ≤ 5" is displayed as "5 ≥ name", or with the sign not even mirrored. Unicode's isolates keep a
name to itself. They are invisible, and text without such letters never gets them.
"""

import re
import textwrap

# The left-to-right mark is for tables and canvases that take their direction from the first letter.
_OPEN = "\N{LEFT-TO-RIGHT MARK}\N{FIRST STRONG ISOLATE}"
_CLOSE = "\N{POP DIRECTIONAL ISOLATE}"
_LETTERS = (
    r"\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
)
_SWITCHES = r"\u202a-\u202e\u2066-\u2069"
_RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_SWITCH = re.compile(f"[{_SWITCHES}]")
_ISOLATED = re.compile(f"{_OPEN}([^{_SWITCHES}]*){_CLOSE}")
# Words from one such letter to the last, with the digits that are joined to it. A full stop
# before a space ends them, since another name may begin the next sentence.
_WITHIN = rf"[{_LETTERS}\d _'\"/\u200c\u200d-]|\.(?! )"
_WORDS = re.compile(rf"[{_LETTERS}](?:(?:{_WITHIN})*[{_LETTERS}])?[\d_]*")


def isolated(name: str) -> str:
    """A user's name, category or class, which can then stand anywhere in a sentence.

    >>> isolated("age"), ascii(isolated("\\u05d0"))
    ('age', "'\\\\u200e\\\\u2068\\\\u05d0\\\\u2069'")
    """
    if name.isascii():
        return name
    name = _without_switches(plain(name))
    return f"{_OPEN}{name}{_CLOSE}" if _RIGHT_TO_LEFT.search(name) else name


def in_reading_order(text: str) -> str:
    """A sentence with its right-to-left words isolated, and other switches spelled as escapes."""
    if text.isascii():
        return text
    parts = _ISOLATED.split(text)  # those at odd places are isolated already
    return "".join(
        f"{_OPEN}{part}{_CLOSE}"
        if place % 2
        else _WORDS.sub(rf"{_OPEN}\g<0>{_CLOSE}", _without_switches(part))
        for place, part in enumerate(parts)
    )


def plain(text: str) -> str:
    """The text without these isolates, for files that programs read, and for measuring it."""
    return _ISOLATED.sub(r"\1", text)


def wrapped(text: str, width: int) -> list[str]:
    """Lines of at most `width` visible characters, each of which is in reading order by itself."""
    return [in_reading_order(line) for line in textwrap.wrap(plain(text), width)]


def _without_switches(text: str) -> str:
    return _SWITCH.sub(lambda found: ascii(found[0])[1:-1], text)
