"""The reasons for a table's rows in words. Each holds as it is printed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bornagain.model.region import Region
from bornagain.model.rules import Reason
from bornagain.questions.answers import first_rows_html, listing, orders_in, row_index
from bornagain.questions.rules.text import said_of
from bornagain.runtime.phrases import counted
from bornagain.text.conditions import label_text
from bornagain.text.direction import plain
from bornagain.text.guarantee import forest_text, inputs_text, when_text

if TYPE_CHECKING:
    from bornagain.questions.reasons.result import Reasons


def tally(reasons: Reasons) -> str:
    """Such as "200 rows", or "120 of 200 rows" after a stop."""
    done = sum(reason is not None for reason in reasons)
    return f"{done:,} of " * (not reasons.complete) + counted(len(reasons), "row")


def headline(reasons: Reasons) -> str:
    found = [reason for reason in reasons if reason is not None]
    n_short = sum(reason.stopped is not None for reason in found)
    lines = [
        f"Reasons for {tally(reasons)}, proven on {forest_text(reasons.claim)}{_inputs(found)}.",
        "The condition that matters most comes first.",
        *orders_in(reason.region for reason in found),
    ]
    if n_short:
        lines.append(
            f"The time limit cut the search short for {counted(n_short, 'row')}, so shorter "
            "reasons may exist."
        )
    return " ".join(lines)


def _inputs(found: list[Reason]) -> str:
    """What all the reasons cover. One whose row has a gap covers gaps in that feature too."""
    if not found:
        return ""
    domain = found[0].region.domain
    gaps = np.array([reason.region.domain.missing for reason in found])
    shared = domain.changed(np.flatnonzero(~gaps.all(axis=0)).tolist(), missing=False)
    own = ", and for the gaps that a reason's own row has" * bool((gaps != gaps[0]).any())
    return f", for {inputs_text(Region.whole(shared))}{own}"


def reasons_repr(reasons: Reasons) -> str:
    return f"<Reasons for {tally(reasons)}>"


def reasons_str(reasons: Reasons) -> str:
    return listing(headline(reasons), reasons, _brief)


def _brief(reason: Reason | None) -> str:
    if reason is None:
        return "not reached"
    short = " (cut short)" * (reason.stopped is not None)
    return f"{label_text(reason.prediction)} {when_text(said_of(reason)[0])}{short}"


def reasons_table(reasons: Reasons) -> pd.DataFrame:
    """A row per finished case, with a column per condition."""
    places = [place for place, reason in enumerate(reasons) if reason is not None]
    conditions = [
        {
            f"condition_{rank}": plain(text)
            for rank, text in enumerate(said_of(reasons[place])[0], 1)
        }
        for place in places
    ]
    table = pd.DataFrame(conditions, row_index(reasons, places), dtype=object)
    table.insert(0, "prediction", [reasons[place].prediction for place in places])
    return table


def reasons_html(reasons: Reasons) -> str:
    return first_rows_html(headline(reasons), reasons_table(reasons))
