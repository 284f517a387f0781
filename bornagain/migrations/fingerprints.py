"""Recognising a forest by the hashes that earlier releases stored.

The first two releases gave a claim a short hash that left out the thresholds. The second also kept
a full fingerprint in the claim's record, which included the names of all categories.
"""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from bornagain.model.features import Label
    from bornagain.model.forest import Forest
    from bornagain.model.guarantee import Claim

_SHORT = 16  # characters


def full_fingerprint(claim: Claim) -> str | None:
    """A claim's full fingerprint, wherever its release kept it. The first release kept none."""
    if claim.fingerprint is not None and len(claim.fingerprint) != _SHORT:
        return claim.fingerprint
    return claim.record.model if claim.record else None


def are_comparable(one: Claim, other: Claim) -> bool:
    """Whether two claims' hashes are of one kind, so that a difference shows something."""
    return len(one.fingerprint or "") == len(other.fingerprint or "")


def short_hash(forest: Forest) -> str:
    digest = hashlib.sha256(forest.flat.feature.astype("<i4").data)
    digest.update(np.ascontiguousarray(forest.scoring.scores, "<f4").data)
    digest.update(forest.scoring.steps.astype("<f4").data)
    return digest.hexdigest()[:_SHORT]


def hashed_categories(forest: Forest) -> list[tuple[Label, ...]]:
    """The categories that went into the second release's full fingerprint."""
    return [feature.categories for feature in forest.domain.features]
