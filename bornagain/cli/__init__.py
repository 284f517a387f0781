"""The `bornagain` command. Each subcommand is the `run` of the module with its name."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from bornagain.cli.parser import build_parser, with_study_flag
from bornagain.cli.terminal import tell
from bornagain.runtime.errors import BornAgainError, CancelledError

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output has a code page on Windows, which lacks "≤" and many users' names.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = sys.argv[1:] if arguments is None else list(arguments)
    try:
        options = build_parser().parse_args(with_study_flag(words))
        # Imported only now, so that --help does not wait for numba and pandas.
        status: int = import_module(f"bornagain.cli.{options.command or 'start'}").run(options)
        sys.stdout.flush()
    except (KeyboardInterrupt, CancelledError):
        tell("bornagain: cancelled before there was a result.")
        return INTERRUPTED
    except BornAgainError as error:
        tell(f"bornagain: {error}")
        return BAD_INPUT
    except BrokenPipeError:  # as with `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status
