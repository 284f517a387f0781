"""A study with its settings and results: what is saved, opened, and carried over to new names."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bornagain.conversion.result import Result
from bornagain.model.naming import renamed_rules
from bornagain.model.record import Provenance
from bornagain.model.rules import Rule, Rules
from bornagain.questions.audit.findings import Finding, Hypothesis
from bornagain.study.naming import (
    Classes,
    renamed_finding,
    renamed_result,
    renamed_rule,
    renamed_study,
)
from bornagain.study.options import Options, Request, WithinItems
from bornagain.study.rules import RuleLimits
from bornagain.study.study import Study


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

    study: Study
    options: Options = field(default_factory=Options)
    trees: tuple[Converted, ...] = ()
    limits: RuleLimits = field(default_factory=RuleLimits)
    rules: Rules | None = None
    findings: Mapping[tuple[Hypothesis, WithinItems], Finding] = field(default_factory=dict)
    made_with: Mapping[str, Any] = field(default_factory=dict)
    record: Provenance | None = None
    own_rules: tuple[Rule, ...] = ()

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
