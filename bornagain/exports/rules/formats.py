"""The formats of rules by file ending."""

import os

from bornagain.exports.endings import Format, by_ending
from bornagain.exports.listing import Listing, listing_csv, listing_text
from bornagain.exports.rules.html import rules_report
from bornagain.exports.rules.programs import check_python, check_sql, rules_module, rules_sql
from bornagain.model.rules_file import to_json
from bornagain.runtime.files import write_bytes

FORMATS: dict[str, Format[Listing]] = {
    ".html": Format("Report", "One page that opens offline.", "text/html", rules_report),
    ".txt": Format("Text", "Every rule in plain words.", "text/plain", listing_text),
    ".csv": Format("CSV", "With rows and accuracy per rule.", "text/csv", listing_csv),
    ".py": Format(
        "Python",
        "A function that gives None where no rule applies.",
        "text/x-python",
        lambda listing: rules_module(listing.program),
        lambda listing: check_python(listing.rules),
    ),
    ".sql": Format(
        "SQL",
        "A CASE that is NULL where no rule applies.",
        "application/sql",
        lambda listing: rules_sql(listing.program),
        lambda listing: check_sql(listing.rules),
    ),
    ".json": Format(
        "JSON",
        "For bornagain itself: load, predict and verify.",
        "application/json",
        lambda listing: to_json(listing.program.rules),
    ),
}


def check_ending(path: str | os.PathLike[str]) -> Format[Listing]:
    return by_ending(path, FORMATS)


def write(listing: Listing, path: str | os.PathLike[str]) -> None:
    """After a refusal, an existing file is left as it was."""
    write_bytes(path, check_ending(path).content(listing))
