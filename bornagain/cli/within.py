"""`--within FEATURE=VALUE` as the `within` of `convert`."""

import math
from typing import Any

from bornagain.model.features import Domain, Feature
from bornagain.runtime.errors import BornAgainError


def parse_within(conditions: list[str], domain: Domain) -> dict[int, Any]:
    within: dict[int, Any] = {}
    for condition in conditions:
        index, text = _split(condition, domain)
        feature = domain.features[index]
        if index in within:
            raise BornAgainError(f"--within names {feature.name!r} twice. Give one range for it.")
        within[index] = _categories(feature, text) if feature.categories else _range(feature, text)
    return within


def feature_index(text: str, domain: Domain) -> int:
    """A feature given by name, or else by its position from 0."""
    return domain.index(int(text) if text.isdecimal() and text not in domain.names else text)


def _split(condition: str, domain: Domain) -> tuple[int, str]:
    """Names and categories may hold "=" too, so the longest name that fits decides."""
    splits = [(condition[:at], condition[at + 1 :]) for at, c in enumerate(condition) if c == "="]
    if not splits:
        raise BornAgainError(
            f"--within takes FEATURE=VALUE or FEATURE=LOW..HIGH, not {condition!r}."
        )
    for name, text in reversed(splits):
        for spelling in (name, name.strip()):
            if spelling in domain.names:
                return domain.index(spelling), text.strip()
    name, text = splits[0]
    return feature_index(name.strip(), domain), text.strip()


def _categories(feature: Feature, text: str) -> list[Any]:
    spelled: dict[str, Any] = {"missing": None}
    spelled |= {str(c).lower(): c for c in feature.categories if isinstance(c, bool)}
    spelled |= {str(c).strip(): c for c in feature.categories}
    spelled |= {f"{c:.0f}": c for c in feature.categories if isinstance(c, float) and c % 1 == 0}
    parts = [text] if text in spelled else [part.strip() for part in text.split(",")]
    return [spelled.get(part, part) for part in parts]


def _range(feature: Feature, text: str) -> Any:
    if text == "missing":
        return math.nan
    try:
        if "..." in text:  # 1. to 5, or 1 to .5?
            raise ValueError(text)
        if ".." not in text:
            return float(text)
        low, high = (float(end) if end.strip() else None for end in text.split(".."))
    except ValueError:
        raise BornAgainError(
            f"--within needs a number, LOW..HIGH or 'missing' for {feature.name!r}, not {text!r}."
        ) from None
    return low, high
