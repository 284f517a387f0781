"""The choices with which a study is converted."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from bornagain.model.guarantee import Objective
from bornagain.model.naming import renamed_rules
from bornagain.model.record import Provenance
from bornagain.model.rules import Rule, Rules
from bornagain.questions.audit.claims import Hypothesis
from bornagain.questions.audit.result import Finding
from bornagain.questions.conversion.result import Result
from bornagain.study.data import StudyData
from bornagain.study.naming import (
    Classes,
    renamed_finding,
    renamed_result,
    renamed_rule,
    renamed_study,
)
from bornagain.study.rules import RuleLimits

Role = Literal["main", "pruned", "heuristic", "region", "small"]
WithinItems = tuple[tuple[str, Any], ...]  # the items of `within`


@dataclass(frozen=True)
class Options:
    """The visitor's choices for converting. `prune` names the tree that is pruned.

    Without `max_leaves`, the small tree has the size that the size curve suggests.
    """

    objective: Objective = "depth"
    heuristic: str = "sampling"
    prune: Role = "main"
    time_limit: float = 30
    max_leaves: int | None = None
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
    max_leaves: int = 32

    def arguments(self) -> dict[str, Any]:
        """As `convert` takes them."""
        arguments = asdict(self)
        within = arguments.pop("within")
        return arguments | ({"within": dict(within)} if within else {})


class Converted(NamedTuple):
    """`slot` says which of the app's trees it is."""

    slot: str
    request: Request
    result: Result


@dataclass(frozen=True, eq=False)
class Work:
    """`rules` are those of `limits` in the region of `options`.

    `made_with` are the settings that gave the forest, and `record` is that of the file, if this
    was opened from one. `own_rules` are the proven rules that the user wrote.
    """

    study: StudyData
    options: Options = field(default_factory=Options)
    trees: tuple[Converted, ...] = ()
    limits: RuleLimits = field(default_factory=RuleLimits)
    rules: Rules | None = None
    findings: Mapping[tuple[Hypothesis, WithinItems], Finding] = field(default_factory=dict)
    made_with: Mapping[str, Any] = field(default_factory=dict)
    record: Provenance | None = None
    own_rules: tuple[Rule, ...] = ()
    curve: Any = None

    def renamed(self, classes: Classes) -> "Work":
        before = self.study.forest.classes
        return replace(
            self,
            study=renamed_study(self.study, classes),
            trees=tuple(t._replace(result=renamed_result(t.result, classes)) for t in self.trees),
            rules=None if self.rules is None else renamed_rules(self.rules, classes),
            findings={key: renamed_finding(each, classes) for key, each in self.findings.items()},
            own_rules=tuple(renamed_rule(rule, before, classes) for rule in self.own_rules),
        )

    def limited(self, seconds: float) -> "Work":
        """With no time limit above `seconds`."""

        def capped(settings: Any) -> Any:
            return replace(settings, time_limit=min(settings.time_limit, seconds))

        trees = tuple(each._replace(request=capped(each.request)) for each in self.trees)
        return replace(self, options=capped(self.options), limits=capped(self.limits), trees=trees)
