"""A result's record, in words."""

from bornagain.model.record import Pairs, Provenance


def record_lines(record: Provenance) -> dict[str, str]:
    """By title, without what was not recorded."""
    lines = {
        "Made on": f"{record.date.isoformat()} (UTC)",
        "Model's fingerprint": record.model,
        "Data's fingerprint": record.data,
        "Test rows' fingerprint": record.test_data,
        "Settings": _listed(record.settings, " = "),
        "Versions": _listed(record.versions, " "),
    }
    return {title: text for title, text in lines.items() if text}


def _listed(pairs: Pairs, between: str) -> str:
    return ", ".join(between.join(pair) for pair in pairs)
