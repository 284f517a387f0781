"""`bornagain changes`: the cheapest change that gives each row another decision."""

import math
from argparse import Namespace
from functools import partial
from typing import Any

from bornagain.cli.cases import CaseTable
from bornagain.cli.tables import feature_index, parse_within
from bornagain.cli.terminal import tell_notes
from bornagain.model.features import Domain
from bornagain.questions.changes.api import find_changes
from bornagain.questions.changes.result import Change
from bornagain.questions.changes.text import headline
from bornagain.runtime.errors import BornAgainError


def run(options: Namespace) -> int:
    given = CaseTable(options)
    forest = given.study.forest
    if options.data is None:
        tell_notes(["Spreads and precision are taken from this table. --data names another."])
    locked, only_up, only_down = (
        [feature_index(name, forest.domain) for name in names]
        for names in (options.lock, options.only_up, options.only_down)
    )
    find = partial(
        find_changes,
        forest,
        given.cases,
        options.to or None,
        locked,
        only_up,
        only_down,
        parse_within(options.within, forest.domain),
        _numbers("--cost", options.cost, forest.domain),
        given.data,
        options.jobs,
        options.time_limit,
        steps=_numbers("--step", options.step, forest.domain),
        margin=options.margin,
    )
    return given.answer(find, headline, _facts)


def _numbers(flag: str, given: list[str], domain: Domain) -> dict[int, float]:
    """The values of a flag that takes FEATURE=NUMBER, by the features' positions."""
    numbers = {}
    for text in given:
        name, equals, written = text.rpartition("=")
        try:
            number = float(written if equals else "")
        except ValueError:
            raise BornAgainError(f"{flag} takes FEATURE=NUMBER, not {text!r}.") from None
        if (index := feature_index(name.strip(), domain)) in numbers:
            raise BornAgainError(f"{flag} names {domain.names[index]!r} twice.")
        numbers[index] = number
    return numbers


def _facts(change: Change) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        return None if isinstance(value, float) and math.isnan(value) else value

    return {
        "prediction": change.was,
        "new_prediction": change.prediction,
        "cost": change.cost,
        "proven": change.proven,
        "changed": {name: list(map(plain, pair)) for name, pair in change.changed.items()},
        "row": change.row and {name: plain(value) for name, value in change.row.items()},
    }
