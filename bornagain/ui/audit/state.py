"""What a visitor is auditing, and what they have found."""

from dataclasses import dataclass, field

from bornagain.model.outputs import by_influence
from bornagain.questions.audit.claims import Hypothesis, Relation, has_order
from bornagain.questions.audit.result import Finding
from bornagain.study.contents import WithinItems
from bornagain.study.data import StudyData
from bornagain.ui.session.workspace import Workspace


@dataclass(eq=False)
class AuditState:
    """`kept` holds the findings that go into the reports, by claim and region."""

    study: StudyData
    feature: int
    toward: int
    relation: Relation = Relation.IGNORES
    kept: dict[tuple[Hypothesis, WithinItems], Finding] = field(default_factory=dict)

    @classmethod
    def current(cls, workspace: Workspace, study: StudyData) -> "AuditState":
        def opened() -> AuditState:
            feature, toward = int(by_influence(study.forest)[0]), len(study.forest.classes) - 1
            return cls(study, feature, toward, kept=workspace.findings)

        return workspace.memo("audit", study, opened)

    @property
    def relations(self) -> list[Relation]:
        ordered = has_order(self.study.forest.domain.features[self.feature])
        return list(Relation) if ordered else [Relation.IGNORES]

    @property
    def claim(self) -> Hypothesis:
        relation = self.relation if self.relation in self.relations else Relation.IGNORES
        return Hypothesis(
            relation, self.feature, 0 if relation is Relation.IGNORES else self.toward
        )
