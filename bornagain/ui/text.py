"""Users' text in Streamlit's markdown, and numbers in words."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from bornagain.figures.labels import shortened
from bornagain.text.direction import in_reading_order, plain

# Screen readers get a label with its backslashes, so what markdown never acts on is left alone: a
# bracket can only continue a link or a list's number.
_PUNCTUATION = re.compile(r"(?![,/;?%()])[!-/:-@\[-`{-~]|^\(|(?<=\d)\)")
# Streamlit finds links, emoji codes, icons and arrows after markdown has undone the escapes, so
# these are broken up with an invisible word joiner.
_SHORTCUTS = re.compile(
    r"(?<=:)(?=\S)|(?<=\w)(?=@)|(?<=www)(?=\.)|(?<=[<>~-])(?=[-=>])", re.IGNORECASE
)
_IN_SIGHT = 22  # characters of an option in the sidebar


def escape(text: object) -> str:
    """Markdown that shows `text` literally, on one line. Labels and messages are markdown too."""
    joined = _SHORTCUTS.sub("\N{WORD JOINER}", in_reading_order(" ".join(str(text).split())))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def option_texts(names: Iterable[str]) -> list[str]:
    """Names for a list to choose from, which cuts off their ends.

    Those that would then read alike are shortened so that they keep what tells them apart.
    """
    texts = list(names)
    starts = [plain(text)[:_IN_SIGHT] for text in texts]
    times = Counter(starts)
    alike = [at for at, start in enumerate(starts) if times[start] > 1]
    for at, text in zip(alike, shortened([texts[at] for at in alike], _IN_SIGHT), strict=True):
        texts[at] = text
    return texts


def magnitude(number: int) -> str:
    """A count that may have hundreds of digits."""
    if number < 10**9:
        return f"{number:,}"
    exponent = Decimal(number).adjusted()
    raised = str(exponent).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{number // 10 ** (exponent - 1) / 10:.1f} \N{MULTIPLICATION SIGN} 10{raised}"
