"""The public `Study` and `load_study`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bornagain.exports.endings import by_ending
from bornagain.model.naming import checked_names
from bornagain.model.rules import Rules
from bornagain.model.tree import Tree
from bornagain.questions.arguments import check_choice, check_rows_flag
from bornagain.questions.assessment.result import Assessment
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_can_write, read_bytes, write_bytes
from bornagain.study import text
from bornagain.study.adding import given_study, with_result
from bornagain.study.contents import StudyContents
from bornagain.study.formats import FORMATS, REPORT, TO_READ
from bornagain.study.naming import checked_labels, checked_title
from bornagain.study.report.page import report_html
from bornagain.study.reporting import (
    checked_sections,
    completed,
    figures_of,
    study_report,
    with_counts,
    with_lead,
)
from bornagain.study.saved.file import ENDING, open_study, save_study
from bornagain.study.showing import RunningApp

ENDINGS = {ending: ending for ending in (REPORT, ENDING, *TO_READ)}


class Study:
    """A model with its rows, your words for it, and the results that you add.

    forest: anything that `load_forest` takes.
    data: the training rows. They may have columns that the model does not use.
    test_data: rows that the model was not trained on. Figures are counted on them.
    y: the true class of each row of `test_data`, or of `data` if there are no test rows.
    title: the heading of the report and the app.
    class_names: a list, or `{class: name}`.
    feature_labels: `{feature: label}` or `{feature: (label, unit)}`.

    The words are for people to read. Results go in and come out under the model's own names.
    """

    def __init__(
        self,
        forest: Any,
        data: Any = None,
        test_data: Any = None,
        y: Any = None,
        title: str | None = None,
        class_names: Sequence[Any] | Mapping[Any, Any] | None = None,
        feature_labels: Mapping[Any, Any] | None = None,
    ) -> None:
        # A saved study, the app and the command line give the contents that they have read.
        if not isinstance(forest, StudyContents):
            forest = StudyContents(given_study(forest, data, test_data, y))
        self._contents: StudyContents = forest
        self.rename(title=title, class_names=class_names, feature_labels=feature_labels)

    @property
    def title(self) -> str:
        return self._contents.study.title

    @property
    def class_names(self) -> dict[Any, str]:
        """What people read for each of the model's classes."""
        study = self._contents.study
        return dict(zip(study.own_forest.classes, map(str, study.forest.classes), strict=True))

    @property
    def feature_labels(self) -> dict[str, tuple[str, str]]:
        """The label and the unit of each feature that has either."""
        study = self._contents.study
        pairs = zip(study.own_names, study.feature_labels, strict=True)
        return {name: (label.text or name, label.unit) for name, label in pairs if any(label)}

    @property
    def trees(self) -> tuple[Tree, ...]:
        """The trees that were added, and the size curve's tree if the report leads with it."""
        return tuple(each.result.tree for each in with_lead(self._contents).original().trees)

    @property
    def tree(self) -> Tree | None:
        """The tree that the report leads with, once the study has one."""
        contents = with_lead(self._contents).original()
        return None if contents.lead is None else contents.trees[contents.lead].result.tree

    @property
    def assessment(self) -> Assessment | None:
        """That tree's figures as the report gives them, if there are rows to count them on."""
        figures = figures_of(with_lead(self._contents).original())
        return None if figures is None else figures.assessment

    @property
    def rules(self) -> Rules | None:
        return self._contents.original().rules

    def rename(
        self,
        *,
        title: str | None = None,
        class_names: Sequence[Any] | Mapping[Any, Any] | None = None,
        feature_labels: Mapping[Any, Any] | None = None,
    ) -> "Study":
        """Replace the words that are given, as in `Study`. An empty mapping removes them."""
        contents = self._contents if title is None else self._contents.titled(checked_title(title))
        own, shown = contents.study.own_forest, contents.study.forest
        self._contents = contents.renamed(
            shown.classes if class_names is None else checked_names(own.classes, class_names),
            None if feature_labels is None else checked_labels(own.domain, feature_labels),
        )
        return self

    def add(self, *results: Any) -> "Study":
        """Keep results of this study's model, and refuse those of any other.

        They may be trees or conversions, a size curve, rules, an audit's findings, group rates,
        SHAP values, reasons, changes, or a comparison with another version. A study has one size
        curve, one list of rules and one set of SHAP values, so a second replaces the first.
        """
        self._contents = with_result(self._contents, results)
        return self

    def save(
        self,
        path: str | os.PathLike[str],
        rows: bool = False,
        model: bool = False,
        sections: Iterable[str] | None = None,
        *,
        time_limit: float | None = 60,
        progress: Callable[[Progress], object] | None = None,
        cancel: Cancel | None = None,
    ) -> None:
        """Write the report (.html) or the study itself (.bornagain), which `load_study` reads.

        The endings .txt, .csv, .svg, .png, .pdf and .dot give the report's tree alone. Whatever
        the summary lacks is made first and then kept: the size curve and the drivers.

        rows: whether the file may hold rows of the data.
        model: whether a report holds the model, so that its form gives the model's answer too. A
            study file always holds it.
        sections: those of a report, among "trees", "rules", "drivers", "groups", "audit",
            "versions" and "case". By default all, but "case" only with `rows`, as it shows a row.
        time_limit: seconds for each thing that has to be made.
        """
        ending = by_ending(path, ENDINGS)
        check_can_write(path)
        content = self.to_bytes(
            ending, rows, model, sections, time_limit=time_limit, progress=progress, cancel=cancel
        )
        write_bytes(path, content)

    def to_bytes(
        self,
        ending: str,
        rows: bool = False,
        model: bool = False,
        sections: Iterable[str] | None = None,
        *,
        make_missing: bool = True,
        time_limit: float | None = 60,
        progress: Callable[[Progress], object] | None = None,
        cancel: Cancel | None = None,
    ) -> bytes:
        """The content of the file that `save` writes for an ending, such as ".html".

        make_missing: if false, nothing is searched for, and the file has only what the study holds.
        """
        check_choice("ending", ending, tuple(ENDINGS))
        check_rows_flag(rows)
        if not isinstance(model, bool):
            raise BornAgainError(
                f"`model` must be True or False, not a {type(model).__name__}. It says whether "
                "the report holds the study's model."
            )
        Budget(time_limit, progress=progress, cancel=cancel)  # refuses bad limits in any case
        chosen, study = checked_sections(sections, rows), self._contents.study
        if ending == ENDING and (rows or not (study.train or study.test)):  # nothing is lost
            return save_study(with_counts(self._contents), bool(rows))
        needed = {REPORT: chosen, ENDING: checked_sections(None, True)}.get(ending, frozenset())
        if make_missing and (ending != ENDING or study.train or self._contents.trees):
            asks_for_audit = sections is not None and "audit" in needed
            self._contents = completed(
                self._contents, needed, time_limit, progress, cancel, asks_for_audit
            )
        if ending == ENDING:  # what needs the rows cannot be counted later
            contents = with_counts(with_lead(self._contents))
            return save_study(replace(contents, figures=figures_of(contents)), False)
        if with_lead(self._contents).lead is None:
            raise BornAgainError("The study has no tree yet. Add one, or leave `make_missing` on.")
        report = study_report(self._contents, needed, bool(rows), model)
        if ending == REPORT:
            return report_html(report).encode()
        return FORMATS[ending].content(report.subject)

    def show(self, port: int | None = None, browser: bool = True) -> RunningApp:
        """Open the app on this study, and return at once.

        The app listens on this computer only, and ends with this Python process. It gets a copy of
        the study, rows included, and no file is written. The result has the app's `url`, `stop()`
        to end it, and `wait()` to keep a script running. Without `browser`, no tab is opened.
        """
        content = save_study(with_counts(self._contents), with_rows=True)
        return RunningApp(content, self._contents.study.unchecked_file, port, browser)

    def __reduce__(self) -> Any:
        """A study is pickled as its file, which later releases can open."""
        content = save_study(with_counts(self._contents), with_rows=True)
        return load_study, (content,)

    def __repr__(self) -> str:
        return text.study_repr(self._contents)

    def __str__(self) -> str:
        return text.study_str(with_lead(self._contents))

    def _repr_html_(self) -> str:
        return text.study_html(with_counts(with_lead(self._contents)))


def load_study(path: str | os.PathLike[str] | bytes) -> Study:
    """Open a study that was saved by `Study.save` or by the app, from its path or its content.

    No code in the file is run. Its results are taken as they are, and its reports say so.
    """
    if isinstance(path, bytes):
        return Study(open_study(path, "the study's file"))
    return Study(open_study(read_bytes(path), Path(path).name))
