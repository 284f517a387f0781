"""The three trees that a study is compared with: how each is made, and what it may be called."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from bornagain.api.conversion import convert
from bornagain.conversion.result import READABLE_LEAVES, Result
from bornagain.model.guarantee import Objective, Status
from bornagain.model.pruning import prune_rows
from bornagain.model.tree import Tree
from bornagain.runtime.budget import Cancel, Progress
from bornagain.runtime.errors import BornAgainError, LimitError
from bornagain.study.study import Study
from bornagain.ui.jobs.job import Job

Role = Literal["main", "pruned", "heuristic"]
WithinItems = tuple[tuple[str, Any], ...]  # the items of `within`

NEEDS_TRAINING_ROWS = "Pruning needs data: add the model's training rows on the Forest page."
_NEEDS_DATA = re.compile(r" An approximate tree needs data[^.]*\.")
_ADD_DATA = " For an approximate tree, add the model's training rows on the Forest page."


@dataclass(frozen=True)
class Options:
    """The visitor's choices for converting. `prune` names the tree that is pruned."""

    objective: Objective = "depth"
    heuristic: str = "sampling"
    prune: Role = "main"
    time_limit: float = 30
    max_leaves: int = 32
    within: WithinItems = ()

    @property
    def bounds_of(self) -> str:
        """What a search's live bounds count."""
        return "leaves" if self.objective == "leaves" else "depth"


@dataclass(frozen=True)
class Request:
    """All that one conversion of a study depends on."""

    method: str
    objective: Objective
    time_limit: float
    within: WithinItems
    max_leaves: int = Options.max_leaves

    def arguments(self) -> dict[str, Any]:
        """As `convert` takes them."""
        arguments = asdict(self)
        within = arguments.pop("within")
        return arguments | ({"within": dict(within)} if within else {})


@dataclass(frozen=True, eq=False)
class Panel:
    """One of the three trees, which may not exist yet.

    Without a `tree`, either `why_not` says why, or its `job` is unfinished, stopped or failed. The
    pruned panel has no `result`; `kept` gives its nodes' indices in the tree that was pruned.
    """

    role: Role
    request: Request
    job: Job[Result]
    tree: Tree | None = None
    result: Result | None = None
    why_not: str | None = None
    kept: np.ndarray | None = None

    @property
    def approximate(self) -> bool:
        return self.tree is not None and self.tree.claim.status is Status.APPROXIMATE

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


def convert_study(
    study: Study,
    request: Request,
    progress: Callable[[Progress], object],
    cancel: Cancel,
    memory_limit: float,
) -> Result:
    """Runs in a worker. The tree counts the training rows by their true class."""
    try:
        result = convert(
            study.forest,
            data=study.training_frame(),
            memory_limit=memory_limit,
            progress=progress,
            cancel=cancel,
            **request.arguments(),
        )
    except LimitError as error:
        remedy = _ADD_DATA if request.method == "auto" else ""
        raise LimitError(_NEEDS_DATA.sub(remedy, str(error))) from None
    if study.train is None:
        return result
    return replace(result, tree=result.tree.counted(study.train.X, study.train.y))


def pruned_panel(study: Study, source: Panel) -> Panel:
    """Held-out rows are never used here."""
    panel = Panel("pruned", source.request, source.job)
    if study.train is None:
        return replace(panel, why_not=NEEDS_TRAINING_ROWS)
    if source.tree is None:
        return panel
    try:
        tree, kept = prune_rows(source.tree, study.train.X)
    except BornAgainError as error:
        return replace(panel, why_not=str(error))
    return replace(panel, tree=tree.counted(study.train.X, study.train.y), kept=kept)
