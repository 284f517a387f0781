"""`bornagain shap`: the SHAP values and the main factors of each row of a table."""

import warnings
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event
from typing import Any

import pandas as pd

from bornagain.cli.cases import CaseTable
from bornagain.cli.tables import goes_without_bands
from bornagain.questions.answers import Answers
from bornagain.questions.arguments import check_count
from bornagain.questions.shap.api import shap_values
from bornagain.questions.shap.text import headline, notes
from bornagain.runtime.batches import RunFailure
from bornagain.runtime.budget import Progress


@dataclass(frozen=True, repr=False, eq=False)
class _Rows(Answers[int]):
    """SHAP values in the form that `CaseTable` writes. A row's answer is its label in `table`."""

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    summary: str = ""

    def to_frame(self) -> pd.DataFrame:
        return self.table


def run(options: Namespace) -> int:
    check_count("--factors", options.factors, 1)
    given = CaseTable(options)
    forest, records = given.study.forest, dict[int, dict[str, Any]]()

    def find(progress: Callable[[Progress], None], cancel: Event) -> _Rows:
        shap = shap_values(
            forest,
            given.cases,
            given.data,
            options.toward,
            random_state=options.seed,
            n_jobs=options.jobs,
            time_limit=options.time_limit,
            progress=progress,
            cancel=cancel,
        )
        if not (shap.complete or cancel.is_set()) and options.time_limit:
            warnings.warn("The time limit was reached.", RunFailure, stacklevel=1)
        shap = shap.without_bands() if goes_without_bands(options, forest) else shap
        table = shap.to_frame(options.factors)
        if options.json:
            records.update(table.to_dict("index"))
        summary = " ".join([headline(shap), *notes(shap)])
        return _Rows(shap.labels, shap.labels, shap.about, shap.complete, table, summary)

    return given.answer(find, lambda rows: rows.summary, records.__getitem__)
