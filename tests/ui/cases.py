"""Forests for the Slices and Explain pages, and ways to drive those pages."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.rows import decode
from bornagain.study.study import Rows, Study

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
            return Study("given", self.forest)
        frame: pd.DataFrame = decode(self.forest.domain, self.rows)
        return Study("given", self.forest, Rows.of(self.forest, frame, None))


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
