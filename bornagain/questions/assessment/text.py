"""An assessment as the sentences, tables and HTML that Python, the command and the app show."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pandas as pd
from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import NO_VALUE
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import class_word, label_text, one_line
from bornagain.text.guarantee import forest_text
from bornagain.text.shares import rows_text, share_text

if TYPE_CHECKING:
    from bornagain.questions.assessment.result import Assessment

_NAMED_FEATURES = 15
_FLATTERED = {
    RowKind.GIVEN: "If the forest or the tree was made with these rows, new rows may differ.",
    RowKind.TRAINING: "The tree was grown on these rows, so new rows may differ.",
    RowKind.HELD_BACK: "The forest was trained on these rows, so new rows may differ.",
    RowKind.MOVED: "These rows were altered to lie in the region, so real ones may differ.",
}

_MOST_LEAVES = 32


def short_text(report: Assessment) -> str:
    return (
        f"<Assessment: {share_text(report.share, 'agreement')} "
        f"(95% interval {_range(*report.interval)}), baseline {percent(report.baseline, 1)}>"
    )


def brief_text(report: Assessment) -> str:
    return "\n".join(map(one_line, [*findings(report), *accuracy_lines(report), *caveats(report)]))


def findings(report: Assessment) -> list[str]:
    """The agreement, the baseline, the class that fares worst, and what the tree leaves out."""
    return [
        f"Against {forest_text(report.against, report.classes)}, the tree has "
        f"{share_text(report.share, 'agreement')} (95% interval {_range(*report.interval)}).",
        _baseline(report),
        *_weakest_class(report),
        _unmentioned(report.unmentioned),
    ]


def accuracy_lines(report: Assessment) -> list[str]:
    ours, theirs = report.accuracy_share, report.forest_accuracy_share
    if ours is None or theirs is None:
        return []
    known = f" whose {_word(report)} is known" if ours.n_rows < report.n_rows else ""
    return [
        f"The tree has {share_text(ours, 'accuracy')}{known}, "
        f"and the forest {percent(theirs.value, 1)}."
    ]


def caveats(report: Assessment) -> list[str]:
    lines = ["These are counts, not proofs."]
    if report.share.rows in _FLATTERED:
        lines.append(_FLATTERED[report.share.rows])
    if report.stated is not None:
        lines.append(f"When it was made, the tree had {share_text(report.stated, 'agreement')}.")
    if report.left_out:
        lines.append(
            f"Left out {counted(report.left_out, 'row')} that the tree does not decide: outside "
            "its region, or with a category or a missing value that it was not made for."
        )
    return lines


def class_title(report: Assessment) -> str:
    return f"By the forest's {_word(report)}, on {_rows(report)}"


def class_table(report: Assessment) -> pd.DataFrame:
    table = report.by_class
    names = {_word(report).title(): list(map(label_text, report.classes))}
    other_way = {
        "Rows by the tree": [f"{count:,}" for count in table["tree_rows"]],
        "Forest agrees": list(map(_share, table["precision"])),
    }
    return pd.DataFrame(names | _figures(table) | other_way)


def leaf_title(report: Assessment, most: int | None = None) -> str:
    """Of the table of at most that many leaves."""
    if most is None or len(report.leaves) <= most:
        return f"By leaf, on {_rows(report)}, most disagreements first"
    return f"The {most:,} leaves with the most disagreements, on {_rows(report)}"


def leaf_table(report: Assessment, most: int | None = None) -> pd.DataFrame:
    table = report.by_leaf[:most]
    answers = [*map(label_text, table["class"])]
    names = {"Conditions": table["rule"].tolist(), _word(report).title(): answers}
    return pd.DataFrame(names | _figures(table))


def _word(report: Assessment) -> str:
    return class_word(report.against.cutoff)


def _baseline(report: Assessment) -> str:
    text = (
        f"Always giving the forest's commonest answer, “{label_text(report.commonest)}”, "
        f"would agree on {percent(report.baseline, 1)}."
    )
    if report.baseline < report.interval[0]:
        return text
    return f"{text} These rows do not show that the tree does better."


def _weakest_class(report: Assessment) -> list[str]:
    table = report.by_class.reset_index(drop=True).dropna(subset="agreement")
    if report.agreement == 1 or len(table) < 2:
        return []
    at = table["agreement"].idxmin()
    return [
        f"The tree does worst on “{label_text(report.classes[at])}”: it gives that "
        f"{_word(report)} to "
        f"{_share(table['agreement'][at])} of the {counted(int(table['rows'][at]), 'row')} "
        "to which the forest does."
    ]


def _unmentioned(names: tuple[str, ...]) -> str:
    if not names:
        return "The tree mentions every feature that the forest uses."
    more = len(names) - _NAMED_FEATURES
    listed = ", ".join(names[:_NAMED_FEATURES]) + (f" and {more:,} more" if more > 0 else "")
    order = ", most used first" if len(names) > 1 else ""
    return (
        f"The forest uses {counted(len(names), 'feature')} that the tree never mentions{order}: "
        f"{listed}."
    )


def _figures(table: pd.DataFrame) -> dict[str, list[str]]:
    return {
        "Rows": [f"{count:,}" for count in table["rows"]],
        "Disagreements": [f"{count:,}" for count in table["disagreements"]],
        "Agreement": list(map(_share, table["agreement"])),
        "95% interval": list(map(_range, table["low"], table["high"])),
    }


def _rows(report: Assessment) -> str:
    return rows_text(report.n_rows, report.share.rows)


def _share(value: float) -> str:
    return NO_VALUE if math.isnan(value) else percent(value, 1)


def _range(low: float, high: float) -> str:
    return NO_VALUE if math.isnan(low) else f"{percent(low, 1)} to {percent(high, 1)}"


def assessment_html(report: Assessment, with_accuracy: bool = True) -> Markup:
    page = templates(__name__).get_template("assessment.html")
    tables = [
        (class_title(report), class_table(report)),
        (leaf_title(report, _MOST_LEAVES), leaf_table(report, _MOST_LEAVES)),
    ]
    lines = findings(report) + accuracy_lines(report) * with_accuracy
    return Markup(page.render(findings=lines, tables=tables, caveats=caveats(report)))
