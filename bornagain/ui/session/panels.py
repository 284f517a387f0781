"""The trees that a forest is compared with: how each is made, and what it may be called."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from bornagain.model.guarantee import Status
from bornagain.model.tree import Tree
from bornagain.model.verdict import StopReason
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.conversion.api import convert
from bornagain.questions.conversion.result import READABLE_LEAVES, Result
from bornagain.runtime.budget import Cancel, Progress
from bornagain.study.contents import Request, Role, WithinItems
from bornagain.study.data import StudyData
from bornagain.ui.session.jobs.job import Job
from bornagain.ui.session.jobs.small_forests import uncompiled_if_small

NEEDS_TRAINING_ROWS = "Pruning needs data: add the model's training rows on the Forest page."
NO_ROW_IN_REGION = (
    "No training row lies in this region, and pruning keeps only what rows reach. To prune, widen "
    "the region or leave the other features free."
)
REGION_NEEDS_ROWS = "Choosing a region needs data: add the training rows on the Forest page."
OUTSIDE_REGION = "The current case lies outside the region that is set on the Compare page."
_STATES = {NO_ROW_IN_REGION: "No rows in the region", OUTSIDE_REGION: "Outside the region"}


@dataclass(frozen=True, eq=False)
class Panel:
    """One of a forest's trees, which may not exist yet.

    Without a `tree`, either `why_not` says why, or its `job` is unfinished, stopped or failed. With
    an `interim` one, the job is searching for a stronger. A tree that was pruned from another
    has no `result`. The small tree has a `curve_job`. It is `from_curve` once that has ended, and
    `awaits_curve` if a different tree will take its place then.
    """

    role: Role
    request: Request
    job: Job[Any]  # gives a Result or, for the role "small", a SizeCurve
    tree: Tree | None = None
    result: Result | None = None
    why_not: str | None = None
    interim: bool = False
    curve_job: Job[SizeCurve] | None = None
    from_curve: bool = False
    awaits_curve: bool = False

    @property
    def approximate(self) -> bool:
        return self.tree is not None and self.tree.claim.status is Status.APPROXIMATE

    @property
    def final(self) -> bool:
        return self.tree is not None and not self.interim

    @property
    def stopped(self) -> StopReason | None:
        """What cut the search short, if it has ended."""
        if self.result is None or self.interim or self.role in ("small", "region"):
            return None
        return what_stopped(self.job, self.result)

    @property
    def state(self) -> str:
        """In a word or two, why there is no tree."""
        if self.why_not is not None:
            return _STATES.get(self.why_not, "Needs data")
        return "Running" if self.job.state == "done" else self.job.state.capitalize()

    @property
    def too_large(self) -> bool:
        return self.tree is not None and self.tree.n_leaves > READABLE_LEAVES

    @property
    def title(self) -> str:
        """A name that claims no more than was proven."""
        if self.role in ("pruned", "heuristic", "small"):
            return f"{self.role.capitalize()} tree"
        if self.approximate:
            return "Small tree"
        if self.result is None:
            return "Born-again tree" if self.role == "main" else "Tree near this case"
        proven = "Exact" if self.result.optimal else "Identical"
        where = " near this case" if self.role == "region" else ""
        return f"{proven if self.result.faithful else 'Unverified'} tree{where}"


def what_stopped(job: Job[Result], result: Result) -> StopReason | None:
    return (None if result.optimal else job.stopped_by) or result.stopped


def convert_study(
    study: StudyData,
    request: Request,
    progress: Callable[[Progress], object],
    cancel: Cancel,
    memory_limit: float,
) -> Result:
    """Runs in a worker. Each tree counts the training rows by their true class."""

    @cache
    def counted(result: Result) -> Result:
        return replace(result, tree=study.counted(result.tree))

    def report(latest: Progress) -> object:
        return progress(replace(latest, interim=latest.interim and counted(latest.interim)))

    conversion = partial(
        convert,
        study.forest,
        data=study.frame(study.train),
        test_data=study.frame(study.test),
        memory_limit=memory_limit,
        progress=report,
        cancel=cancel,
        **request.arguments(),
    )
    return counted(uncompiled_if_small(study.forest, conversion))


def convert_around(
    study: StudyData,
    row: np.ndarray,
    within: WithinItems,
    time_limit: float,
    progress: Callable[[Progress], object],
    cancel: Cancel,
    memory_limit: float,
) -> Result:
    """Runs in a worker. `row` is the encoded case."""
    result = convert(
        study.forest,
        data=study.frame(study.train),
        within=dict(within),
        time_limit=time_limit,
        around=study.decoded(row[None]),
        max_leaves=48,
        memory_limit=memory_limit,
        progress=progress,
        cancel=cancel,
    )
    return replace(result, tree=study.counted(result.tree))


def why_no_pruning(study: StudyData, within: WithinItems) -> str | None:
    if study.train is None:
        return NEEDS_TRAINING_ROWS
    inside = study.forest.within(dict(within))[1].contains(study.train.X)
    return None if inside.any() else NO_ROW_IN_REGION


def prune(
    study: StudyData, tree: Tree | None, within: WithinItems
) -> tuple[Tree | None, str | None]:
    """The pruned tree, and the reason if no tree for this region can be pruned."""
    why_not = why_no_pruning(study, within)
    return None if tree is None or why_not else study.pruned(tree)[0], why_not
