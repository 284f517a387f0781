"""The three trees that a study is compared with: how each is made, and what it may be called."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from bornagain.model.guarantee import Status
from bornagain.model.tree import Tree
from bornagain.model.verdict import StopReason
from bornagain.questions.conversion.api import convert
from bornagain.questions.conversion.result import READABLE_LEAVES, Result
from bornagain.runtime.budget import Cancel, Progress
from bornagain.runtime.stand_in import without_compiling
from bornagain.study.data import StudyData
from bornagain.study.work import Request, Role, WithinItems
from bornagain.ui.session.jobs.job import Job

NEEDS_TRAINING_ROWS = "Pruning needs data: add the model's training rows on the Forest page."
NO_ROW_IN_REGION = (
    "No training row lies in this region, and pruning keeps only what rows reach. To prune, widen "
    "the region or leave the other features free."
)
_STAND_IN_NODES = 400
_STAND_IN_SECONDS = 4


@dataclass(frozen=True, eq=False)
class Panel:
    """One of the three trees, which may not exist yet.

    Without a `tree`, either `why_not` says why, or its `job` is unfinished, stopped or failed. With
    an `interim` one, the job is searching for a stronger. The pruned panel has no `result`.
    `resizing` is the job that made an approximate tree of the chosen size, if that took another.
    """

    role: Role
    request: Request
    job: Job[Result]
    tree: Tree | None = None
    result: Result | None = None
    why_not: str | None = None
    interim: bool = False
    resizing: Job[Result] | None = None

    @property
    def approximate(self) -> bool:
        return self.tree is not None and self.tree.claim.status is Status.APPROXIMATE

    @property
    def final(self) -> bool:
        return self.tree is not None and not self.interim

    @property
    def stopped(self) -> StopReason | None:
        """What cut the search short, if it has ended."""
        if self.result is None or self.interim:
            return None
        return what_stopped(self.job, self.result)

    def search_again(self) -> None:
        """Repeat those of its searches that were cut short."""
        for job in (self.job, self.resizing):
            if job is not None and job.value is not None and what_stopped(job, job.value):
                job.forget()

    @property
    def state(self) -> str:
        """In a word or two, why there is no tree."""
        if self.why_not is not None:
            return "No rows in the region" if self.why_not == NO_ROW_IN_REGION else "Needs data"
        return "Running" if self.job.state == "done" else self.job.state.capitalize()

    @property
    def too_large(self) -> bool:
        return self.tree is not None and self.tree.n_leaves > READABLE_LEAVES

    @property
    def title(self) -> str:
        """A name that claims no more than was proven."""
        if self.role != "main":
            return f"{self.role.capitalize()} tree"
        if self.result is None:
            return "Born-again tree"
        if self.result.faithful:
            return "Exact tree" if self.result.optimal else "Identical tree"
        return "Approximate tree" if self.approximate else "Unverified tree"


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
    # Boosted scores pass through an exponential, whose last bit can differ in plain Python.
    if study.forest.vote == "boosted" or len(study.forest.flat.feature) > _STAND_IN_NODES:
        return counted(conversion())
    return counted(without_compiling(conversion, _STAND_IN_SECONDS))


def prune(
    study: StudyData, tree: Tree | None, within: WithinItems
) -> tuple[Tree | None, str | None]:
    """The pruned tree, and the reason if no tree for this region can be pruned."""
    if study.train is None:
        return None, NEEDS_TRAINING_ROWS
    if not study.train.inside(study.forest.within(dict(within))[1]):
        return None, NO_ROW_IN_REGION
    return None if tree is None else study.pruned(tree)[0], None
