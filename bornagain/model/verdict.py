"""How a search for a proof ends: with a verdict, or at one of the caller's limits."""

from typing import Literal

StopReason = Literal["time", "memory", "cancelled"]
