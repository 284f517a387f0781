"""An assessment as the sentences, tables and HTML that Python, the command and the app show."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import pandas as pd
from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.model.shares import RowKind
from bornagain.questions.assessment import gap_text
from bornagain.questions.assessment.comparison import NO_VALUE
from bornagain.questions.assessment.metrics import Paired
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import class_word, label_text, one_line
from bornagain.text.guarantee import forest_text
from bornagain.text.leaves import NOT_GRADED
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
_ACCURACY = {
    "better": "and is more accurate",
    "worse": "but is less accurate",
    "close": "and is about as accurate",
}
_MOST_LEAVES = 32
_WIDEST_INTERVAL = 0.2  # of an agreement that says something


def short_text(report: Assessment) -> str:
    return (
        f"<Assessment: {share_text(report.share, 'agreement')} "
        f"(95% interval {_range(*report.interval)}), baseline {percent(report.baseline, 1)}>"
    )


def brief_text(report: Assessment) -> str:
    lines = [verdict_sentence(report), *accuracy_lines(report), *findings(report), *caveats(report)]
    return "\n".join(map(one_line, lines))


def verdict_sentence(report: Assessment) -> str:
    """The answer to "Could I ship this tree instead?", in one sentence or a few short ones."""
    size = f" of {counted(report.n_leaves, 'leaf', 'leaves')}" if report.n_leaves else ""
    pair = _pair(report) if report.share.rows in (RowKind.TEST, RowKind.GIVEN) else None
    if report.identical:
        proven = f"This tree{size} is proven to give the same answers as {_forest(report)}"
        if pair is None:
            return f"{proven}, and does so on {_rows(report)}."
        accuracy = f"{percent(pair.accuracy[0], 1)} on {_labelled_rows(report)}"
        return f"{proven}, so it is as accurate ({accuracy}){gap_text.ranking_clause(pair, True)}."
    agrees = (
        f"This tree{size} gives the model's answer on {percent(report.agreement, 1)} of "
        f"{_rows(report)}"
    )
    rest = _without_accuracy(report) if pair is None else _with_accuracy(report, pair)
    return f"{agrees}{rest}{_missed_class(report)}."


def _with_accuracy(report: Assessment, pair: Paired) -> str:
    outcome = gap_text.outcome(pair.accuracy_gap, pair.n_rows)
    figures, ranking = gap_text.accuracies_text(pair), gap_text.ranking_clause(pair)
    if pair.n_rows < report.n_rows:
        figures += f" on the {pair.n_rows:,} whose {_word(report)} is known"
    if outcome == "unknown":
        too_few = "There are too few rows to tell whether it is as accurate"
        return f". {too_few} ({figures}){ranking}"
    return f" {_ACCURACY[outcome]} ({figures}){ranking}"


def _missed_class(report: Assessment) -> str:
    """A high agreement can hide a rare class that the tree hardly ever gives."""
    highs = report.by_class["high"].fillna(1).to_numpy()
    if highs.min() >= 0.5:
        return ""
    return f"; it misses most of the model's “{label_text(report.classes[highs.argmin()])}” answers"


def _without_accuracy(report: Assessment) -> str:
    if report.accuracy_gap is not None:
        return ", but only test rows can show whether it is as accurate"
    low, high = report.interval
    if high - low > _WIDEST_INTERVAL or report.n_rows < gap_text.LEAST_ROWS:
        return ", but there are too few rows to tell how far it can be trusted"
    if report.clear_agreement is None or report.clear_share == 1:
        return ""
    return (
        f", and on {percent(report.clear_agreement, 1)} of the {percent(report.clear_share)} "
        "that reach a clear leaf"
    )


def findings(report: Assessment) -> list[str]:
    """The agreement, the clear leaves, the baseline, the class that fares worst, and more."""
    return [
        f"Against {_forest(report)}, the tree has "
        f"{share_text(report.share, 'agreement')} (95% interval {_range(*report.interval)}).",
        *_clear_leaves(report),
        _baseline(report),
        *_weakest_class(report),
        _unmentioned(report.unmentioned),
    ]


def accuracy_lines(report: Assessment) -> list[str]:
    """Accuracy and AUC beside the model's, as sentences that name the rows."""
    if (pair := _pair(report)) is None:
        return []
    first, *rest = gap_text.gap_lines(pair, "the tree", "the model")
    return [first.replace(":", f" on {_labelled_rows(report)}:", 1), *rest, *_auc_notes(report)]


def accuracy_title(report: Assessment) -> str:
    return f"The tree beside the model, on {_labelled_rows(report)}"


def accuracy_table(report: Assessment) -> pd.DataFrame | None:
    """Text: accuracy and AUC beside the model's. None without true classes."""
    pair = _pair(report)
    return None if pair is None else gap_text.gap_table(pair, "Tree", "Model")


def _pair(report: Assessment) -> Paired | None:
    ours, theirs = report.accuracy_share, report.forest_accuracy_share
    if ours is None or theirs is None or report.accuracy_gap is None:
        return None
    accuracy, auc = (ours.value, theirs.value), (report.auc, report.forest_auc)
    return Paired(ours.n_rows, accuracy, report.accuracy_gap, auc, report.auc_gap)


def _labelled_rows(report: Assessment) -> str:
    share = report.accuracy_share or report.share
    known = f" whose {_word(report)} is known" if share.n_rows < report.n_rows else ""
    return rows_text(share.n_rows, share.rows) + known


def _auc_notes(report: Assessment) -> list[str]:
    if report.accuracy_gap is None or report.auc_gap is not None:
        return []
    if report.forest_auc is not None:
        return ["The tree has no AUC, since it holds no probabilities. Make it again with data."]
    return [
        f"AUC needs a model with probabilities, and rows of more than one true {_word(report)}."
    ]


def _clear_leaves(report: Assessment) -> list[str]:
    if report.identical or set(report.grades) <= {NOT_GRADED}:
        return []
    if report.clear_agreement is None or report.clear_interval is None:
        return ["None of these rows reaches a clear leaf."]
    return [
        f"{percent(report.clear_share, 1)} of these rows reach a clear leaf, where the agreement "
        f"is {percent(report.clear_agreement, 1)} (95% interval {_range(*report.clear_interval)}). "
        "“Clear” is an estimate, so the model can still differ there."
    ]


def _forest(report: Assessment) -> str:
    return forest_text(report.against, report.classes)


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
    return pd.DataFrame(names | {"Grade": table["grade"].tolist()} | _figures(table))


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
    return Markup(
        page.render(
            verdict=verdict_sentence(report),
            accuracy=(accuracy_title(report), accuracy_table(report) if with_accuracy else None),
            findings=_auc_notes(report) * with_accuracy + findings(report),
            tables=[
                (class_title(report), class_table(report)),
                (leaf_title(report, _MOST_LEAVES), leaf_table(report, _MOST_LEAVES)),
            ],
            caveats=caveats(report),
        )
    )
