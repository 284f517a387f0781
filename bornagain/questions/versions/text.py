"""The comparison of two models in words. The results are raw text: each view escapes them."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

import pandas as pd

from bornagain.model.features import Label
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region
from bornagain.model.shares import RowKind
from bornagain.questions.answers import example_notes
from bornagain.questions.assessment import gap_text
from bornagain.questions.assessment.metrics import Paired
from bornagain.questions.audit.text import STOPS, row_texts
from bornagain.questions.versions.shifts import Shifts
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import Wording, class_word, label_text, one_line
from bornagain.text.cutoffs import cutoff_text
from bornagain.text.guarantee import inputs_text, reading_text
from bornagain.text.shares import rows_text

if TYPE_CHECKING:
    from bornagain.questions.versions.result import ModelVerdict

TREE_NOTE = (
    "This small tree shows where changes are more common than overall, and where they are less "
    "common. It describes these rows and proves nothing."
)
_ACCURACY = {
    "better": "more accurate than",
    "worse": "less accurate than",
    "close": "about as accurate as",
}


def verdict_word(verdict: ModelVerdict) -> str:
    if verdict.agree and verdict.read_apart:
        return "Alike only on the same values"
    if verdict.agree and verdict.unshared:
        return "Alike where both decide"
    return {True: "Identical", False: "Differs", None: "Undecided"}[verdict.equivalent]


def outcome(verdict: ModelVerdict) -> str:
    if verdict.agree is None:
        why = STOPS[verdict.stopped or "time"]
        return f"No row was found on which they differ, but {why} before there was a proof."
    if verdict.agree:
        shared = " that both take" * bool(verdict.unshared)
        shared += ", if each gets it in its own form" * bool(verdict.read_apart)
        return f"The two models give the same decision for {inputs_text(_region(verdict))}{shared}."
    assert verdict.old_class is not None and verdict.new_class is not None
    before, after = label_text(verdict.old_class), label_text(verdict.new_class)
    row = "a row of the data" if verdict.is_real else "a made-up row"
    return f"The old model says {before}, and the new one {after}, for {row}."


def plain_answer(verdict: ModelVerdict) -> str:
    """Whether the models differ, in one sentence. `outcome` gives the conditions."""
    if verdict.equivalent:
        return "The two models are proven to give the same decision for all valid inputs."
    if verdict.agree is not False:
        return outcome(verdict)
    if verdict.shifts is None:
        return "There is an input on which the two models give different decisions."
    if verdict.shifts.n_changed:
        return shifts_text(verdict.shifts)
    return f"{shifts_text(verdict.shifts)} The models do differ on some other input."


def rule_text(claim: Claim, classes: tuple[Label, ...] = ()) -> str:
    """How a model decides, such as "cut-off 0.3 for class yes"."""
    if claim.cutoff is None:
        return f"its {claim.vote} vote" if claim.vote else "its own prediction"
    rule = "its own " * claim.cutoff.own + cutoff_text(claim.cutoff, classes)
    return rule + (f" on its {claim.vote} vote" if claim.vote else "")


def models(verdict: ModelVerdict) -> list[str]:
    """A line for each model, such as "Old model: a.joblib, deciding by its own prediction."."""
    lines, rules = [], []
    described = zip(("Old", "New"), verdict.names, verdict.about, verdict.classes, strict=True)
    for age, name, claim, classes in described:
        rules.append(rule_text(claim, classes))
        trees = (
            "the first {:,} of its {:,} trees".format(*claim.first_trees)
            if claim.first_trees
            else ""
        )
        facts = filter(None, [name, trees, f"deciding by {rules[-1]}"])
        lines.append(f"{age} model: {', '.join(facts)}.")
    if rules[0] != rules[1]:
        lines.append("They decide by different rules, which can change decisions by itself.")
    return lines


def details(verdict: ModelVerdict) -> list[str]:
    lines = example_notes(verdict.outside, verdict.set_together)
    if verdict.confirmed:
        lines.append("Each model's own prediction confirms it.")
    claims = dict(zip(("old", "new"), verdict.about, strict=True))
    unrun = {age: text for age, claim in claims.items() if (text := reading_text(claim))}
    if len(unrun) > 1 and unrun["old"] == unrun["new"]:
        lines.append(f"Both models are taken {unrun['old']}.")
    else:
        lines += [f"The {age} model is taken {text}." for age, text in unrun.items()]
    if verdict.read_apart:
        lines.append(
            f"The two models read {', '.join(verdict.read_apart)} in different ways: by another "
            "type, code, column order or meaning of an empty cell. So one row can give them "
            "different values."
            + " The counts are of the rows as each model takes them."
            * bool(verdict.shifts)
        )
    if verdict.unshared:
        lists = (
            f"{name}: {', '.join('missing' if v is None else label_text(v) for _, v in values)}"
            for name, values in groupby(verdict.unshared, lambda each: each[0])
        )
        lines.append(f"Not compared, as only one model takes them: {'; '.join(lists)}.")
    return lines


def row_text(verdict: ModelVerdict) -> str:
    """The counterexample, or ""."""
    if verdict.encoded is None:
        return ""
    values = row_texts(_region(verdict).domain, verdict.encoded)
    return f"The row has {'; '.join(f'{name} = {value}' for name, value in values.items())}."


def shifts_text(shifts: Shifts) -> str:
    rows = rows_text(shifts.n_rows, shifts.rows)
    share = percent(shifts.n_changed / shifts.n_rows, 1)
    text = f"The decision changes for {shifts.n_changed:,} of {rows} ({share})."
    text = text if shifts.n_changed else f"The decision changes for none of {rows}."
    left_out = (
        f" Left out, for a value that one model does not take: {counted(shifts.n_left_out, 'row')}."
    )
    return text + left_out * bool(shifts.n_left_out)


def scores_sentence(verdict: ModelVerdict) -> str:
    """Whether the new model is better, in one sentence. Empty if no true classes were given."""
    if (pair := _pair(verdict)) is None or verdict.shifts is None:
        return verdict.unscored
    rows, figures = labelled_rows(verdict), gap_text.accuracies_text(pair)
    if verdict.shifts.rows not in (RowKind.TEST, RowKind.GIVEN):
        return (
            f"On {rows}, the new model's accuracy is {figures} for the old one, but only test "
            "rows can show which is better."
        )
    ranking = gap_text.ranking_clause(pair, verdict.equivalent is True)
    if verdict.equivalent:
        return (
            f"On {rows}, the new model is exactly as accurate as the old one ({figures}){ranking}."
        )
    outcome = gap_text.outcome(pair.accuracy_gap, pair.n_rows)
    if outcome == "unknown":
        return (
            "There are too few rows to tell whether the new model is as accurate as the old one "
            f"({figures} on {rows}){ranking}."
        )
    return f"On {rows}, the new model is {_ACCURACY[outcome]} the old one ({figures}){ranking}."


def labelled_rows(verdict: ModelVerdict) -> str:
    assert verdict.shifts is not None
    word, some = class_word(verdict.about[0].cutoff), verdict.n_labelled < verdict.shifts.n_rows
    return rows_text(verdict.n_labelled, verdict.shifts.rows) + f" whose {word} is known" * some


def scores_table(verdict: ModelVerdict) -> pd.DataFrame | None:
    """Text: both models' accuracy and AUC, and the gaps. None without true classes."""
    return None if (pair := _pair(verdict)) is None else gap_text.gap_table(pair, "New", "Old")


