"""Changes in words, in HTML and as a file: what to change, and how much of that is proven."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import pandas as pd

from bornagain.exports.tables import inert_table
from bornagain.model.features import ANY_OTHER, Label
from bornagain.questions.answers import (
    example_notes,
    first_rows_html,
    listing,
    order_text,
    orders_in,
    row_index,
    table_html,
)
from bornagain.runtime.phrases import counted
from bornagain.text.conditions import label_text, one_line, region_text
from bornagain.text.decimals import figure_text, number_text
from bornagain.text.direction import plain
from bornagain.text.guarantee import forest_text

if TYPE_CHECKING:
    from bornagain.questions.changes.result import Change, Changes

_ARROW = "\N{RIGHTWARDS ARROW}"
_LIMITS = {
    "time": "the time limit was reached",
    "memory": "the memory limit was reached",
    "cancelled": "the search was stopped",
}
COSTS = (
    "A change costs the sum over its features. Unless you set a cost, moving a number costs 1 for "
    "each usual distance (its median distance from the median in the data), and another category "
    "or a missing value filled in costs 1."
)
MARGIN = (
    "How far the probability, or the predicted number, must pass the cut-off. Among more than two "
    "classes, it is how far the new class's probability must lead every other."
)
CAUTION = "A change describes the model, not the world: it may be a combination that no case has."


def value_text(value: Label | None) -> str:
    return "missing" if value is None or pd.isna(value) else label_text(value)


def steps_text(change: Change) -> str:
    """Such as "age: 30 → 35; home: rented → owned", or why there is nothing to list."""
    if change.row is None:
        return "none is possible" if change.proven else "none found"
    steps = [
        f"{name}: {value_text(old)} {_ARROW} {value_text(new)}"
        for name, (old, new) in change.changed.items()
    ]
    return "; ".join(steps) or "none is needed"


def standing(change: Change) -> str:
    """What is proven, and why the changed row may be no real case."""
    return " ".join([_proof_text(change), *example_notes(False, change.set_together)])


def scope_text(change: Change) -> str:
    """Which changes were allowed, and so what "cheapest" and "impossible" are proven among."""
    if change.within is None:
        return ""
    domain = change.within.domain
    lines = list(filter(None, [limits_text(change)]))
    one_way = (domain.features[domain.index(name)] for name in change.only_up + change.only_down)
    lines += [order_text(feature) for feature in one_way if feature.categories]
    lines += orders_in([change.within])
    has_categories = any(feature.categories for feature in domain.features)
    lines.append(f"No value is made missing{', or an unseen category' * has_categories}.")
    if names := " and ".join(each.name for each in domain.features if each.left_out == ANY_OTHER):
        lines.append(f"In {names}, “{ANY_OTHER}” is a category without a dummy column.")
    return " ".join(dict.fromkeys(lines))


def _proof_text(change: Change) -> str:
    precision = " at the data's precision" * change.rounded
    if change.proven:
        none = "cheaper change exists" if change.row else "allowed change exists"
        return f"Provably, no {none}{precision}."
    why = _LIMITS[change.stopped or "time"]
    if change.row is None:
        return f"No change was found before {why}. One may exist."
    return f"This is the best so far: {why}, and a cheaper change may exist."


def confirmation(change: Change, forest: str) -> str:
    return f"Confirmed by {'the fitted model' if change.confirmed else forest}."


def limits_text(change: Change, costs: dict[str, float] | None = None) -> str:
    """The locks, directions, steps, bounds and margin, and any `costs`. It may be empty."""
    limits = [f"{name} is locked" for name in change.locked]
    limits += [f"{name} only goes up" for name in change.only_up]
    limits += [f"{name} only goes down" for name in change.only_down]
    limits += [
        f"{name} moves in steps of {number_text(size)}" for name, size in change.steps.items()
    ]
    limits += filter(None, [] if change.within is None else [region_text(change.within)])
    limits += [f"{name} costs {figure_text(cost, 6)}" for name, cost in (costs or {}).items()]
    if change.margin:
        limits.append(f"the new decision has a margin of {number_text(change.margin)}")
    return f"In force: {'; '.join(limits)}." if limits else ""


def option_standing(changes: list[Change], place: int) -> str:
    """What is proven of one among a case's changes, each of which avoids the earlier features."""
    text = standing(changes[place])
    if place:
        text = f"Without the features of those before it, {text[0].lower()}{text[1:]}"
    following = changes[place + 1 : place + 2]
    if following and following[0].row is None and following[0].proven:
        text += " The other features alone cannot do it."
    return text


