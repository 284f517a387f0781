"""Whether results belong to one model, also if an earlier release stored them."""

from bornagain.migrations import fingerprints as earlier
from bornagain.model.fingerprint import fingerprint, hash_with
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim


def is_about(claim: Claim, forest: Forest) -> bool | None:
    """Whether a claim was made for this forest. None if it names no forest."""
    if claim.fingerprint is None:
        return None
    if (recorded := earlier.full_fingerprint(claim)) is None:
        return claim.fingerprint == earlier.short_hash(forest)
    return has_fingerprint(forest, recorded)


def about_one_model(one: Claim, other: Claim) -> bool | None:
    """Whether two claims were made for one forest. None if only that forest could show it."""
    ours, theirs = earlier.full_fingerprint(one), earlier.full_fingerprint(other)
    if ours is None or theirs is None:  # equal short hashes prove nothing
        ours, theirs = one.fingerprint, other.fingerprint
    elif ours == theirs:
        return True
    return False if ours and ours != theirs and earlier.are_comparable(one, other) else None


def has_fingerprint(forest: Forest, recorded: str | None) -> bool:
    """Whether a fingerprint is the forest's, as this release or an earlier one recorded it."""
    if recorded == fingerprint(forest):
        return True
    return recorded == hash_with(forest, earlier.hashed_categories(forest))
