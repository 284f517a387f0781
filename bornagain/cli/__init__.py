"""The `bornagain` command. Each subcommand is the `run` of the module with its name."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

from bornagain.cli.parser import build_parser, with_study_flag
from bornagain.cli.signals import termination_as_interrupt
from bornagain.cli.terminal import tell
from bornagain.runtime.errors import BornAgainError, CancelledError

BAD_INPUT = 2
UNFINISHED = 4
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output has a code page on Windows, which lacks "≤" and many users' names.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    with termination_as_interrupt() as received:
        status = _run(sys.argv[1:] if arguments is None else list(arguments))
    if received and status != BAD_INPUT:
        tell(f"bornagain: stopped by {received[0].name}.")
        return 128 + received[0]
    return status


def _run(words: list[str]) -> int:
    try:
        options = build_parser().parse_args(with_study_flag(words))
        # Imported only now, so that --help does not wait for numba and pandas.
        status: int = import_module(f"bornagain.cli.{options.command or 'start'}").run(options)
    except (KeyboardInterrupt, CancelledError):
        tell("bornagain: cancelled before there was a result.")
        return INTERRUPTED
    except BornAgainError as error:
        tell(f"bornagain: {error}")
        return BAD_INPUT
    except BrokenPipeError:  # as with `| head`
        return PIPE_CLOSED
    except OSError as error:  # such as a full disk under another library's temporary file
        where = f": {error.filename}" if error.filename else ""
        tell(f"bornagain: {error.strerror or error}{where}.")
        return BAD_INPUT
    return status
