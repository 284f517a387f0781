"""Reasons and changes as a notebook shows them, and one case's changes as a file."""

import pandas as pd

from bornagain.exports.spreadsheet import inert_table
from bornagain.figures.templates import templates
from bornagain.questions.changes.change import Change, Changes
from bornagain.questions.reasons import Reasons
from bornagain.wording import changes as change_words
from bornagain.wording import reasons as reason_words
from bornagain.wording.answers import ROWS_SHOWN, more_rows
from bornagain.wording.decimals import figure_text


def change_html(change: Change) -> str:
    words = change_words.value_text
    rows = [(name, words(old), words(new)) for name, (old, new) in change.changed.items()]
    return _html(change_words.change_str(change), ["Feature", "Now", "Changed"], rows)


def changes_html(changes: Changes) -> str:
    table = change_words.changes_table(changes).iloc[:, :5]
    return _first_rows(change_words.headline(changes), table)


def reasons_html(reasons: Reasons) -> str:
    return _first_rows(reason_words.headline(reasons), reason_words.reasons_table(reasons))


def alternatives_csv(changes: list[Change]) -> bytes:
    options = [change for change in changes if change.row is not None]
    table = change_words.table_of(options, pd.RangeIndex(len(options)))
    table.insert(0, "option", range(1, len(options) + 1))
    table["note"] = [change_words.option_standing(changes, place) for place in table.index]
    return inert_table(table).to_csv(index=False).encode("utf-8-sig")


def _first_rows(headline: str, table: pd.DataFrame) -> str:
    shown = table.head(ROWS_SHOWN).dropna(axis=1, how="all")
    if "cost" in shown:
        shown = shown.assign(cost=shown["cost"].map(figure_text, na_action="ignore"))
    rows = list(shown.astype(object).where(shown.notna(), "").itertuples())
    columns = ["", *(name.replace("_", " ") for name in shown.columns)]
    return _html(headline, columns, rows, more_rows(len(table)))


def _html(headline: str, columns: list[str], rows: object, note: str = "") -> str:
    page = templates("bornagain.exports", "templates").get_template("answers.html")
    return page.render(headline=headline, columns=columns, rows=rows, note=note)
