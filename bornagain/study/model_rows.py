"""The tables that come with a model: which columns hold features, classes and predictions."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bornagain.model.arithmetic import Cutoff
from bornagain.model.dummies import is_dummy
from bornagain.model.features import Domain, Label, list_some
from bornagain.model.matching import Matching, match_columns, prediction_column
from bornagain.model.outputs import in_bands
from bornagain.model.rows import class_indices, require_columns, with_empty_cells
from bornagain.runtime.phrases import counted
from bornagain.study.uploads import Sheet

_ROW_NUMBERS = "Unnamed: 0"  # the index that pandas writes
_PEEK = 1000


def _is_feature(domain: Domain, title: str) -> bool:
    return domain.find(title) is not None or is_dummy(domain, title)


@dataclass(frozen=True)
class ModelRows:
    """A table for a model. `target` names the column of true classes, if it has one."""

    sheet: Sheet
    target: str | None = None

    @property
    def name(self) -> str:
        return self.sheet.reading.upload.name

    @property
    def headless(self) -> bool:
        """Whether the columns' names are made up."""
        return self.sheet.table.header_row == 0

    def n_spare(self, domain: Domain) -> int:
        """How many columns have to be left out before the rest can be matched by position."""
        titles = self._titles(domain)
        if set(domain.names) <= set(titles) or (domain.named and not self.headless):
            return 0
        return len(titles) - len(domain) - (prediction_column(domain, titles) is not None)

    def features(self, domain: Domain) -> pd.DataFrame:
        """The columns that may be features, and the model's predictions if they are there."""
        frame = self.sheet.table.frame[self._titles(domain)]
        by_position = self.headless and domain.named and not set(domain.names) <= set(frame)
        frame = frame.set_axis(range(frame.shape[1]), axis=1) if by_position else frame
        return with_empty_cells(domain, frame)

    def matching(self, domain: Domain) -> Matching:
        found, titles = match_columns(domain, self.features(domain).columns), self._titles(domain)
        return replace(found, columns=tuple(titles[position] for position in found.positions))

    def other_columns(self, domain: Domain) -> list[str]:
        """Those that may hold the true classes. The model's predictions come first."""
        titles = [title for title in self.sheet.table.frame if not _is_feature(domain, title)]
        predictions = prediction_column(domain, self.sheet.table.frame.columns)
        return sorted(titles, key=lambda title: title != predictions)

    def holds_classes(self, column: str, classes: tuple[Label, ...]) -> bool:
        """Whether most of the cells that are filled in are classes of the model."""
        values = self.sheet.table.frame[column].dropna().head(_PEEK)
        return 2 * int((class_indices(values, classes) >= 0).sum()) > len(values)

    def likely_target(self, domain: Domain, classes: tuple[Label, ...]) -> str | None:
        """The last spare column that holds the model's classes or, failing that, the only one."""
        titles = self._titles(domain)
        predictions = prediction_column(domain, titles)
        others = [t for t in titles if not _is_feature(domain, t) and t != predictions]
        n_spare = len(titles) - len(domain) - (predictions is not None)
        n_spare = len(others) if domain.intake.dummies and not self.headless else n_spare
        fitting = [title for title in others if self.holds_classes(title, classes)]
        return (fitting or others)[-1] if n_spare == 1 or (n_spare > 1 and fitting) else None

    def labels(
        self, classes: tuple[Label, ...], cutoff: Cutoff | None = None
    ) -> tuple[np.ndarray | None, list[str]]:
        """Each row's class index or -1, and notes on the rows that have none."""
        if self.target is None:
            return None, []
        if cutoff is not None and cutoff.bands and not cutoff.regression:
            return None, ["Bands of a probability have no true class, so there is no accuracy."]
        column, notes = in_bands(self.sheet.table.frame[self.target], cutoff), []
        y, blank = class_indices(column, classes), column.isna().to_numpy()
        if blank.any():
            notes.append(f"{self.target!r} is empty in {counted(int(blank.sum()), 'row')}.")
        if (odd := (y < 0) & ~blank).any():
            notes.append(
                f"{self.target!r} holds {list_some(column[odd].unique().tolist(), 3)} in "
                f"{counted(int(odd.sum()), 'row')}, but the model's classes are "
                f"{list_some(classes)}."
            )
        return y, [f"{note} Accuracy leaves out such rows." for note in notes]

    def numbers_rows(self, domain: Domain) -> bool:
        """Whether there is a column too many, and the first has no name."""
        titles = [title for title in self.sheet.table.frame if title != self.target]
        unnamed = titles[:1] == [_ROW_NUMBERS] and domain.find(_ROW_NUMBERS) is None
        return unnamed and len(titles) > len(domain)

    def _titles(self, domain: Domain) -> list[str]:
        frame = self.sheet.table.frame
        require_columns(frame, [] if self.target is None else [self.target])
        titles = [title for title in frame if title != self.target]
        return titles[1:] if self.numbers_rows(domain) else titles
