"""Paired accuracy and AUC in words, for a tree beside its model and for two versions of a model."""

from typing import Literal

import pandas as pd

from bornagain.questions.assessment.comparison import NO_VALUE
from bornagain.questions.assessment.metrics import Gap, Paired
from bornagain.runtime.phrases import percent

LEAST_ROWS = 30  # with fewer, no sentence says which is better
CLOSE = 0.02  # "about as accurate" needs an interval that rules out a larger loss

Outcome = Literal["better", "worse", "close", "unknown"]


def outcome(gap: Gap, n_rows: int) -> Outcome:
    """What the interval shows about the first of two models."""
    _, low, high = gap
    if n_rows < LEAST_ROWS:
        return "unknown"
    if low > 0 or high < 0:
        return "better" if low > 0 else "worse"
    return "close" if low >= -CLOSE else "unknown"


def accuracies_text(pair: Paired) -> str:
    return " against ".join(percent(value, 1) for value in pair.accuracy)


def ranking_clause(pair: Paired, identical: bool = False) -> str:
    """The end of a sentence on accuracy, if the interval shows that the AUCs differ."""
    if pair.auc_gap is None:
        return ""
    ranks = outcome(pair.auc_gap, pair.n_rows)
    if ranks not in ("better", "worse"):
        return ""
    decides = "close" if identical else outcome(pair.accuracy_gap, pair.n_rows)
    clause = f"ranks cases {ranks} (AUC {' against '.join(map(_auc, pair.auc))})"
    if decides == "unknown":
        return f". It {clause}"
    agrees = decides == ranks or (decides, ranks) == ("close", "better")
    return f", {'and' if agrees else 'though' if decides == 'worse' else 'but'} it {clause}"


def gap_table(pair: Paired, first: str, second: str) -> pd.DataFrame:
    """Text: a line for accuracy and one for AUC, with a column under each of the two names."""
    gap, low, high = (_signed(100 * value, 1) for value in pair.accuracy_gap)
    accuracies = [percent(value, 1) for value in pair.accuracy]
    lines = [["Accuracy", *accuracies, f"{gap} points", f"{low} to {high}"]]
    if pair.auc_gap is not None:
        gap, low, high = (_signed(value, 3) for value in pair.auc_gap)
        lines.append(["AUC", *map(_auc, pair.auc), gap, f"{low} to {high}"])
    elif pair.auc != (None, None):
        lines.append(["AUC", *map(_auc, pair.auc), NO_VALUE, NO_VALUE])
    return pd.DataFrame(lines, columns=["Figure", first, second, "Gap", "95% interval"])


def gap_lines(pair: Paired, first: str, second: str) -> list[str]:
    """The same table as sentences. The names are such as "the tree"."""
    return [
        f"{name}: {ours} for {first} and {theirs} for {second}"
        + ("." if gap == NO_VALUE else f", a gap of {gap} (95% interval {interval}).")
        for name, ours, theirs, gap, interval in gap_table(pair, first, second)
        .replace({first: {NO_VALUE: "none"}, second: {NO_VALUE: "none"}})
        .itertuples(index=False)
    ]


def _auc(value: float | None) -> str:
    return NO_VALUE if value is None else f"{value:.3f}"


def _signed(value: float, decimals: int) -> str:
    """With up to two more decimals, if it would otherwise read as zero."""
    if value == 0:
        return f"{0:.{decimals}f}"
    decimals = next((n for n in (decimals, decimals + 1) if round(value, n)), decimals + 2)
    return f"{value:+.{decimals}f}"
