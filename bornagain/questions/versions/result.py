"""What a comparison of two versions of a model returns."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bornagain.model.features import Label
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region
from bornagain.model.verdict import StopReason
from bornagain.proof.verifier import Verdict
from bornagain.questions.assessment.metrics import Gap
from bornagain.questions.audit.html import in_notebook
from bornagain.questions.versions import html, text
from bornagain.questions.versions.shifts import Shifts


@dataclass(frozen=True, repr=False, eq=False)
class ModelVerdict(Verdict):
    """What `verify` found of two models, on the `region` of inputs that both take.

    `row` is the counterexample as a table, which they decide as `old_class` and `new_class`. It is
    `confirmed` if both models themselves were asked. `shifts` says what changes on the data.

    `unshared` names the values that only one model takes, as (feature, category), with None for a
    missing value. With any, the two are never called equivalent: at best they `agree` on the rest.
    Nor are they if they would read one column in two ways, as with the features in `read_apart`.

    `names` are those of the two models' files or classes, or empty, and `classes` their labels. A
    row of the data has its `position` there. A made-up one may lie `outside` the data's ranges, or
    have undeclared dummies `set_together`.

    With true classes, both models' accuracy and AUC are counted on the `n_labelled` rows that have
    one. A gap is (new minus old, low, high), with a paired 95% interval. Each changed decision on
    those rows was `put_right`, `made_wrong` or is `still_wrong`. `unscored` says why there are no
    such figures, although true classes were given.
    """

    region: Region | None = None
    about: tuple[Claim, ...] = ()
    row: pd.DataFrame | None = None
    encoded: np.ndarray | None = None
    is_real: bool = False
    confirmed: bool = False
    agree: bool | None = None
    unshared: tuple[tuple[str, Label | None], ...] = ()
    shifts: Shifts | None = None
    stopped: StopReason | None = None
    names: tuple[str, ...] = ("", "")
    classes: tuple[tuple[Label, ...], ...] = ((), ())
    read_apart: tuple[str, ...] = ()
    position: int | None = None
    outside: bool = False
    set_together: tuple[str, ...] = ()
    n_labelled: int = 0
    old_accuracy: float | None = None
    new_accuracy: float | None = None
    old_auc: float | None = None
    new_auc: float | None = None
    accuracy_gap: Gap | None = None
    auc_gap: Gap | None = None
    put_right: int | None = None
    made_wrong: int | None = None
    still_wrong: int | None = None
    unscored: str = ""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def old_class(self) -> Label | None:
        return self.forest_class

    @property
    def new_class(self) -> Label | None:
        return self.tree_class

    def without_rows(self) -> "ModelVerdict":
        """This verdict without a counterexample that has values of the data."""
        if self.shifts is None:
            return self
        return replace(self, counterexample=None, row=None, encoded=None)

    def __repr__(self) -> str:
        return text.verdict_str(self)

    def _repr_html_(self) -> str:
        return in_notebook(html.versions_section(self, rows=True))
