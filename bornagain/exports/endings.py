"""A format, and choosing one by the ending of a file's name."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from bornagain.runtime.errors import BornAgainError

Form = TypeVar("Form")
Written = TypeVar("Written")


@dataclass(frozen=True)
class Format(Generic[Written]):
    """`check` quickly raises whatever refusal `text` would."""

    name: str
    purpose: str
    mime: str
    text: Callable[[Written], str]
    check: Callable[[Written], object] = lambda _: None
    encode: Callable[[str], bytes] = str.encode

    def content(self, written: Written) -> bytes:
        return self.encode(self.text(written))

    def refusal(self, written: Written) -> str | None:
        try:
            self.check(written)
        except BornAgainError as error:
            return str(error)
        return None


def by_ending(path: str | os.PathLike[str], formats: Mapping[str, Form]) -> Form:
    if not isinstance(path, str | os.PathLike):
        raise BornAgainError(f"Expected the path of a file, not a {type(path).__name__}.")
    if (ending := Path(path).suffix.lower()) not in formats:
        raise BornAgainError(
            f"The ending of {Path(path).name!r} names no format. Use one of {', '.join(formats)}."
        )
    return formats[ending]
