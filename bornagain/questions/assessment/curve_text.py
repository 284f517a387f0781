"""A size curve as sentences, a table, and a picture that needs no script."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.model.shares import RowKind
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import class_word
from bornagain.text.shares import rows_text, share_text

if TYPE_CHECKING:
    from bornagain.questions.assessment.curve import SizeCurve

COLOUR = "#1f9e8f"  # none of the classes' colours
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 290, 30, 170  # of a plot, in a picture of 300 by 210


class Measure(NamedTuple):
    """One figure for each size, and the model's own if it has one."""

    title: str
    values: list[float]
    of_model: float | None

    @property
    def is_share(self) -> bool:
        return self.title != "AUC"

    def text(self, value: float) -> str:
        return percent(value, 1) if self.is_share else f"{value:.3f}"


def measures(curve: SizeCurve) -> list[Measure]:
    """Those of agreement, accuracy and AUC that were counted."""
    table = curve.table
    every = [
        Measure("Agreement", table["agreement"].tolist(), None),
        Measure("Accuracy", table["accuracy"].tolist(), curve.forest_accuracy),
        Measure("AUC", table["auc"].tolist(), curve.forest_auc),
    ]
    return [measure for measure in every if not np.isnan(measure.values).any()]


def short_text(curve: SizeCurve) -> str:
    sizes, most = counted(len(curve.results), "size"), curve.results[-1].tree.n_leaves
    return f"<SizeCurve: {sizes} up to {_leaves(most)}, {curve.suggested:,} suggested>"


def brief_text(curve: SizeCurve) -> str:
    table = size_table(curve).to_string(index=False)
    return "\n".join([suggestion(curve), *map(str.rstrip, table.splitlines()), *notes(curve)])


def suggestion(curve: SizeCurve) -> str:
    measured = f", with {share_text(curve.share, 'agreement')}" if curve.share else ""
    return f"The suggested size is {_leaves(curve.suggested)}{measured}."


def notes(curve: SizeCurve) -> list[str]:
    """Which rows the figures are on, and whether the search was cut short."""
    lines = [rows_note(curve)]
    if curve.share is not None and curve.share.rows is RowKind.TEST:
        lines.append("The trees and the suggested size were chosen without the test rows.")
    if (result := curve.result()).unfinished:
        cause = "Cancelling" if result.stopped == "cancelled" else "The time limit"
        lines.append(f"{cause} cut the work on these trees short.")
    return lines


def rows_note(curve: SizeCurve) -> str:
    share, cutoff = curve.share, curve.tree().claim.cutoff
    if share is None:
        return "There were too few rows to measure the trees on."
    rows, both = rows_text(share.n_rows, share.rows), "Accuracy and AUC"
    agreement, words = f"Agreement with the model is on {rows}.", class_word(cutoff, plural=True)
    if share.rows is RowKind.TRAINING:
        return f"The test rows are the same {rows}, so these figures do not hold for new rows."
    if share.rows is not RowKind.TEST:
        return f"{agreement} {both} need test rows and their true {words}."
    if not curve.n_labelled:
        return f"{agreement} {both} need their true {words}."
    if curve.n_labelled == share.n_rows:
        return f"All figures are on {rows}."
    return (
        f"{agreement} The other figures are on the {curve.n_labelled:,} of them whose "
        f"{class_word(cutoff)} is known."
    )


def size_table(curve: SizeCurve) -> pd.DataFrame:
    """Text: a line for each size, and one for the model if it has figures of its own."""
    sizes, shown = curve.table["leaves"], measures(curve)
    table = {"Leaves": [f"{size:,}" for size in sizes]}
    table |= {each.title: list(map(each.text, each.values)) for each in shown}
    if curve.forest_accuracy is not None:
        table["Leaves"].append("Model")
        for each in shown:
            table[each.title].append("" if each.of_model is None else each.text(each.of_model))
    return pd.DataFrame(table)


def curve_html(curve: SizeCurve, with_table: bool = True) -> Markup:
    """For a notebook or a report. It holds no row of the data and no script."""
    page = templates(__name__).get_template("curve.html")
    return Markup(
        page.render(
            suggestion=suggestion(curve),
            plots=[_plot(curve, measure) for measure in measures(curve)],
            table=size_table(curve) if with_table else None,
            notes=notes(curve),
            colour=COLOUR,
            box=(_LEFT, _RIGHT, _TOP, _BOTTOM),
        )
    )


def tick_sizes(sizes: list[int]) -> list[int]:
    """Sizes that are far enough apart on a logarithmic axis to be labelled, the last among them."""
    ticks, least_ratio = [sizes[-1]], sizes[-1] ** (1 / 7)
    for size in reversed(sizes[:-1]):
        if size * least_ratio <= ticks[0]:
            ticks.insert(0, size)
    return ticks


def _plot(curve: SizeCurve, measure: Measure) -> dict[str, Any]:
    sizes = curve.table["leaves"].tolist()
    values = [*measure.values, *([] if measure.of_model is None else [measure.of_model])]
    low, high = np.floor(min(values) * 50) / 50, np.ceil(max(values) * 50) / 50
    low, high = (low, high) if low < high else (max(0, low - 0.02), min(1, high + 0.02))

    def x(size: int) -> float:
        return round(
            _LEFT + 8 + (_RIGHT - _LEFT - 16) * np.log(size) / np.log(max(2, sizes[-1])), 1
        )

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - low) / (high - low), 1)

    return {
        "title": measure.title,
        "points": [
            (x(size), y(value), size == curve.suggested, f"{_leaves(size)}: {measure.text(value)}")
            for size, value in zip(sizes, measure.values, strict=True)
        ],
        "model": None
        if measure.of_model is None
        else (y(measure.of_model), measure.text(measure.of_model)),
        "x_ticks": [(x(size), f"{size:,}") for size in tick_sizes(sizes)],
        "y_ticks": [
            (y(value), f"{value:.0%}" if measure.is_share else f"{value:.2f}")
            for value in (low, (low + high) / 2, high)
        ],
    }


def _leaves(count: int) -> str:
    return counted(count, "leaf", "leaves")