def change_str(change: Change) -> str:
    was = f"The forest says {label_text(change.was)}"
    if change.prediction is None or change.cost is None:
        return one_line(f"{was}. {standing(change)} {scope_text(change)}".rstrip())
    if not change.changed:
        return one_line(f"{was} already.")
    now = f"would say {label_text(change.prediction)} with {steps_text(change)}"
    said = f"{was}, and {now} (cost {figure_text(change.cost)})."
    lines = [f"{said} {standing(change)} {scope_text(change)}".rstrip()]
    lines += [f"Or {_brief(other)}." for other in change.alternatives if other.row is not None]
    return "\n".join(map(one_line, lines))


def change_repr(change: Change) -> str:
    return one_line(f"<Change: {_brief(change)}>")


def _brief(change: Change) -> str:
    if change.prediction is None or change.cost is None:
        return f"{steps_text(change)} ({'proven' if change.proven else 'not proven'})"
    if not change.changed:
        return steps_text(change)
    rank = "cheapest" if change.proven else "best so far"
    now, cost = label_text(change.prediction), figure_text(change.cost)
    return f"{now} with {steps_text(change)} (cost {cost}, {rank}){_dummies_mark(change)}"


def _dummies_mark(change: Change) -> str:
    return " (sets two dummies of one category)" * bool(change.set_together)


def dummies_text(changes: Changes) -> str:
    """Empty unless some changes leave two undeclared dummies of one category set."""
    marked = [change.set_together for change in changes if change.set_together]
    if not marked:
        return ""
    [note] = example_notes(False, marked[0])
    return f"{note} This concerns {counted(len(marked), 'changed row')}."


def tally(changes: Changes) -> str:
    """Such as "200 rows: 198 proven cheapest, 2 proven impossible"."""
    counts = Counter(map(_kind, changes))
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
    return f"{counted(len(changes), 'row')}{': ' * bool(kinds)}{kinds}"


def _kind(change: Change) -> str:
    if change.row is not None:
        found = "proven cheapest" if change.proven else "best so far"
        return found if change.changed else "with that decision already"
    if change.proven:
        return "proven impossible"
    return "not reached" if change.stopped == "cancelled" else "with none found in the limits"


def headline(changes: Changes) -> str:
    precision = " New values keep to the data's precision." * any(c.rounded for c in changes)
    said = f"Changes under {forest_text(changes.claim)}, for {tally(changes)}.{precision}"
    return " ".join(filter(None, [said, *map(scope_text, changes[:1]), dummies_text(changes)]))


def changes_repr(changes: Changes) -> str:
    return f"<Changes for {tally(changes)}>"


def changes_str(changes: Changes) -> str:
    return listing(headline(changes), changes, _brief)


def changes_table(changes: Changes) -> pd.DataFrame:
    """A row per finished case. A feature that changes anywhere has a column of its new values."""
    places = [at for at, change in enumerate(changes) if _kind(change) != "not reached"]
    return table_of([changes[at] for at in places], row_index(changes, places))


def table_of(finished: list[Change], index: pd.Index) -> pd.DataFrame:
    columns: dict[str, list[object]] = {
        "prediction": [change.was for change in finished],
        "new_prediction": [change.prediction for change in finished],
        "change": [plain(steps_text(change)) + _dummies_mark(change) for change in finished],
        "cost": [change.cost for change in finished],
        "proven": [change.proven for change in finished],
    }
    for name in dict.fromkeys(name for change in finished for name in change.changed):
        columns[f"new: {name}"] = [change.changed.get(name, (None, None))[1] for change in finished]
    for number in range(max((len(change.alternatives) for change in finished), default=0)):
        others = [change.alternatives[number : number + 1] for change in finished]
        texts = [plain(_brief(other[0])) if other else None for other in others]
        columns[f"alternative_{number + 1}"] = list(texts)
    table = pd.DataFrame(columns, index, dtype=object)
    return table.astype({"cost": float, "proven": bool})


def change_html(change: Change) -> str:
    words = value_text
    rows = [(name, words(old), words(new)) for name, (old, new) in change.changed.items()]
    return table_html(change_str(change), ["Feature", "Now", "Changed"], rows)


def changes_html(changes: Changes) -> str:
    table = changes_table(changes).iloc[:, :5]
    return first_rows_html(headline(changes), table)


def alternatives_csv(changes: list[Change]) -> bytes:
    """One case's changes, each with what is proven of it, and among which changes."""
    options = [change for change in changes if change.row is not None]
    table = table_of(options, pd.RangeIndex(len(options)))
    table.insert(0, "option", range(1, len(options) + 1))
    table["note"] = [option_standing(changes, place) for place in table.index]
    table["scope"] = [plain(scope_text(change)) for change in options]
    return inert_table(table).to_csv(index=False).encode("utf-8-sig")
