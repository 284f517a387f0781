"""The reasons for a table's rows in words. Each holds as it is printed."""

import pandas as pd

from bornagain.questions.reasons import Reason, Reasons
from bornagain.runtime.phrases import counted
from bornagain.wording.answers import listing, row_index
from bornagain.wording.conditions import label_text
from bornagain.wording.guarantee import forest_text
from bornagain.wording.leaves import when_text
from bornagain.wording.rules import said_of


def tally(reasons: Reasons) -> str:
    """Such as "200 rows", or "120 of 200 rows" after a stop."""
    done = sum(reason is not None for reason in reasons)
    return f"{done:,} of " * (not reasons.complete) + counted(len(reasons), "row")


def headline(reasons: Reasons) -> str:
    return (
        f"Reasons for {tally(reasons)}, proven on {forest_text(reasons.claim)}. "
        "The condition that matters most comes first."
    )


def reasons_repr(reasons: Reasons) -> str:
    return f"<Reasons for {tally(reasons)}>"


def reasons_str(reasons: Reasons) -> str:
    return listing(headline(reasons), reasons, _brief)


def _brief(reason: Reason | None) -> str:
    if reason is None:
        return "not reached"
    return f"{label_text(reason.prediction)} {when_text(said_of(reason)[0])}"


def reasons_table(reasons: Reasons) -> pd.DataFrame:
    """A row per finished case, with a column per condition."""
    places = [place for place, reason in enumerate(reasons) if reason is not None]
    conditions = [
        {f"condition_{rank}": text for rank, text in enumerate(said_of(reasons[place])[0], 1)}
        for place in places
    ]
    table = pd.DataFrame(conditions, row_index(reasons, places), dtype=object)
    table.insert(0, "prediction", [reasons[place].prediction for place in places])
    return table
