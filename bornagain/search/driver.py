"""Run the kernels that search a compiled diagram, in the right order and within limits."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from bornagain.model.guarantee import Objective
from bornagain.runtime.budget import Budget
from bornagain.runtime.memory import reserve
from bornagain.search.bounds import MANY, UNLIMITED
from bornagain.search.diagram import OUT_OF_EFFORT, OUT_OF_MEMORY, RUNNING, Diagram
from bornagain.search.fooling import (
    NO_SET,
    FoolingSets,
    choose_corners,
    new_fooling_sets,
    no_fooling_sets,
)
from bornagain.search.greedy import DEPTH_ONLY, improve
from bornagain.search.grid import Splits
from bornagain.search.leaves import known_leaves, settle_leaves
from bornagain.search.readout import TOO_LARGE, unfold

# Steps that need not finish are cut short by effort, not by the clock, so that the tree does not
# depend on the machine. A million units take some tens of milliseconds.
_FIRST_EFFORT = 60_000_000
_HEURISTIC_EFFORT = 4_000_000
_LEAST_TIDYING_EFFORT = 150_000
_ROUND_EFFORT = 30_000_000
_AT_ONCE_EFFORT = 2_500_000
_BRIEF_EFFORT = 400_000
_FEW_LABELS = 100  # with so few, no kernel recurses deeply
_LEAVES_FOR_SETS = 70  # a smaller search ends sooner than its fooling sets could be prepared
_WIDTHS = (1, 2, 3, 4)

MAX_DEPTH_LIMIT = UNLIMITED - 1

_Step = Callable[[Budget, float], bool]


@dataclass
class _Shared:
    """The fooling sets of all searches of one diagram. They are made when one first needs them."""

    sets: FoolingSets = field(default_factory=no_fooling_sets)
    tried: bool = False


class Search:
    """The search for one objective. It can stop at any point and still give its best tree.

    Unless `proves`, the grid has wide features or keeps categories in one order, and the lower
    bounds do not hold for all trees.
    """

    def __init__(
        self, diagram: Diagram, root: int, objective: Objective, max_depth: int | None, proves: bool
    ) -> None:
        self.proves = proves
        self.diagram, self.root, self.objective = diagram, root, objective
        self.max_depth = UNLIMITED if max_depth is None else max_depth
        self.out_of_memory = False
        self._node, self._state = diagram.nodes[root], diagram.state[0]
        self._shallow = len(diagram.labels) <= _FEW_LABELS
        self._most_effort = math.inf
        self._shared = _Shared()

    @property
    def depth_bounds(self) -> tuple[int, int]:
        return int(self._node["depth_lower"]), int(self._node["depth_upper"])

    @property
    def depth_allowed(self) -> int:
        """The depth limit under which leaves are counted and the tree is read out."""
        return self.max_depth if self.objective == "leaves" else self.depth_bounds[1]

    @property
    def leaf_bounds(self) -> tuple[int, int]:
        if self.depth_allowed == UNLIMITED:
            return int(self._node["leaves_lower"]), int(self._node["leaves_upper"])
        return known_leaves(self.diagram, self.root, self.depth_allowed)

    @property
    def fewest_leaves(self) -> int:
        """Of the trees found so far, whatever their depth."""
        return int(self._node["leaves_upper"])

    @property
    def bounds(self) -> tuple[int, int]:
        """The bounds on the first objective."""
        return self.leaf_bounds if self.objective == "leaves" else self.depth_bounds

    def for_objective(self, objective: Objective, max_depth: int | None = None) -> "Search":
        """Another search of the same diagram. Each gains from what the other has learnt."""
        other = Search(self.diagram, self.root, objective, max_depth, self.proves)
        other._shared = self._shared
        return other

    def leave_only(self, spare: int, budget: Budget) -> None:
        """Let the diagram grow past its first share, up to `spare` bytes under the limit."""
        most = min(budget.memory - spare - self._shared.sets.n_bytes, self.diagram.blocks.nbytes)
        self._state["memory"] = max(self._state["memory"], most)

    def start(self, budget: Budget) -> None:
        """Find a first tree in one greedy pass."""
        if self.objective != "depth":
            budget.prepare(known_leaves, self.diagram, self.root, UNLIMITED)
        self._run(budget, self._effort_in(_FIRST_EFFORT), improve, UNLIMITED, 1)

    def fit_max_depth(self, budget: Budget) -> bool | None:
        """Whether a tree fits `max_depth`, or None if a limit was reached first."""
        if self.max_depth < UNLIMITED:
            self._run(budget, math.inf, improve, self.max_depth, DEPTH_ONLY)
        lower, upper = self.depth_bounds
        return True if upper <= self.max_depth else False if lower > self.max_depth else None

    def heuristic(self, budget: Budget) -> None:
        """Improve the tree for a fixed, small effort."""
        if self.objective != "leaves":
            self._lower_depth(budget, self._effort_in(_HEURISTIC_EFFORT))
        self._widen(budget, self._effort_in(_HEURISTIC_EFFORT))
        if self.objective != "depth":
            self._prepare_fooling_sets(budget)
            self._lower_leaves(budget, self._effort_in(_HEURISTIC_EFFORT))

    def exact(self, budget: Budget) -> None:
        """Search until the bounds meet."""
        if self.objective != "leaves":
            self._close_in(budget, self._lower_depth, self._raise_depth_bound)
        if self.objective == "depth":
            effort = max(_LEAST_TIDYING_EFFORT, int(self._state["effort"]) // 10)
            self._widen(budget, self._effort_in(effort))
            return
        # A wide pass pays only where the exact search is long, and later still with fooling sets.
        self._widen(budget, self._effort_in(_FIRST_EFFORT), _WIDTHS[:2])
        self._prepare_fooling_sets(budget)
        effort = 2 * _ROUND_EFFORT if len(self._shared.sets.cuts) else _ROUND_EFFORT // 3
        if not self._lower_leaves(budget, self._effort_in(effort)):
            self._widen(budget, self._effort_in(_FIRST_EFFORT))
            self._close_in(budget, self._lower_leaves, self._raise_leaf_bound)

    def settled_at_once(self, budget: Budget) -> bool:
        """Whether `exact` ends within some tens of milliseconds. If not, its progress is kept."""
        self._most_effort = self._effort_in(_AT_ONCE_EFFORT)
        self.exact(budget)
        settled = not self._must_stop(budget)
        self._most_effort = math.inf
        return settled

    def splits(self, max_leaves: int, budget: Budget) -> Splits | None:
        """The best tree so far, or None if it has more than `max_leaves` leaves."""
        if self.fewest_leaves > max_leaves:
            return None
        tree = Splits(*reserve(4 * max_leaves - 2, np.int32).reshape(2, -1))
        brief = self._shallow and self.fewest_leaves <= _BRIEF_EFFORT // 100
        size = budget.run(unfold, self.diagram, self.root, self.depth_allowed, tree, brief=brief)
        return None if size == TOO_LARGE else Splits(tree.cut[:size], tree.right[:size])

    def _close_in(self, budget: Budget, from_above: _Step, from_below: _Step) -> None:
        """Alternate between looking for a better tree and raising the lower bound.

        Looking for a better tree until there is none is the quickest proof, but it gives no lower
        bound until it ends. A share of the effort raises that bound, in case the search is stopped.
        """
        effort = _ROUND_EFFORT
        while not from_above(budget, self._effort_in(effort)):
            if self._must_stop(budget):
                return
            from_below(budget, self._effort_in(effort // 8))
            effort *= 2

    def _lower_depth(self, budget: Budget, until: float) -> bool:
        while (bounds := self.depth_bounds)[0] < bounds[1]:
            if not self._run(budget, until, improve, bounds[1] - 1, DEPTH_ONLY):
                return False
        return True

    def _raise_depth_bound(self, budget: Budget, until: float) -> bool:
        while (bounds := self.depth_bounds)[0] < bounds[1]:
            if not self._run(budget, until, improve, bounds[0], DEPTH_ONLY):
                return False
        return True

    def _lower_leaves(self, budget: Budget, until: float) -> bool:
        while (bounds := self.leaf_bounds)[0] < bounds[1]:
            if not self._settle_leaves(budget, until, bounds[1] - 1):
                return False
        return True

    def _raise_leaf_bound(self, budget: Budget, until: float) -> bool:
        while (bounds := self.leaf_bounds)[0] < bounds[1]:
            target = min(bounds[0] + bounds[0] // 4, (bounds[0] + bounds[1]) // 2)
            if not self._settle_leaves(budget, until, target):
                return False
        return True

    def _settle_leaves(self, budget: Budget, until: float, leaves: int) -> bool:
        sets = self._shared.sets
        return self._run(budget, until, settle_leaves, sets, self.depth_allowed, leaves)

    def _prepare_fooling_sets(self, budget: Budget) -> None:
        """Their memory is taken from the diagram's."""
        if self._shared.tried or self.fewest_leaves < _LEAVES_FOR_SETS or self._must_stop(budget):
            return
        self._shared.tried = True
        sets = new_fooling_sets(self.diagram, self.root, int(self._state["memory"]) // 8)
        if sets is None:
            return

        def root_set() -> int:
            if budget.spent():
                return NO_SET
            arguments = self.diagram, self.root, sets, UNLIMITED, 0  # no tree has 0 leaves
            return budget.run(settle_leaves, *arguments, brief=True)

        too_costly = self._effort_in(_BRIEF_EFFORT)
        if root_set() != NO_SET and self._effort_in(0) < too_costly:
            choose_corners(sets, int(self._state["n_classes"]), self.root, root_set)
            self._shared.sets = sets
            self._state["memory"] -= sets.n_bytes

    def _widen(self, budget: Budget, until: float, widths: tuple[int, ...] = _WIDTHS) -> None:
        for width in widths:
            if not self._run(budget, until, improve, self.depth_allowed, width):
                return

    def _effort_in(self, effort: int) -> int:
        return int(self._state["effort"]) + effort

    def _must_stop(self, budget: Budget) -> bool:
        return self.out_of_memory or self._effort_in(0) >= self._most_effort or budget.spent()

    def _run(
        self, budget: Budget, until: float, kernel: Callable[..., object], *arguments: object
    ) -> bool:
        """Run a kernel on the root until the effort spent is `until`. True if it finished."""
        if self._must_stop(budget):
            return False

        def report() -> None:
            lower, upper = self.bounds
            known = upper < (MANY if self.objective == "leaves" else UNLIMITED)
            budget.report(
                lower_bound=lower if self.proves else None, upper_bound=upper if known else None
            )

        until = min(until, self._most_effort, 2**62)
        # Most calls are brief, and starting a thread would take longer than they do.
        brief_until = min(until, self._effort_in(_BRIEF_EFFORT))
        for limit in sorted({brief_until, until}) if self._shallow else [until]:
            brief = self._shallow and limit == brief_until
            self._state["halt"], self._state["effort_limit"] = RUNNING, limit
            budget.run(kernel, self.diagram, self.root, *arguments, watch=report, brief=brief)
            if self._state["halt"] != OUT_OF_EFFORT:
                break
        report()
        self.out_of_memory = self._state["halt"] == OUT_OF_MEMORY
        return bool(self._state["halt"] == RUNNING)
