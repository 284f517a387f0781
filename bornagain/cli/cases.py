"""What `explain` and `changes` share: the rows that are asked about, and a table of answers."""

import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from bornagain.cli import INTERRUPTED
from bornagain.cli.outputs import check_writable
from bornagain.cli.tables import load_sheet, load_study
from bornagain.cli.terminal import show_json, tell
from bornagain.exports.spreadsheet import inert_table
from bornagain.model.rows import require_columns
from bornagain.questions.changes.change import Changes
from bornagain.questions.reasons import Reasons
from bornagain.runtime.batches import Interruption
from bornagain.runtime.budget import Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.runtime.phrases import counted


class Caseload:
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

    @contextmanager
    def progress(self) -> Iterator[Callable[[Progress], object]]:
        """A bar on a terminal. `hand_over` speaks of an interruption, so the library need not."""
        bar = tqdm(total=len(self.cases), unit="row", file=sys.stderr, disable=None, leave=False)
        with bar, warnings.catch_warnings(action="ignore", category=Interruption):
            yield lambda progress: bar.update((progress.done or 0) - bar.n)

    def hand_over(
        self, answers: Changes | Reasons, headline: str, facts: Callable[[Any], dict[str, Any]]
    ) -> int:
        """Write or print the finished rows, and return the exit status."""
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
            show_json({"summary": headline, "complete": answers.complete, "rows": rows})
        elif options.output is None:
            sys.stdout.buffer.write(content)
        tell(headline)
        if not answers.complete:
            tell(f"bornagain: interrupted, with the {counted(len(table), 'finished row')} kept.")
        return 0 if answers.complete else INTERRUPTED
