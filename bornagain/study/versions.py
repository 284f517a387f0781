"""Comparing a study's forest with another version of the model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.record import Provenance
from bornagain.model.rows import feature_columns
from bornagain.model.shares import Counting, RowKind
from bornagain.questions.versions.api import verify
from bornagain.questions.versions.result import ModelVerdict
from bornagain.questions.versions.scores import why_unscored
from bornagain.questions.versions.search import shared_dummies, with_same_rule
from bornagain.questions.versions.shared_rows import Version
from bornagain.readers.dummies import declared_in
from bornagain.readers.models import read_model_file
from bornagain.runtime.budget import Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.study.assembly import ModelRows
from bornagain.study.data import StudyData
from bornagain.study.naming import Renaming, renamed_study
from bornagain.study.sources import ModelSource, TableSource
from bornagain.study.uploads import Upload, read_sheet


@dataclass(frozen=True)
class OtherVersion:
    """What a study's forest is compared with: a model file, or else its own first `n_trees`.

    A file gets the cut-off that was chosen for the study, unless it keeps its `own_rule`. It is
    the new version, unless `swapped`.
    """

    upload: Upload | None = None
    n_trees: int | None = None
    own_rule: bool = False
    swapped: bool = False


class VersionComparison(NamedTuple):
    """A verdict, what the other model was, and why no rows were counted although there are some."""

    verdict: ModelVerdict
    record: Provenance
    uncounted: str = ""


def compare_study(
    study: StudyData,
    choice: OtherVersion,
    table: ModelRows | None,
    time_limit: float,
    memory_limit: float,
    progress: Callable[[Progress], object],
    cancel: Cancel,
) -> VersionComparison:
    """`table` is the file that the study's rows came from, which the other model reads anew."""
    rows = study.test or study.train
    ours = Version(study.forest, study.name, study.frame(rows))
    uncounted = ""
    if choice.upload is None:
        other = ours._replace(forest=study.forest.first(choice.n_trees or 1))
    else:
        # A file knows the features by the model's own names, whatever the user has called them.
        own = study.own_forest.restated(classes=study.forest.classes)
        ours = Version(own, study.name, study.own_frame(rows))
        other = Version(_other_forest(study, choice.upload, choice.own_rule), choice.upload.name)
        try:
            other = other._replace(data=_rows_for(other.forest, study, table))
        except BornAgainError as error:
            ours, uncounted = ours._replace(data=None), f"{choice.upload.name}: {error}"
    old, new = (other, ours) if choice.swapped else (ours, other)
    y = None if rows is None or uncounted else rows.true_labels(study.forest.classes)
    limits = {"memory_limit": memory_limit, "progress": progress, "cancel": cancel}
    verdict = verify_versions(old, new, y, study.counted_on, time_limit=time_limit, **limits)
    if choice.upload is not None and study.own_names:
        verdict = Renaming(renamed_study(study, study.forest.classes, ()), study)(verdict)
    return VersionComparison(verdict, Provenance.of(other.forest, None, None, {}), uncounted)


def verify_versions(
    old: Version, new: Version, y: Any, kind: RowKind = RowKind.GIVEN, **limits: Any
) -> ModelVerdict:
    """Call `verify`, and add what only the caller knows: the files' names and the kind of rows.

    True classes `y` that cannot be used are no error here. The verdict says why they were not.
    """
    unscored = "" if y is None else why_unscored(old.forest, new.forest)
    verdict = verify(
        old.forest,
        new.forest,
        data=old.data,
        y=None if unscored else y,
        new_data=new.data,
        **limits,
    )
    assert isinstance(verdict, ModelVerdict)
    if (shifts := verdict.shifts) is not None:
        tree = shifts.tree and replace(shifts.tree, counting=Counting(kind, true_labels=True))
        shifts = replace(shifts, rows=kind, tree=tree)
    names = old.name, new.name
    return replace(verdict, names=names, shifts=shifts, unscored=unscored or verdict.unscored)


def table_of(source: object, study: StudyData) -> ModelRows | None:
    """The uploaded table that an audit's rows are from, if the study's recipe has it."""
    if isinstance(source, ModelSource):
        return source.test if study.test else source.train
    return (
        ModelRows(source.sheet, source.settings.target) if isinstance(source, TableSource) else None
    )


def _other_forest(study: StudyData, upload: Upload, own_rule: bool) -> Forest:
    """Read the other model, with the study's dummies, cut-off and names for the classes."""
    whole = read_model_file(upload.content, upload.name, study.own_forest.domain)
    dummies = shared_dummies(declared_in(study.own_forest.domain), whole)
    forest = with_same_rule(whole, None if own_rule else study.forest.cutoff, dummies=dummies)
    names = dict(zip(study.own_classes, study.forest.classes, strict=False))
    return forest.restated(classes=tuple(names.get(label, label) for label in forest.classes))


def _rows_for(forest: Forest, study: StudyData, table: ModelRows | None) -> pd.DataFrame | None:
    """The study's rows for another model. Raises if they lack one of its features.

    The study itself has forgotten the columns and the categories that its own model does not know.
    """
    rows = study.test or study.train
    frame = study.own_frame(rows)
    if rows is None or frame is None:
        return None
    if table is not None:
        sheet = read_sheet(replace(table.sheet.reading, domain=forest.domain))
        whole = replace(table, sheet=sheet).features(forest.domain)
        # A model without names takes the study's features by position, if the table has more.
        if forest.domain.named or whole.shape[1] == len(forest.domain):
            frame = whole.loc[rows.numbers - 1]
    feature_columns(forest.domain, frame)
    return frame
