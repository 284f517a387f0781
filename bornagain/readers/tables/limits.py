"""What a table of any format is refused for: its size, repeated names and damage."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from bornagain.runtime.errors import BornAgainError

MAX_CELLS = 50_000_000
MAX_COLUMNS = 20_000


def check_shape(n_rows: int, width: int, name: str) -> None:
    for count, most, what in (width, MAX_COLUMNS, "columns"), (n_rows * width, MAX_CELLS, "cells"):
        if count > most:
            raise BornAgainError(
                f"{name} has more than {most:,} {what}, which is the limit for a table. Keep fewer."
            )


def refuse_repeated(names: list[str], name: str) -> None:
    for title, count in Counter(names).items():
        if count > 1:
            places = " and ".join(str(i + 1) for i, each in enumerate(names) if each == title)
            raise BornAgainError(
                f"{name} has more than one column named {title!r}: columns {places[:60]}. "
                "Rename one, or choose another header row."
            )


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (BornAgainError, MemoryError):
        raise
    except Exception as error:  # the libraries meet damage with errors of every type
        raise BornAgainError(
            f"{name} cannot be read as {kind}: it is damaged, cut short or of another format. "
            "Save it again."
        ) from error
