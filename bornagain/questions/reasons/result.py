"""The reasons for a table's rows, as users get them."""

import pandas as pd

from bornagain.model.rules import Reason
from bornagain.questions.answers import Answers
from bornagain.questions.reasons import text


class Reasons(Answers[Reason | None]):
    """A `Reason` for each row, or None for one that a stopped run did not reach."""

    def to_frame(self) -> pd.DataFrame:
        return text.reasons_table(self)

    def __repr__(self) -> str:
        return text.reasons_repr(self)

    def __str__(self) -> str:
        return text.reasons_str(self)

    def _repr_html_(self) -> str:
        return text.reasons_html(self)
