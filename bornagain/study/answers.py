"""A study's rows with what the forest and each tree say of them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bornagain.model.rows import decode
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.study.data import StudyData
from bornagain.text.cutoffs import cutoff_text
from bornagain.text.direction import plain

_NO_CLASS = -1


def answers_table(study: StudyData, trees: Mapping[str, Tree]) -> pd.DataFrame:
    """The test rows, or else the training rows. A tree has no answer outside its region.

    If the forest has a cut-off or bands, a last column names them in every row.
    """
    if (rows := study.test or study.train) is None:
        raise BornAgainError("There are no rows to answer. Give the model's test rows.")
    indices = {} if rows.y is None else {"true class": rows.y}
    indices["forest"] = rows.answers
    for title, tree in trees.items():
        inside = tree.region.contains(rows.X)
        indices[title.lower()] = np.where(inside, tree.decide(rows.X), _NO_CLASS)
    classes = np.array([*study.forest.classes, None], object)
    table = decode(study.forest.domain, rows.X)
    for title, column in ({"row": rows.numbers} | indices).items():
        values = pd.Series(classes[column] if title in indices else column, table.index, object)
        table.insert(table.shape[1] if title in indices else 0, _unused(title, table), values)
    if (cutoff := study.forest.cutoff) is not None:
        table[_unused("decided with", table)] = plain(cutoff_text(cutoff, study.forest.classes))
    return table


def _unused(title: str, table: pd.DataFrame) -> str:
    while title in table.columns:
        title += "_"
    return title
