"""Bringing the parsed JSON of an earlier study file up to date."""

from typing import Any

import msgspec


def upgraded(raw: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had another name for the input types of the forest's domain."""
    if raw["version"] != 1:
        return raw
    forest = msgspec.convert(raw.get("forest"), dict[str, Any])
    facts = msgspec.convert(forest.get("facts"), dict[str, Any])
    domain = msgspec.convert(facts.get("domain"), dict[str, Any])
    if "intake" in domain:
        domain["input_types"] = domain.pop("intake")
    return raw | {"forest": forest | {"facts": facts | {"domain": domain}}}
