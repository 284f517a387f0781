"""What a report draws. The report itself computes no figure, so it cannot differ from the app."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bornagain.exports.subject import Subject
from bornagain.model.rules import Reason
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import Comparison
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.assessment.result import Assessment
from bornagain.questions.audit.result import ClaimSurvey, Finding
from bornagain.questions.changes.result import Change, Changes
from bornagain.questions.groups.result import GroupRates
from bornagain.questions.reasons.result import Reasons
from bornagain.questions.rules.listing import Listing
from bornagain.questions.shap.result import ShapValues
from bornagain.questions.versions.result import ModelVerdict

SECTIONS = ("trees", "rules", "drivers", "groups", "audit", "versions", "case")

Case = Reason | Reasons | Change | Changes


@dataclass(frozen=True, eq=False)
class ReportContents:
    """Everything here already has the user's names for the classes and the features.

    `subject` holds the tree that the report leads with, and `assessment` is that tree's. `trees`
    are the study's other trees, by title. All trees have their counts. `cases` answer questions
    about single rows, and are only here if the user has asked to show them. `source` says in
    words what the model is, and `notes` say how its rows were read.
    """

    subject: Subject
    title: str = ""
    assessment: Assessment | None = None
    curve: SizeCurve | None = None
    trees: Mapping[str, Tree] = field(default_factory=dict)
    shap: ShapValues | None = None
    groups: tuple[GroupRates, ...] = ()
    survey: ClaimSurvey | None = None
    versions: tuple[ModelVerdict, ...] = ()
    cases: tuple[Case, ...] = ()
    sections: frozenset[str] = frozenset(SECTIONS)
    with_model: bool = False
    comparison: Comparison | None = None
    listing: Listing | None = None
    findings: tuple[Finding, ...] = ()
    source: str = ""
    notes: tuple[str, ...] = ()
