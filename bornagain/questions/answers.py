"""The answers to one question for all rows of a table, and how they are shown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import pandas as pd

from bornagain.figures.templates import templates
from bornagain.model.features import Feature
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region
from bornagain.runtime.phrases import counted
from bornagain.runtime.pickling import Pickled
from bornagain.text.conditions import label_text, one_line
from bornagain.text.decimals import figure_text

Result = TypeVar("Result")

ROWS_SHOWN = 10
_NAMED_ONE_BY_ONE = 3  # more ordered categories than this may be printed as a range


@dataclass(frozen=True, repr=False, eq=False)
class Answers(Pickled, Sequence[Result]):
    """One result per row, in order, and the rows' `labels` in their table.

    `claim` says which forest is meant. Unless `complete`, the run was stopped before some rows.
    """

    results: tuple[Result, ...]
    labels: tuple[Any, ...]
    claim: Claim
    complete: bool = True

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, place: Any) -> Any:
        return self.results[place]


def listing(headline: str, answers: Answers[Any], words: Callable[[Any], str]) -> str:
    """A headline, and a line for each of the first rows."""
    pairs = zip(answers.labels, answers[:ROWS_SHOWN], strict=False)
    lines = [headline, *(f"  {label}: {words(answer)}" for label, answer in pairs)]
    return "\n".join(map(one_line, [*lines, more_rows(len(answers))])).rstrip()


def more_rows(n_rows: int) -> str:
    more = n_rows - ROWS_SHOWN
    return f"... and {counted(more, 'more row')}, all in `to_frame()`." if more > 0 else ""


def order_text(feature: Feature) -> str:
    """Such as "The order of size is S, M, L."."""
    return f"The order of {feature.name} is {', '.join(map(label_text, feature.categories))}."


def orders_in(regions: Iterable[Region]) -> list[str]:
    """The order of each feature whose condition may read as a range of categories, "B to E"."""
    features = {
        region.domain.features[index]: None
        for region in regions
        for index in region.narrowed
        if len(region.spans[index].codes or ()) > _NAMED_ONE_BY_ONE
    }
    return list(dict.fromkeys(order_text(feature) for feature in features if feature.ordered))


def example_notes(outside: bool, set_together: tuple[str, ...]) -> list[str]:
    """Why a made-up row may be no real case."""
    notes = ["No example was found within the data's ranges."] * outside
    if set_together:
        notes.append(
            f"{' and '.join(set_together)} are set together, but they look like dummies of one "
            "category, so there may be no such case. If they are, declare them as dummies."
        )
    return notes


def row_index(answers: Answers[Any], places: list[int]) -> pd.Index:
    return pd.Index([answers.labels[place] for place in places])


def first_rows_html(headline: str, table: pd.DataFrame) -> str:
    shown = table.head(ROWS_SHOWN).dropna(axis=1, how="all")
    if "cost" in shown:
        shown = shown.assign(cost=shown["cost"].map(figure_text, na_action="ignore"))
    rows = list(shown.astype(object).where(shown.notna(), "").itertuples())
    columns = ["", *(name.replace("_", " ") for name in shown.columns)]
    return table_html(headline, columns, rows, more_rows(len(table)))


def table_html(headline: str, columns: list[str], rows: object, note: str = "") -> str:
    page = templates(__name__).get_template("answers.html")
    return page.render(headline=headline, columns=columns, rows=rows, note=note)
