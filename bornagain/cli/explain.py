"""`bornagain explain`: a proven reason for the decision on one row."""

from argparse import Namespace

from bornagain.api.conversion import explain
from bornagain.cli.tables import load_study
from bornagain.cli.terminal import show, show_json
from bornagain.runtime.errors import BornAgainError
from bornagain.wording.conditions import Wording, label_text


def run(options: Namespace) -> int:
    study = load_study(options, options.table)
    forest, data = study.forest, study.frame(study.train)
    assert data is not None
    if not 1 <= options.row <= len(data):
        raise BornAgainError(f"--row must be from 1 to {len(data):,}, not {options.row}.")
    row = data.iloc[[options.row - 1]]
    reason = explain(forest, row, data, options.time_limit)
    case = forest.encode(row)[0]
    # Worded without the other rows, so that the bounds keep their digits: they are a promise.
    wording = Wording(reason.region.domain, case=case)
    conditions = wording.conditions(reason.region)
    if options.json:
        ranges = {
            name: r if isinstance(r, list | tuple) else None for name, r in reason.ranges.items()
        }
        show_json({"prediction": reason.prediction, "ranges": ranges, "conditions": conditions})
        return 0
    label = label_text(reason.prediction)
    decision = (
        f"Row {options.row} gets the class {label} from {study.forest_text}. So, provably, does"
    )
    if not conditions:
        show(f"{decision} every input that the model takes.")
        return 0
    values = (wording.value(index, case[index]) for index in reason.region.narrowed)
    lines = (f"  {text} (here {value})" for text, value in zip(conditions, values, strict=True))
    show(f"{decision} every input with", *lines)
    return 0
