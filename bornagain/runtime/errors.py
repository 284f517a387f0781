"""Errors that a user can fix."""

from bornagain.runtime.pickling import Pickled


class BornAgainError(Pickled, ValueError):
    """Base of every error that the user can fix. Its message says what to do."""


class LimitError(BornAgainError):
    """A time, memory or size limit was reached before there was any result to return."""


class CancelledError(BornAgainError):
    """The call was cancelled before there was any result to return."""

    def __init__(self, message: str = "The work was cancelled before there was a result."):
        super().__init__(message)
