"""Settings in a study file. A region is saved in the one form that the app's editor gives."""

import math
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from bornagain.model.forest import Forest
from bornagain.runtime.errors import BornAgainError
from bornagain.study.options import Options, Request, WithinItems
from bornagain.study.rules import RuleLimits

Settings = TypeVar("Settings", Options, Request)

_IDENTICAL_QUICKLY = ("sampling", "heuristic")
_MOST = 1_000_000


def plain_within(forest: Forest, within: WithinItems) -> WithinItems:
    """Each limit as a tuple: of categories, or of two bounds. One that cannot be is refused."""

    def plain(name: str, limit: Any) -> tuple[Any, ...]:
        several = isinstance(limit, list | tuple)
        if forest.domain.features[forest.domain.index(name)].categories:
            return tuple(limit) if several else (limit,)
        return tuple(
            None if end is None else float(end) for end in (limit if several else [limit] * 2)
        )

    items = msgspec.convert(within, tuple[tuple[str, Any], ...])
    forest.within(dict(items))
    return tuple((name, plain(name, limit)) for name, limit in items)


def plain_settings(forest: Forest, settings: Settings) -> Settings:
    if isinstance(settings, Options):
        fits = settings.heuristic in _IDENTICAL_QUICKLY and settings.prune != "pruned"
    else:
        fits = settings.method in ("auto", "approximate", *_IDENTICAL_QUICKLY)
    if not (fits and 0 < settings.time_limit < math.inf and 1 <= settings.max_leaves <= _MOST):
        raise BornAgainError("its settings are not ones that a conversion takes")
    return replace(settings, within=plain_within(forest, settings.within))


def checked_limits(limits: RuleLimits) -> RuleLimits:
    counts = [count for count in (limits.max_rules, limits.max_features) if count is not None]
    if not (0 < limits.time_limit < math.inf and all(1 <= count <= _MOST for count in counts)):
        raise BornAgainError("its settings are not ones that a search for rules takes")
    return limits
