"""The files that `-o` names. They are checked before the work starts, so that none is lost."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from pathlib import Path

from bornagain.exports.subject import Subject
from bornagain.questions.assessment.comparison import Comparison
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_can_write
from bornagain.study import formats
from bornagain.study.data import StudyData
from bornagain.study.reporting import tree_report


def check_writable(output: str, inputs: Iterable[str | None]) -> None:
    check_can_write(output)
    path = Path(output)
    given = [Path(each) for each in inputs if each and Path(each).exists()]
    given += [file for each in given if each.is_dir() for file in each.rglob("model.*")]  # MLflow
    if path.is_file() and any(map(path.samefile, given)):
        raise BornAgainError(f"{output} is an input of this command. Write to another file.")


def check_tree_outputs(outputs: list[str], inputs: list[str | None]) -> None:
    for output in outputs:
        formats.check_ending(output)
        check_writable(output, inputs)


def write_tree(
    study: StudyData, subject: Subject, outputs: list[str], comparison: Comparison | None = None
) -> None:
    report = partial(tree_report, study, subject, comparison)
    write_all(partial(formats.write, subject, report), outputs, "tree")


def write_all(write: Callable[[str | Path], None], outputs: list[str], what: str) -> None:
    """Write each file. If a format cannot hold the result, it is kept as JSON beside it."""
    refusals = {}
    for output in outputs:
        try:
            write(output)
        except BornAgainError as error:
            refusals[output] = f"{output} was not written: {error}"
    if not refusals:
        return
    saved = [each for each in outputs if each.lower().endswith(".json") and each not in refusals]
    kept = saved[0] if saved else _unused_json(Path(next(iter(refusals))))
    if not saved:
        try:
            write(kept)
        except BornAgainError as error:
            lost = f"Nor could the {what} be kept as JSON. {error}"
            raise BornAgainError(" ".join([*refusals.values(), lost])) from None
    raise BornAgainError(" ".join([*refusals.values(), f"The {what} is saved in {kept}."]))


def _unused_json(beside: Path) -> Path:
    names = (f"{beside.stem}{f'-{number}' if number else ''}.json" for number in count())
    return next(path for path in map(beside.with_name, names) if not os.path.lexists(path))
