"""All that a study holds: its forest and rows, the settings, and the results."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from bornagain.model.guarantee import Objective
from bornagain.model.record import Provenance
from bornagain.model.rules import Rule, Rules
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import Scores
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.assessment.result import Assessment
from bornagain.questions.audit.claims import Hypothesis
from bornagain.questions.audit.result import ClaimSurvey, Finding
from bornagain.questions.conversion.result import Result
from bornagain.questions.groups.result import GroupRates
from bornagain.questions.rules.coverage import Coverage
from bornagain.questions.shap.result import ShapValues
from bornagain.questions.versions.result import ModelVerdict
from bornagain.study.data import FeatureLabel, StudyData
from bornagain.study.naming import Classes, Renaming, renamed_study
from bornagain.study.report.contents import Case
from bornagain.study.rules import RuleLimits

Role = Literal["main", "pruned", "heuristic", "region", "small"]
WithinItems = tuple[tuple[str, Any], ...]  # the items of `within`

ADDED = "added"  # the slot of a tree that was added in Python
SHOWN = "shown"  # of one that was derived for a report, such as a size of the curve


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
    """`slot` says which of the app's trees it is. For ADDED and SHOWN, `request` means nothing."""

    slot: str
    request: Request
    result: Result


@dataclass(frozen=True, eq=False)
class Figures:
    """What the report counted on the rows, for a study that is saved without them.

    `forest` and `trees` are scores on rows of one `kind`, the latter by position among the study's
    trees. The `assessment` is of the leading tree, and the `coverages` are of the rules.
    """

    kind: RowKind | None
    forest: Scores
    trees: dict[int, Scores]
    assessment: Assessment | None
    coverages: tuple[Coverage, ...]


@dataclass(frozen=True, eq=False)
class StudyContents:
    """The contents of a `Study`. They never change, so the app can hand them to a worker.

    Every result has the same names for classes and features as `study`. `made_with` are the
    settings that gave the forest, and `record` is that of the file, if this was opened from one.
    `own_rules` are the proven rules that the user wrote. `lead` is the position of the tree that
    the report leads with, if that is settled.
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
    curve: SizeCurve | None = None
    shap: ShapValues | None = None
    groups: tuple[GroupRates, ...] = ()
    survey: ClaimSurvey | None = None
    versions: tuple[ModelVerdict, ...] = ()
    cases: tuple[Case, ...] = ()
    figures: Figures | None = None
    lead: int | None = None

    def renamed(
        self, classes: Classes, labels: tuple[FeatureLabel, ...] | None = None
    ) -> "StudyContents":
        """These contents under other names. Without `labels`, the features keep their own."""
        study = renamed_study(self.study, classes, labels)
        if study is self.study:
            return self
        to = Renaming(self.study, study)

        def limited(settings: Any) -> Any:
            return replace(settings, within=to.within(settings.within))

        figures = self.figures
        return replace(
            self,
            study=study,
            options=limited(self.options),
            trees=tuple(Converted(t.slot, limited(t.request), to(t.result)) for t in self.trees),
            rules=to(self.rules),
            findings={(c, to.within(w)): to(each) for (c, w), each in self.findings.items()},
            own_rules=to(self.own_rules),
            curve=to(self.curve),
            shap=to(self.shap),
            groups=to(self.groups),
            survey=to(self.survey),
            versions=to(self.versions),
            cases=to(self.cases),
            figures=figures and replace(figures, assessment=to(figures.assessment)),
        )

    def original(self) -> "StudyContents":
        """These contents under the model's own names."""
        return self.renamed(self.study.own_forest.classes, ())

    def named_like(self, study: StudyData) -> "StudyContents":
        return self.renamed(study.forest.classes, study.feature_labels)

    def titled(self, title: str) -> "StudyContents":
        same = title == self.study.title
        return self if same else replace(self, study=replace(self.study, title=title))

    def without_quoted_rows(self) -> "StudyContents":
        """These contents without the parts of results that may show a row of the data."""
        return replace(
            self,
            findings={key: each.without_rows() for key, each in self.findings.items()},
            shap=None if self.shap is None else self.shap.without_rows(),
            groups=tuple(each.without_rows() for each in self.groups),
            versions=tuple(each.without_rows() for each in self.versions),
            cases=(),
        )

    def limited(self, seconds: float) -> "StudyContents":
        """These contents with no time limit above `seconds`."""

        def capped(settings: Any) -> Any:
            return replace(settings, time_limit=min(settings.time_limit, seconds))

        trees = tuple(each._replace(request=capped(each.request)) for each in self.trees)
        return replace(self, options=capped(self.options), limits=capped(self.limits), trees=trees)
