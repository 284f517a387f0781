"""The comparison of two models in words. The results are raw text: each view escapes them."""

from dataclasses import replace
from itertools import groupby

import pandas as pd

from bornagain.model.region import Region
from bornagain.questions.audit.shifts import Shifts
from bornagain.questions.audit.versions import ModelVerdict
from bornagain.runtime.phrases import counted, percent
from bornagain.wording.audit import STOPS, row_texts
from bornagain.wording.conditions import Wording, label_text, one_line
from bornagain.wording.guarantee import forest_text, inputs_text, reading_text
from bornagain.wording.shares import rows_text

TREE_NOTE = (
    "This small tree parts the rows into groups where changes are commoner than overall, and "
    "rarer. It describes these rows and proves nothing."
)


def verdict_word(verdict: ModelVerdict) -> str:
    if verdict.agree and verdict.unshared:
        return "Alike where both decide"
    return {True: "Identical", False: "Differs", None: "Undecided"}[verdict.equivalent]


def outcome(verdict: ModelVerdict) -> str:
    if verdict.agree is None:
        why = STOPS[verdict.stopped or "time"]
        return f"No row was found on which they differ, but {why} before there was a proof."
    if verdict.agree:
        shared = " that both take" * bool(verdict.unshared)
        return f"The two models give the same class for {inputs_text(_region(verdict))}{shared}."
    assert verdict.old_class is not None and verdict.new_class is not None
    before, after = label_text(verdict.old_class), label_text(verdict.new_class)
    row = "a row of the data" if verdict.is_real else "a made-up row"
    return f"The old model gives the class {before}, and the new one {after}, to {row}."


def details(verdict: ModelVerdict) -> list[str]:
    lines = []
    if verdict.confirmed:
        lines.append("Each model's own prediction confirms it.")
    claims = dict(zip(("old", "new"), verdict.about, strict=True))
    for age, claim in claims.items():
        forest = forest_text(replace(claim, from_file=False, unchecked=False))
        if forest != "the forest":
            lines.append(f"The {age} model is {forest}.")
    unrun = [age for age, claim in claims.items() if reading_text(claim)]
    if unrun:
        which = "Both models are" if len(unrun) > 1 else f"The {unrun[0]} model is"
        lines.append(f"{which} taken {min(reading_text(claims[age]) for age in unrun)}.")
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
    lines = [f"{verdict_word(verdict)}. {outcome(verdict)}", *details(verdict)]
    lines += [shifts_text(verdict.shifts)] if verdict.shifts else []
    return "\n".join(map(one_line, lines))


def _region(verdict: ModelVerdict) -> Region:
    assert verdict.region is not None
    return verdict.region
