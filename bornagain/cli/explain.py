"""`bornagain explain`: a proven reason for the decision on one row, or on each."""

from argparse import Namespace
from functools import partial
from typing import Any

from bornagain.cli.cases import CaseTable
from bornagain.cli.terminal import show, show_json, tell_notes
from bornagain.model.rules import Reason
from bornagain.questions.reasons.api import explain, find_reasons
from bornagain.questions.reasons.text import headline
from bornagain.questions.rules.text import said_of, scope_text
from bornagain.text.conditions import Wording, label_text


def run(options: Namespace) -> int:
    given = CaseTable(options)
    forest, limit = given.study.forest, options.time_limit
    if options.all or options.output is not None or options.keep:
        find = partial(find_reasons, forest, given.cases, given.data, options.jobs, limit)
        return given.answer(find, headline, _facts)
    if len(given.cases) > 1:
        tell_notes(["This is the first row only. Add --all or -o FILE for every row."])
    row = given.cases.iloc[:1]
    reason = explain(forest, row, given.data, limit)
    if options.json:
        show_json(_facts(reason))
        return 0
    decision = (
        f"Row {row.index[0]} gets the class {label_text(reason.prediction)} from "
        f"{given.study.forest_text}. So, provably, does every input"
    )
    case, value = forest.encode(row)[0], Wording(reason.region.domain).value
    conditions = zip(said_of(reason)[0], reason.ranking, strict=True)
    lines = [f"  {text} (here {value(index, case[index])})" for text, index in conditions]
    show(f"{decision} with" if lines else f"{decision} that the model takes.", *lines)
    show(scope_text(reason))
    return 0


def _facts(reason: Reason) -> dict[str, Any]:
    def plain(bounds: Any) -> Any:
        return bounds if isinstance(bounds, list | tuple) else None

    ranges = {name: plain(bounds) for name, bounds in reason.ranges.items()}
    return {
        "prediction": reason.prediction,
        "ranges": ranges,
        "conditions": said_of(reason)[0],
        "stopped": reason.stopped,
    }
