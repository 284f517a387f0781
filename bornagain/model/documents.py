"""What the saved forms of a tree and of rules share: reading versioned JSON, and checking it."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from bornagain.model.features import Domain, Feature
from bornagain.model.guarantee import Claim, Status
from bornagain.model.input_types import InputTypes
from bornagain.model.region import Region, Span
from bornagain.runtime.errors import BornAgainError

MOST_LISTS = 5_000_000  # a tree of a million leaves has up to four million
_QUOTED = 250  # characters, at each end of a message

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
Saved = TypeVar("Saved")


class Schema(NamedTuple):
    """A file's "format", and the newest "version" of it."""

    format: str
    version: int


def read_document(
    content: bytes | str,
    name: str,
    what: str,
    builders: Mapping[Schema, Callable[[dict[str, Any]], Saved]],
) -> Saved:
    """Build what a file holds. `what` names it in errors, such as "a saved tree"."""
    try:
        # Parsed, an empty list takes thirty times its size in the file.
        content = content.encode() if isinstance(content, str) else content
        if content.count(b"[") + content.count(b"{") > MOST_LISTS:
            raise BornAgainError(f"it holds over {MOST_LISTS:,} lists, which is the limit")
        raw = json.loads(content, parse_constant=_refuse_constant)
        found = raw.get("format") if isinstance(raw, dict) else None
        schema = next((each for each in builders if each.format == found), None)
        if schema is None:
            wanted = " or ".join(f'"{each.format}"' for each in builders)
            instead = f", and has {found[:40]!r}" if isinstance(found, str) else ""
            raise BornAgainError(f'it lacks "format": {wanted}{instead}')
        if raw.get("version") not in range(1, schema.version + 1):
            raise BornAgainError(
                f"its format version is {raw.get('version')!r} and this release reads up to "
                f"{schema.version}, so upgrade bornagain"
            )
        return builders[schema](raw)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        cause = brief(str(error)).rstrip(".")
        raise BornAgainError(f"{name} cannot be read as {what}: {cause}.") from None


def brief(message: str) -> str:
    """A message on one line, without its middle if it is long, since it may quote a file."""
    if len(message) > 2 * _QUOTED:
        message = f"{message[:_QUOTED]} … {message[-_QUOTED:]}"
    return " ".join(message.splitlines())


def _refuse_constant(constant: str) -> None:
    raise BornAgainError(f"{constant} is not a JSON number")


def checked_domain(features: list[Feature], named: bool, input_types: InputTypes) -> Domain:
    if not {*dict(input_types.scaled), *input_types.narrow} <= set(range(len(features))):
        raise BornAgainError("intake names a feature that the file lacks")
    for group in input_types.dummies:
        known = features[group.feature] if 0 <= group.feature < len(features) else None
        if known is None or not 0 < group.n_named <= known.n_codes:
            raise BornAgainError("intake has dummies that fit no feature")
    return Domain(tuple(features), named, input_types)


def checked_region(domain: Domain, spans: Sequence[Span], what: str = "the region") -> Region:
    if len(spans) != len(domain):
        raise BornAgainError(f"{what} does not have one span per feature")
    for feature, span in zip(domain.features, spans, strict=True):
        whole = Span.whole(feature)
        if (
            span.empty
            or not (math.isfinite(span.low) and math.isfinite(span.high))
            or (span.codes is None) != (whole.codes is None)
            or not span.lies_in(whole)
        ):
            raise BornAgainError(f"{what} holds no valid span of {feature.name!r}")
    return Region(domain, tuple(spans))


def checked_claim(claim: Claim) -> Claim:
    share, (kept, n_trees) = claim.agreement, claim.first_trees or (1, 2)
    if (
        (share is not None and not (0 <= share.value <= 1 and share.n_rows > 0))
        or not 0 < kept < n_trees
        or (claim.smallest and claim.status is not Status.IDENTICAL)
        or claim.vote not in (None, "soft", "hard")
        or (claim.cutoff and claim.cutoff.bands and claim.cutoff.threshold is not None)
    ):
        raise BornAgainError("the parts of its claim contradict each other")
    return claim
