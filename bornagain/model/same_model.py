"""Whether results belong to one model, also if an earlier release stored them.

The first two releases gave a claim a short hash that left out the thresholds. The second also kept
the fingerprint in the claim's record, with the names of all categories in it.
"""

import hashlib

import numpy as np

from bornagain.model.fingerprint import fingerprint, hash_with
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim

_SHORT = 16  # characters


def is_about(claim: Claim, forest: Forest) -> bool | None:
    """Whether a claim was made for this forest. None if it names no forest."""
    if claim.fingerprint is None:
        return None
    if len(claim.fingerprint) == _SHORT and claim.record is None:
        return claim.fingerprint == _short_hash(forest)
    return has_fingerprint(forest, _recorded(claim))


def about_one_model(one: Claim, other: Claim) -> bool | None:
    """Whether two claims were made for one forest. None if only that forest could show it."""
    ours, theirs = _recorded(one), _recorded(other)
    if ours is not None and theirs is not None:
        if ours == theirs:
            return True
        return False if len(one.fingerprint or "") == len(other.fingerprint or "") else None
    if one.fingerprint and other.fingerprint and len(one.fingerprint) == len(other.fingerprint):
        return None if one.fingerprint == other.fingerprint else False
    return None


def has_fingerprint(forest: Forest, recorded: str | None) -> bool:
    """Whether a fingerprint is the forest's, as this release or an earlier one recorded it."""
    if recorded == fingerprint(forest):
        return True
    return recorded == hash_with(forest, [each.categories for each in forest.domain.features])


def _recorded(claim: Claim) -> str | None:
    if claim.fingerprint is not None and len(claim.fingerprint) != _SHORT:
        return claim.fingerprint
    return claim.record.model if claim.record else None


def _short_hash(forest: Forest) -> str:
    digest = hashlib.sha256(forest.flat.feature.astype("<i4").data)
    digest.update(np.ascontiguousarray(forest.scoring.scores, "<f4").data)
    digest.update(forest.scoring.steps.astype("<f4").data)
    return digest.hexdigest()[:_SHORT]
