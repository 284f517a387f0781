"""The case that a visitor is looking at, on any page, until the forest changes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bornagain.model.outputs import by_influence
from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.scales import Moves, measure, typical_case
from bornagain.questions.slices.cells import typical_close_call
from bornagain.study.data import StudyData
from bornagain.text.conditions import Wording
from bornagain.ui.session.workspace import Workspace

_WORDING_ROWS = 50_000  # with more, thresholds get six digits instead of being fitted to the rows


class DataRow(NamedTuple):
    """A data row, by its number in the table and its position among the training or test rows."""

    number: int
    is_test: bool
    position: int


class Case:
    """`row` is encoded. `origin` is the data row that it equals, if it was taken from one."""

    def __init__(self, workspace: Workspace, study: StudyData) -> None:
        self.jobs, self.memo = workspace.jobs, workspace.memo
        self.study, self.forest = study, study.forest
        self.data = study.train or study.test
        self.scales = measure(self.forest, self.data.X if self.data else None)
        self.ranking = by_influence(self.forest)
        self.row = typical_case(self.scales)
        self.origin: DataRow | None = None
        if self.data is not None:
            position = typical_close_call(self.forest, self.data.X, self.scales)
            self.take(DataRow(int(self.data.numbers[position]), study.train is None, position))

    @classmethod
    def current(cls, workspace: Workspace, study: StudyData) -> "Case":
        return workspace.memo("case", study, lambda: cls(workspace, study))

    @property
    def moves(self) -> Moves:
        return Moves(self.forest.domain, self.scales, self.row)

    @property
    def key(self) -> tuple[str, bytes]:
        return self.study.key, self.row.tobytes()

    def rows_of(self, origin: DataRow) -> Rows:
        rows = self.study.test if origin.is_test else self.study.train
        assert rows is not None
        return rows

    def take(self, origin: DataRow) -> None:
        self.row, self.origin = self.rows_of(origin).X[origin.position].copy(), origin

    def move_to(self, row: np.ndarray) -> None:
        if not np.array_equal(row, self.row, equal_nan=True):
            self.row, self.origin = row, None

    def set(self, index: int, value: float) -> None:
        row = self.row.copy()
        row[index] = value
        self.move_to(row)

    def wording(self, *others: np.ndarray) -> Wording:
        """Words that contradict neither the data, nor this case, nor some other encoded rows."""
        return Wording(self.forest.domain, self._wording_rows, np.array([self.row, *others]))

    @cached_property
    def data_wording(self) -> Wording:
        """Words that do not depend on the case, and so can be kept."""
        return Wording(self.forest.domain, self._wording_rows)

    @property
    def _wording_rows(self) -> np.ndarray | None:
        return self.data.X if self.data and len(self.data) <= _WORDING_ROWS else None
