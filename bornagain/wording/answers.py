"""What the answers for a table have in common when they are printed."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from bornagain.questions.answers import Answers
from bornagain.runtime.phrases import counted
from bornagain.wording.conditions import one_line

ROWS_SHOWN = 10


def listing(headline: str, answers: Answers[Any], words: Callable[[Any], str]) -> str:
    """A headline, and a line for each of the first rows."""
    pairs = zip(answers.labels, answers[:ROWS_SHOWN], strict=False)
    lines = [headline, *(f"  {label}: {words(answer)}" for label, answer in pairs)]
    return "\n".join(map(one_line, [*lines, more_rows(len(answers))])).rstrip()


def more_rows(n_rows: int) -> str:
    more = n_rows - ROWS_SHOWN
    return f"... and {counted(more, 'more row')}, all in `to_frame()`." if more > 0 else ""


def row_index(answers: Answers[Any], places: list[int]) -> pd.Index:
    return pd.Index([answers.labels[place] for place in places])
