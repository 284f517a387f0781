"""What an audit found of each claim."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Label
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region
from bornagain.model.shares import RowKind
from bornagain.model.verdict import StopReason
from bornagain.questions.audit import html, text
from bornagain.questions.audit.claims import Hypothesis, Relation
from bornagain.runtime.pickling import Pickled


def is_fixed(region: Region, index: int, relation: Relation) -> bool:
    """Whether a region leaves a feature no two values that a claim could compare."""
    span, unseen = region.spans[index], region.domain.features[index].other_code
    if span.codes is not None:
        n_values = len(span.codes if relation is Relation.IGNORES else span.codes - {unseen})
    else:
        n_values = (span.low <= span.high) + (span.low < span.high)
    return n_values + (span.missing and relation is Relation.IGNORES) < 2


@dataclass(frozen=True)
class Affected:
    """Of `n_rows` rows, how many refute a claim when only the feature's value is changed.

    For `any_values`, some two values do. For `own_value`, one of the two is the row's own. For
    `moved`, the row has the claim's class as it stands, and loses it when its value is raised (or
    lowered, as the claim has it). That is None for "ignores", and where it was not counted.
    """

    any_values: int
    own_value: int
    n_rows: int
    rows: RowKind = RowKind.GIVEN
    moved: int | None = None

    def matches(self, recount: "Affected | None") -> bool:
        """Whether a new count gives every figure that this one has."""
        if recount is None:
            return False
        return self == (replace(recount, moved=None) if self.moved is None else recount)


@dataclass(frozen=True, eq=False)
class Witness:
    """Two encoded `rows` that refute a claim, the lower value first, and the line through them.

    `n_real` of them are rows of the data. They are `confirmed` if the model itself was asked.
    The line has a value in each level of the feature, in order, with any missing value last.
    The rows may lie `outside` the data's ranges, or have undeclared dummies `set_together`.
    """

    rows: np.ndarray
    labels: tuple[int, int]
    n_real: int
    values: np.ndarray
    places: tuple[int, ...]  # of the two rows, among the levels
    classes: np.ndarray  # per level
    leads: np.ndarray  # per level: of the class `lead_of` over its strongest rival
    lead_of: int
    confirmed: bool = False
    outside: bool = False
    set_together: tuple[str, ...] = ()
    predictions: np.ndarray | None = None  # per level, for a regressor


@dataclass(frozen=True, eq=False, repr=False)
class Finding(Pickled):
    """One claim on `region`: proven (`holds` is True), refuted (False) or undecided (None).

    `pair` is two rows that refute it, and `decisions` the forest's classes for them. `about` says
    which forest is meant, and `stopped` which limit left the claim undecided. If there is
    `nothing_to_test`, then `holds` is None as well. `made_up` is a second refutation that takes no
    value from the data, for files that are passed on.
    """

    feature: str
    relation: Relation
    toward: Label | None
    holds: bool | None
    region: Region
    classes: tuple[Label, ...]
    about: Claim
    pair: pd.DataFrame | None = None
    witness: Witness | None = None
    affected: Affected | None = None
    stopped: StopReason | None = None
    made_up: Witness | None = None

    def __bool__(self) -> bool:
        return self.holds is True

    @property
    def index(self) -> int:
        return self.region.domain.index(self.feature)

    @property
    def nothing_to_test(self) -> bool:
        """Whether the region fixes the feature, so that no two rows differ in it."""
        return is_fixed(self.region, self.index, self.relation)

    def without_rows(self) -> "Finding":
        """This finding with a made-up refutation, or none, in place of one drawn from the data."""
        if self.affected is None or self.witness is None:
            return self
        return replace(self, pair=None, witness=self.made_up)

    @property
    def rows_affected(self) -> int | None:
        """For how many rows of the data some two values of the feature refute the claim."""
        return None if self.affected is None else self.affected.any_values

    @property
    def decisions(self) -> tuple[Label, ...] | None:
        witness = self.witness
        return None if witness is None else tuple(self.classes[label] for label in witness.labels)

    def __repr__(self) -> str:
        return text.finding_str(self)

    def _repr_html_(self) -> str:
        return html.in_notebook(html.audit_section([self]))


@dataclass(frozen=True, repr=False)
class ClaimSurvey(Pickled):
    """Every feature on the same rows: how many of them refute each claim that can be made.

    The claims on higher and lower values are about each class in `towards`, as positions among
    `classes`. A feature that the region fixes has no claims.
    """

    region: Region
    classes: tuple[Label, ...]
    towards: tuple[int, ...]
    n_rows: int  # inside the region
    n_counted: int  # the first so many of those
    kind: RowKind
    affected: dict[Hypothesis, Affected]
    stopped: bool = False  # by a limit, before all the rows that were asked for

    @property
    def names(self) -> tuple[str, ...]:
        return self.region.domain.names

    @property
    def table(self) -> pd.DataFrame:
        """The counts, with a row for each feature. The feature with the most comes first."""
        return text.survey_table(self)

    def __post_init__(self) -> None:
        affected = {Hypothesis(*claim): counts for claim, counts in self.affected.items()}
        object.__setattr__(self, "affected", affected)

    def __getstate__(self) -> dict[str, Any]:
        # Plain tuples as keys, so that a pickle names no private module.
        affected = {tuple(claim): counts for claim, counts in self.affected.items()}
        return vars(self) | {"affected": affected}

    def __repr__(self) -> str:
        return text.survey_headline(self)

    def _repr_html_(self) -> str:
        return html.in_notebook(html.audit_section((), self))


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Pickled):
    """What `audit` found: a `Finding` for each claim, and the `survey` if one was asked for."""

    findings: tuple[Finding, ...]
    survey: ClaimSurvey | None = None

    def __len__(self) -> int:
        return len(self.findings)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __getitem__(self, place: Any) -> Any:
        return self.findings[place]

    def __bool__(self) -> bool:
        """Whether every claim is proven."""
        return all(self.findings)

    def __repr__(self) -> str:
        return text.findings_str(self)

    def _repr_html_(self) -> str:
        return html.in_notebook(html.audit_section(self.findings, self.survey))
