"""Ctrl-C, SIGTERM and SIGHUP as requests to stop and keep the work that is done."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

Handler = Callable[[int, FrameType | None], object]

_ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def termination_as_interrupt() -> Iterator[list[signal.Signals]]:
    """The first SIGTERM or SIGHUP does what Ctrl-C would, and is put in the list.

    Later ones are ignored, because `timeout` and batch systems send the signal twice: to the
    process and to its group. A signal that is ignored already, as under `nohup`, stays so.
    """
    received: list[signal.Signals] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        if not received:
            received.append(signal.Signals(number))
            handler = signal.getsignal(signal.SIGINT)
            (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)

    heeded = [each for each in _ENDING if signal.getsignal(each) != signal.SIG_IGN]
    with _handled(heeded, interrupt):
        yield received


@contextmanager
def cancel_on_interrupt(at_once: Callable[[], bool] = bool) -> Iterator[threading.Event]:
    """An event that the first Ctrl-C sets. A second one interrupts as usual.

    While `at_once()` is true, the first one also raises `KeyboardInterrupt`.
    """
    event = threading.Event()

    def request_stop(*_: object) -> None:
        event.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if at_once():
            raise KeyboardInterrupt

    with _handled([signal.SIGINT], request_stop):
        yield event


@contextmanager
def _handled(numbers: list[signal.Signals], handler: Handler) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()  # no other may set handlers
    previous = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)