def scores_notes(verdict: ModelVerdict) -> list[str]:
    """What the changed decisions did, and what the figures depend on."""
    if verdict.shifts is None or verdict.accuracy_gap is None:
        return []
    lines = []
    counts = [count or 0 for count in (verdict.put_right, verdict.made_wrong, verdict.still_wrong)]
    if sum(counts):
        known = " with a known outcome" * (sum(counts) < verdict.shifts.n_changed)
        right, wrong, still = (f"{n:,} {'was' if n == 1 else 'were'}" for n in counts)
        lines.append(
            f"Of the {counted(sum(counts), 'changed decision')}{known}, {right} put right"
            + (
                f", {wrong} made wrong and {still} wrong both times."
                if verdict.still_wrong
                else f" and {wrong} made wrong."
            )
        )
    if verdict.auc_gap is None:
        lines.append("A gap in AUC needs two models with probabilities, and rows of two classes.")
    if verdict.shifts.rows in (RowKind.GIVEN, RowKind.TEST):
        lines.append("A model that was trained on any of these rows looks better than it is.")
    return lines


def _pair(verdict: ModelVerdict) -> Paired | None:
    new, old = verdict.new_accuracy, verdict.old_accuracy
    if new is None or old is None or verdict.accuracy_gap is None:
        return None
    aucs = verdict.new_auc, verdict.old_auc
    return Paired(verdict.n_labelled, (new, old), verdict.accuracy_gap, aucs, verdict.auc_gap)


def shifts_table(shifts: Shifts) -> pd.DataFrame:
    lines = [
        (label_text(old), label_text(new), f"{count:,}")
        for old, new, count in shifts.table.itertuples(index=False)
    ]
    return pd.DataFrame(lines, columns=["From", "To", "Rows"])


def groups_table(shifts: Shifts) -> pd.DataFrame:
    """The leaves of the tree that describes the changes, with the highest share of them first."""
    tree, lines = shifts.tree, []
    assert tree is not None and tree.counts is not None
    wording = Wording(tree.domain).for_nodes(tree.nodes)
    for node, region in tree.nodes.walk(tree.region):
        if tree.nodes.is_leaf[node] and (size := int(tree.counts[node].sum())):
            where = " and ".join(wording.conditions(region)) or "all rows"
            lines.append((int(tree.counts[node, 1]), size, where))
    lines.sort(key=lambda line: -line[0] / line[1])
    cells = [(where, f"{n:,} of {size:,}", percent(n / size, 1)) for n, size, where in lines]
    return pd.DataFrame(cells, columns=["Where", "Changed", "Share"])


def verdict_str(verdict: ModelVerdict) -> str:
    lines = [f"{verdict_word(verdict)}. {outcome(verdict)}", *models(verdict), *details(verdict)]
    lines += [shifts_text(verdict.shifts)] if verdict.shifts else []
    lines += filter(None, [scores_sentence(verdict)])
    if (pair := _pair(verdict)) is not None:
        lines += gap_text.gap_lines(pair, "the new model", "the old one")
    return "\n".join(map(one_line, [*lines, *scores_notes(verdict)]))


def _region(verdict: ModelVerdict) -> Region:
    assert verdict.region is not None
    return verdict.region
