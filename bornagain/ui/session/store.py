"""The workspaces that wait on the server for their visitors to come back."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

_SWEEP_SECONDS = 1.0
_SWEEPS_TO_TIDY = 20
_HANDOVER_SECONDS = 1.0  # a new page may connect just before an old connection is seen to end
_THIS_START = secrets.token_hex(4)


def is_from_this_start(token: str) -> bool:
    """Whether this server gave the token out since it was last started."""
    return token.startswith(_THIS_START)


@dataclass(eq=False)
class Visit:
    """One tab's `work`, which can be closed. Only that tab's browser knows the `token`.

    `present` says whether it is connected, and `controls` gives the values of its controls.
    """

    work: Any
    present: Callable[[], bool]
    controls: Callable[[], dict[str, Any]]
    token: str = field(default_factory=lambda: _THIS_START + secrets.token_urlsafe(32))
    last_seen: float = field(default_factory=time.monotonic)


class WorkspaceStore:
    """Keeps the work of at most `most` absent visitors, each for `seconds`, and then closes it."""

    def __init__(self, seconds: float, most: int) -> None:
        self._seconds, self._most = seconds, most
        self._visits: dict[str, Visit] = {}
        self._lock = threading.Lock()

    def start_sweeping(self, tidy: Callable[[], None]) -> None:
        """Sweep on a thread from now on. `tidy` is called now and then, to free unused memory."""

        def serve() -> None:
            while True:
                for _ in range(_SWEEPS_TO_TIDY):
                    time.sleep(_SWEEP_SECONDS)
                    self.sweep(time.monotonic())
                tidy()

        threading.Thread(target=serve, name="bornagain-store", daemon=True).start()

    def keep(self, visit: Visit) -> None:
        with self._lock:
            self._visits[visit.token] = visit

    def holds(self, visit: Visit) -> bool:
        return self._visits.get(visit.token) is visit

    def knows(self, token: str) -> bool:
        return token in self._visits

    def take(self, token: str, same_tab: bool = False) -> Visit | None:
        """Hand over a visit whose tab has gone. One that is in use is given to that tab alone."""
        visit, deadline = self._visits.get(token), time.monotonic() + _HANDOVER_SECONDS
        while visit is not None and visit.present() and not same_tab:
            if time.monotonic() > deadline:
                return None
            time.sleep(0.02)
        with self._lock:
            return self._visits.pop(token) if visit is not None and self.holds(visit) else None

    def sweep(self, now: float) -> None:
        with self._lock:
            absent = []
            for visit in self._visits.values():
                if visit.present():
                    visit.last_seen = now
                else:
                    absent.append(visit)
            absent.sort(key=lambda visit: -visit.last_seen)
            for place, visit in enumerate(absent):
                if place >= self._most or now > visit.last_seen + self._seconds:
                    self._visits.pop(visit.token).work.close()
