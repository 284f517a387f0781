"""The members of `Rules` and `Rule` that need more than the model: saving and drawing."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bornagain.api.checks import true_classes
from bornagain.exports.columns import as_in_table
from bornagain.exports.listing import Listing
from bornagain.exports.rules.formats import check_ending, write
from bornagain.exports.rules.html import rule_in_notebook, rules_in_notebook
from bornagain.model.naming import checked_names
from bornagain.model.region import Region
from bornagain.model.rules import Rule, Rules, features_in
from bornagain.model.shares import RowKind
from bornagain.questions.coverage import Coverage
from bornagain.runtime.errors import BornAgainError
from bornagain.study.naming import renamed_listing


def save(
    rules: Rules,
    path: str | os.PathLike[str],
    *,
    data: Any = None,
    labels: Any = None,
    class_names: Any = None,
    rows: bool = False,
) -> None:
    """Write the rules in the format that the file's ending names; `load_rules` reads ".json".

    The others are .html (a report), .txt, .csv, .py and .sql. Figures are counted on `data`, or
    else on the rows that the rules were chosen for. True `labels` add the accuracy of each rule.
    `class_names` are as in `Tree.save`. So is `rows`, but no format of rules shows a row.
    """
    check_ending(path)
    check_rows_flag(rows)
    listing = listing_on(rules, data, labels)
    if data is not None and Path(path).suffix.lower() != ".json":
        listing = replace(listing, rules=_as_in_table(rules, data))
    if class_names is not None:
        listing = renamed_listing(listing, checked_names(rules.classes, class_names))
    write(listing, path)


def _as_in_table(rules: Rules, data: Any) -> Rules:
    domain = as_in_table(rules.domain, data, features_in(rules.domain, data))
    renamed = (replace(rule, region=Region(domain, rule.region.spans)) for rule in rules)
    return replace(rules, rules=tuple(renamed), region=Region(domain, rules.region.spans))


def check_rows_flag(rows: Any) -> None:
    """A table or a word given here by mistake must not count as consent to share rows."""
    if not isinstance(rows, bool | np.bool_):
        raise BornAgainError(
            f"`rows` must be True or False, not a {type(rows).__name__}. It says whether the file "
            "may show rows of the data. Give the table itself as `data`."
        )


def listing_on(rules: Rules, data: Any, labels: Any) -> Listing:
    rows: np.ndarray | None = None if data is None else rules.encode(data)
    y = None if labels is None else true_classes(rules, labels, rows)
    if rows is None:
        return Listing.recorded(rules)
    return Listing(rules, (Coverage.of(rules, RowKind.GIVEN, rows, y),))


def _repr_html_(shown: Rules | Rule) -> str:
    if isinstance(shown, Rule):
        return rule_in_notebook(shown)
    return rules_in_notebook(Listing.recorded(shown))
