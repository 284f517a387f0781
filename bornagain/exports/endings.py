"""Choosing a format by the ending of a file's name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from bornagain.runtime.errors import BornAgainError

Form = TypeVar("Form")


def by_ending(path: str | os.PathLike[str], formats: Mapping[str, Form]) -> Form:
    if not isinstance(path, str | os.PathLike):
        raise BornAgainError(f"Expected the path of a file, not a {type(path).__name__}.")
    if (ending := Path(path).suffix.lower()) not in formats:
        raise BornAgainError(
            f"The ending of {Path(path).name!r} names no format. Use one of {', '.join(formats)}."
        )
    return formats[ending]
