"""Bounds on a node that follow from the sides of its splits. Arguments are `NODE` records."""

from typing import Any

from bornagain.runtime.jit import i64, inner
from bornagain.search.machine import popcount

UNLIMITED = 255  # as a depth: no limit, or no useful upper bound
MANY = 2**30  # as a number of leaves: this many or more
ON_A_CHOICE = -(2**63)  # in a support: the node depends on some one-hot feature


@inner
def cuts_lost(whole: Any, part: Any) -> int:
    """At least how many cuts of a node's support its side lacks. A one-hot feature counts as one.

    A side lacks its own cut, unless that only took one value from a feature that it still needs.
    """
    return max(i64(part.support >= 0), popcount(whole.support & ~part.support & ~ON_A_CHOICE))


@inner
def difficulty(record: Any) -> int:
    """A guess at how hard a node is, to compare it with others."""
    return record.leaves_upper * popcount(record.support) * record.depth_lower


@inner
def inherit(whole: Any, part: Any) -> None:
    """A region costs at least what a part of it does, and a leaf more per cut that the part lacks.

    A tree for the whole tests every cut of its support. Restricted to the part, each test that the
    part does not need can be removed, or slid along its axis until it removes another.

    The part `x <= 0` needs 2 leaves and lacks the cuts on x and z, so the whole needs 2 + 2:

    >>> diagram, root, _ = diagram_of("(A if y <= 0 else B) if x <= 0 else (C if z <= 0 else D)")
    >>> bounds_of(diagram, root)  # make_node has called inherit
    depth 2 to 2, leaves 4 to 4
    """
    whole.leaves_lower = max(whole.leaves_lower, part.leaves_lower + cuts_lost(whole, part))
    whole.depth_lower = max(whole.depth_lower, part.depth_lower)


@inner
def peel(whole: Any, rest: Any) -> None:
    """A cut that is alone on its axis, with one class on one side, always costs a level.

    One of the two deepest leaves of the rest has another class, so its path must test that cut too.
    """
    whole.depth_lower = max(whole.depth_lower, min(rest.depth_lower + 1, UNLIMITED))


@inner
def learn_from_split(whole: Any, left: Any, right: Any) -> None:
    inherit(whole, left)
    inherit(whole, right)
    whole.leaves_upper = min(whole.leaves_upper, left.leaves_upper + right.leaves_upper)
    whole.depth_upper = min(whole.depth_upper, 1 + max(left.depth_upper, right.depth_upper))
