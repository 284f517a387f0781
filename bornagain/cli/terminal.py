"""Results on standard output, and everything else on standard error."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

from tqdm import tqdm

from bornagain.runtime.errors import BornAgainError
from bornagain.text.direction import plain

if TYPE_CHECKING:
    from bornagain.runtime.budget import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(*lines: str) -> None:
    _show_text(_without_control_codes("\n".join(lines)))


def show_json(report: dict[str, Any]) -> None:
    """Programs read it, so it has none of the marks that keep right-to-left names in order."""
    text = plain(json.dumps(report, allow_nan=False, ensure_ascii=False, default=str))
    _show_text(text if text.isascii() else json.dumps(json.loads(text)))


def _show_text(text: str) -> None:
    show_bytes(f"{text}\n".replace("\n", os.linesep).encode(errors="backslashreplace"))


def show_bytes(content: bytes) -> None:
    """Write UTF-8 to standard output, and raise an error unless all of it arrives."""
    if sys.stdout is None:
        raise BornAgainError("Cannot write to standard output: it is closed.")
    if not hasattr(sys.stdout, "buffer"):  # a notebook's, or a StringIO
        sys.stdout.write(content.decode())
        return
    try:
        # Under PYTHONUNBUFFERED a write to a nearly full disk takes only a part, without an error.
        left = memoryview(content)
        while left:
            left = left[sys.stdout.buffer.write(left) :]
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise BornAgainError(f"Cannot write to standard output: {error.strerror}.") from None


def tell(message: str) -> None:
    """Write to standard error. A message that cannot be written is dropped."""
    try:
        print(_without_control_codes(message), file=sys.stderr)
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Drop what a broken stream still holds. Python would try it again, and complain, at exit."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(f"Note: {note}")


def aligned(table: Any, last: str = "") -> list[str]:
    """A DataFrame of text as lines. A long column can go `last`."""
    table = table[sorted(table.columns, key=last.__eq__)]
    cells = [list(table.columns), *table.to_numpy().tolist()]
    rows = [[_without_control_codes(cell).replace("\n", "\\n") for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _without_control_codes(text: str) -> str:
    """Names come from files, so they must not be able to control the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


@contextmanager
def progress_bar(time_limit: float | None, unit: str) -> Iterator[Callable[[Progress], None]]:
    """The bar fills as the time limit is used. `unit` names what the bounds are on."""
    layout = "{desc} |{bar}| {n:.0f} of at most {total:g} s" if time_limit else "{desc}, {n:.0f} s"
    with tqdm(
        desc="starting",
        total=time_limit,
        bar_format=layout,
        file=sys.stderr,
        disable=not sys.stderr.isatty(),
        leave=False,
        dynamic_ncols=True,
    ) as bar:

        def update(progress: Progress) -> None:
            bar.n = min(progress.elapsed, time_limit or progress.elapsed)
            bar.set_description_str(_describe(progress, unit))

        yield update


def _describe(progress: Progress, unit: str) -> str:
    # Imported here, so that --help does not wait for numpy and pandas.
    from bornagain.model.rules import Rules
    from bornagain.questions.rules.coverage import Coverage
    from bornagain.questions.rules.text import headline

    if isinstance(rules := progress.interim, Rules):
        return headline(rules, Coverage.recorded(rules)).rstrip(".")
    if progress.lower_bound is None or progress.upper_bound is None:
        return progress.phase
    return f"{progress.phase}, {unit} {progress.lower_bound:,} to {progress.upper_bound:,}"
