"""A leaf's conditions and what is proven about it, wherever leaves are listed."""

from collections.abc import Sequence

# For each verdict, its mark in a picture and its meaning.
VERDICTS = {
    "proven": ("✓", "proven to match the forest"),
    "disproven": ("≠", "differs from the forest somewhere"),
    "undecided": ("?", "not proven either way"),
}


def when_text(conditions: Sequence[str]) -> str:
    """Such as "if x ≤ 1 and y > 2"."""
    return f"if {' and '.join(conditions)}" if conditions else "always"
