"""The size curve and the drivers of a study. The app and the report get them from these calls."""

from collections.abc import Callable
from dataclasses import replace

from bornagain.questions.assessment.curve import SizeCurve, size_curve
from bornagain.questions.shap.compute import overview
from bornagain.questions.shap.result import ShapValues
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress
from bornagain.study.data import StudyData


def curve_of_study(
    study: StudyData,
    within: tuple[tuple[str, object], ...],
    time_limit: float | None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
    memory_limit: float | None = DEFAULT_MEMORY,
) -> SizeCurve:
    """Each tree counts the training rows by their true class."""
    curve = size_curve(
        study.forest,
        study.frame(study.train),
        study.frame(study.test),
        None if study.test is None else study.test.true_labels(study.forest.classes),
        within=dict(within),
        time_limit=time_limit,
        memory_limit=memory_limit,
        progress=progress,
        cancel=cancel,
    )
    results = (replace(result, tree=study.counted(result.tree)) for result in curve.results)
    return replace(curve, results=tuple(results))


def drivers_of_study(
    study: StudyData,
    time_limit: float | None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> ShapValues:
    """The SHAP values of a sample of the test rows, against the training rows.

    A study that has only one kind of rows uses it for both.
    """
    explained, background = study.test or study.train, study.train or study.test
    assert explained is not None and background is not None
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    return overview(study.forest, explained.X, background.X, None, budget)
