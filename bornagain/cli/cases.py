"""What `explain`, `changes` and `shap` share: the rows asked about, and a table of answers."""

import warnings
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from tqdm import tqdm

from bornagain.cli import INTERRUPTED, UNFINISHED
from bornagain.cli.outputs import check_writable
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import load_sheet, load_study
from bornagain.cli.terminal import show_bytes, show_json, tell, tell_notes
from bornagain.exports.tables import inert_table
from bornagain.model.rows import require_columns
from bornagain.questions.answers import Answers
from bornagain.runtime.batches import COLLECTING, Interruption, RunFailure
from bornagain.runtime.budget import Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.runtime.phrases import counted

Found = TypeVar("Found", bound=Answers[Any])


class CaseTable:
    """The `cases` of a command, labelled by their row numbers, and the `data` to measure by."""

    def __init__(self, options: Namespace) -> None:
        self._options = options
        if options.output is not None:
            if Path(options.output).suffix.lower() != ".csv":
                raise BornAgainError(f"{options.output} must end in .csv: a table is written.")
            check_writable(options.output, [options.model, options.table, options.data])
        self.study = study = load_study(options, options.table, options.data)
        table = study.frame(study.train)
        assert table is not None and study.train is not None
        self.data = study.frame(study.test or study.train)
        self.cases = table.set_axis(study.train.numbers.tolist())
        if options.row is not None:
            if not 1 <= options.row <= (last := self.cases.index[-1]):
                raise BornAgainError(f"--row must be from 1 to {last:,}, not {options.row}.")
            if options.row not in self.cases.index:
                raise BornAgainError(f"The model refuses row {options.row}. Choose another.")
            self.cases = self.cases.loc[[options.row]]
        self._kept = pd.DataFrame(index=self.cases.index)
        if options.keep:
            frame = load_sheet(
                options.table, options, study.forest.domain, options.keep
            ).table.frame
            require_columns(frame, options.keep)
            self._kept = frame[list(dict.fromkeys(options.keep))].set_axis(range(1, len(frame) + 1))

    def answer(
        self,
        find: Callable[..., Found],
        headline: Callable[[Found], str],
        facts: Callable[[Any], dict[str, Any]],
    ) -> int:
        """Call `find` with `progress` and `cancel`, hand its rows over, and return the exit status.

        A signal ends the search at once. While the answers are collected and written, it waits.
        """
        bar, searching = tqdm(total=len(self.cases), unit="row", disable=None, leave=False), True

        def progress(now: Progress) -> None:
            nonlocal searching
            searching = now.phase != COLLECTING
            bar.update((now.done or 0) - bar.n)

        with cancel_on_interrupt(at_once=lambda: searching) as cancel:
            with bar, warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", Interruption)
                answers = find(progress=progress, cancel=cancel)
            summary = headline(answers)
            n_finished = self._write_rows(answers, summary, facts)
        others = (
            str(each.message) for each in caught if not issubclass(each.category, Interruption)
        )
        tell_notes(note for note in others if note not in summary)
        if answers.complete:
            return 0
        failures = [each.message for each in caught if each.category is RunFailure]
        failed = bool(failures) and not cancel.is_set()
        cause = (
            failures[0]
            if failed
            else f"interrupted, with the {counted(n_finished, 'finished row')} kept."
        )
        n_missing = len(answers) - n_finished
        tell(f"bornagain: {cause} {counted(n_missing, 'row is', 'rows are')} missing.")
        return UNFINISHED if failed else INTERRUPTED

    def _write_rows(
        self, answers: Any, headline: str, facts: Callable[[Any], dict[str, Any]]
    ) -> int:
        """Write or print the finished rows, and return their number."""
        options, table = self._options, answers.to_frame()
        kept = self._kept.loc[table.index]
        parts = [inert_table(part) for part in (table.index.to_frame(name="row"), kept, table)]
        content = pd.concat(parts, axis=1).to_csv(index=False, lineterminator="\n").encode()
        if options.output is not None:
            write_bytes(options.output, content)
        if options.json:
            by_number = dict(zip(answers.labels, answers, strict=True))
            copied = kept.astype(object).where(kept.notna(), None).to_dict("index")
            rows = [
                {"number": at, "kept": copied[at], **facts(by_number[at])} for at in table.index
            ]
            progress = {"complete": answers.complete, "missing": len(answers) - len(table)}
            show_json({"summary": headline, **progress, "rows": rows})
        elif options.output is None:
            show_bytes(content)
        tell(headline)
        return len(table)
