"""Bringing the parsed JSON of an earlier tree file up to date.

Version 2 needs no step, since everything that version 3 added has a default. The same holds for
version 1 of the rules file.
"""

from typing import Any

import msgspec


def upgraded(raw: dict[str, Any]) -> dict[str, Any]:
    """In version 1, the agreement was two numbers, counted on held-back training rows."""
    if raw["version"] != 1:
        return raw
    claim = msgspec.convert(raw.get("claim"), dict[str, Any])
    value, n_rows = claim.pop("agreement", None), claim.pop("held_out", None)
    if (value, n_rows) != (None, None):
        claim["agreement"] = {"value": value, "n_rows": n_rows, "rows": "held back"}
    return raw | {"claim": claim}
