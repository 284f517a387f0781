"""Forests for the Slices and Explain pages, and ways to drive those pages."""

from dataclasses import dataclass, replace

import numpy as np

from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import Rows
from bornagain.study.data import StudyData

NAMES = ('a<b & "c"', "![x](y)", "年龄", ":red[island]", "$grade$")
CLASSES = ("**a**", "<i>b</i>", "`c`")


@dataclass(frozen=True, eq=False)
class GivenSource:
    """A forest as it would come from an upload, with or without encoded rows."""

    forest: Forest
    rows: np.ndarray | None = None

    doing = "Reading the model"

    def build(self):
        if self.rows is None:
            return StudyData("given", self.forest)
        return StudyData("given", self.forest, Rows.of(RowKind.TRAINING, self.forest, self.rows))


def open_with(visit, page, forest, rows=None, **options):
    visitor = visit(page, wait=False)
    visitor.workspace.source = GivenSource(forest, rows)
    options = {"heuristic": "heuristic", **options}
    visitor.workspace.options = replace(visitor.workspace.options, **options)
    return visitor.run()


def oddly_named(forest):
    features = (
        replace(f, name=name) for f, name in zip(forest.domain.features, NAMES, strict=True)
    )
    return replace(forest, domain=Domain(tuple(features)), classes=CLASSES)


def case_of(visitor):
    return visitor.workspace.memo("case", visitor.study, None)


def type_values(visitor, values):
    for label, value in values.items():
        visitor.widget(label).set_value(value)
    return visitor.run()
