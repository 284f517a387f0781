"""Rates by group in words. They give figures and never a verdict. Each view escapes the text."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from bornagain.model.shares import RowKind
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import label_text, one_line
from bornagain.text.direction import isolated
from bornagain.text.guarantee import forest_text
from bornagain.text.shares import rows_text

if TYPE_CHECKING:
    from bornagain.questions.groups.result import GroupRates

SMALL = 30  # a group with fewer rows is marked
LIMITS = "These figures do not say why the groups differ, or whether a difference is justified."

_NO_VALUE = "\N{EN DASH}"
_PRINTED_GROUPS = 12
_NAMED_PROXIES = 3


def headline(rates: GroupRates) -> str:
    """The highest and the lowest rate, among groups that are not small if there are two."""
    table, decision = rates.table.reset_index(drop=True), f"“{label_text(rates.toward)}”"
    large = table[~table["small"]]
    shares = (large if len(large) > 1 else table)["rate"]
    rows, by = rows_text(rates.n_rows, rates.rows), isolated(rates.by)
    if shares.max() == shares.min():
        every = "every group" if len(shares) == len(table) else f"every group of {SMALL} or more"
        share = percent(shares.max())
        return f"On {rows}, the model decides {decision} for {share} of {every} of {by}."
    decimals = int(percent(shares.max()) == percent(shares.min()))
    high, low = (
        (percent(shares[at], decimals), f"“{label_text(rates.groups[at])}”", _few(table.loc[at]))
        for at in (shares.idxmax(), shares.idxmin())
    )
    return (
        f"On {rows}, the model decides {decision} for {high[0]} of those whose {by} is "
        f"{high[1]}{high[2]}, and for {low[0]} of those whose {by} is {low[1]}{low[2]}."
    )


def _few(group: pd.Series) -> str:
    return f" (only {counted(group['rows'], 'row')})" if group["small"] else ""


def group_names(rates: GroupRates) -> list[str]:
    pairs = zip(rates.groups, rates.table["small"], strict=True)
    return [one_line(label_text(group)) + " (small)" * small for group, small in pairs]


def rates_table(rates: GroupRates) -> pd.DataFrame:
    """The table as text, each figure with its interval in brackets."""
    table = rates.table
    columns = {
        "Group": group_names(rates),
        "Rows": [f"{count:,}" for count in table["rows"]],
        "Rate": _cells(table[["rate", "low", "high"]]),
    }
    for name in ("ratio", "true_positive_rate", "false_positive_rate"):
        if name in table:
            figures = table[[name, f"{name}_low", f"{name}_high"]]
            columns[name.replace("_", " ").capitalize()] = _cells(figures, name != "ratio")
    return pd.DataFrame(columns)


def _cells(figures: pd.DataFrame, as_percent: bool = True) -> list[str]:
    def cell(value: float, low: float, high: float) -> str:
        if pd.isna(value):
            return _NO_VALUE
        if as_percent:
            return f"{percent(value, 1)} ({low * 100:.1f} to {high * 100:.1f})"
        return f"{value:.2f}" + ("" if pd.isna(low) else f" ({low:.2f} to {high:.2f})")

    return [cell(*row) for row in figures.to_numpy().tolist()]


def decisions_table(rates: GroupRates) -> pd.DataFrame:
    """The rate of every decision, as text."""
    table = rates.rates.map(lambda share: percent(share, 1)).reset_index(drop=True)
    table.columns = [f"Decided {one_line(label_text(label))}" for label in rates.classes]
    table.insert(0, "Group", group_names(rates))
    return table


def notes(rates: GroupRates) -> list[str]:
    """How to read the table, and what it was counted on."""
    decision, forest = f"“{label_text(rates.toward)}”", forest_text(rates.about, rates.classes)
    lines = [
        f"The rate is the share of a group's rows that are decided {decision}, and the ratio "
        f"divides it by the rate of the group “{label_text(rates.reference)}”. "
        "Brackets hold 95% intervals."
    ]
    if rates.outcomes is not None:
        lines.append(
            f"The true positive rate is that share among the rows that truly are {decision}, and "
            "the false positive rate is that share among the other rows whose outcome is known."
        )
    if rates.table["small"].any():
        lines.append(f"A small group has under {SMALL} rows, so its figures are uncertain.")
    if rates.rows is RowKind.TRAINING:
        lines.append("The model was trained on these rows, so it will err more on new ones.")
    if rates.left_out:
        lines.append(
            f"The figures leave out {counted(rates.left_out, 'row')} that the model refuses."
        )
    if forest != "the forest":
        lines.append(f"The decisions are those of {forest}.")
    return [*lines, LIMITS]


def proxies_text(rates: GroupRates) -> str:
    """Whether the model sees the column, and which features stand in for it."""
    by, found = isolated(rates.by), rates.proxies[rates.proxies > 0]
    other = "" if rates.by_feature is None else "other "
    if rates.combined_strength is None:
        return f"There are too few rows or features to tell which features stand in for {by}."
    if not rates.combined_strength:
        return f"No {other}feature was found that stands in for {by}."
    together = f"{rates.combined_strength:.2f}"
    if found.empty:
        return (
            f"No {other}feature alone stands in for {by}, but together they do ({together} of 1)."
        )
    named = [f"{isolated(name)} ({value:.2f})" for name, value in found[:_NAMED_PROXIES].items()]
    listed = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
    verb = (
        "feature that best stands in for" if len(named) == 1 else "features that best stand in for"
    )
    return (
        f"The {other}{verb} {by} {'is' if len(named) == 1 else 'are'} {listed}, where 0 is a guess "
        "and 1 gives the group away."
    )


def proxies_table(rates: GroupRates) -> pd.DataFrame:
    """The features that reveal more than chance would, as text."""
    found = rates.proxies[rates.proxies > 0]
    strengths = [f"{value:.2f}" for value in found]
    return pd.DataFrame({"Feature": list(map(one_line, found.index)), "Strength": strengths})


def proxies_note(rates: GroupRates) -> str:
    if rates.combined_strength is None:
        return ""
    return (
        "A small tree predicted the group from each feature. The strength is twice its AUC less "
        f"1, on {counted(rates.n_held_back, 'row')} that it was not grown on. "
        f"All features together reach {rates.combined_strength:.2f}."
    )


def summary(rates: GroupRates) -> str:
    """The headline, a line for each of the first groups, and the features that stand in."""
    shown = rates_table(rates).head(_PRINTED_GROUPS)
    cells = [list(shown.columns), *shown.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    if more := len(rates.groups) - len(shown):
        lines.append(f"  ... and {counted(more, 'more group')}, all in `table`.")
    return "\n".join([one_line(headline(rates)), *lines, one_line(proxies_text(rates))])
