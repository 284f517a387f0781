"""A study's proven rules: the limits of their search, and counting them on its rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bornagain.model.features import label_array
from bornagain.model.rows import decode
from bornagain.model.rules import NO_RULE, Rule, Rules
from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.rules.coverage import Coverage
from bornagain.questions.rules.listing import Listing
from bornagain.study.data import StudyData
from bornagain.text.conditions import class_word


@dataclass(frozen=True)
class RuleLimits:
    """As `find_rules` takes them."""

    max_rules: int | None = 10
    max_features: int | None = 6
    time_limit: float = 30
    give_up: bool = True


def listing_of(study: StudyData, rules: Rules) -> Listing:
    """The rules, counted on the study's test rows and on its training rows."""
    coverages = [
        Coverage.of(rules, rows.kind, rows.X, rows.y, rows.answers)
        for rows in (study.test, study.train)
        if rows is not None
    ]
    counted = tuple(each for each in coverages if each.n_rows) or (Coverage.recorded(rules),)
    return Listing(rules, counted, study.name, study.remarks, study.own_classes)


def rows_under(study: StudyData, rules: Rules, rule: Rule) -> Rows:
    """A rule's rows, of the kind that it is counted on."""
    rows = study.test if study.test and study.test.inside(rules.region) else study.train
    assert rows is not None
    return rows.only(rule.region.contains(rows.X) & (rules.apply(rows.X) != NO_RULE))


def rows_table(study: StudyData, rows: Rows, rule: Rule) -> pd.DataFrame:
    """Rows by their numbers, with their true class and then the rule's features first."""
    frame = decode(study.forest.domain, rows.X).set_axis(pd.Index(rows.numbers, name="row"))
    first = rule.region.narrowed
    frame = frame.iloc[:, first + [index for index in range(frame.shape[1]) if index not in first]]
    if rows.y is not None:
        title = f"true {class_word(study.forest.cutoff)}"
        while title in frame.columns:
            title += " "
        classes = np.append(label_array(study.forest.classes).astype(object), np.array([None]))
        frame.insert(0, title, classes[rows.y])
    return frame
