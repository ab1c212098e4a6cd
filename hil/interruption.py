"""Ending a run on a signal, between commands and through the safe stop."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


PATIENCE_S = 1.0
"""Another signal after this long abandons work that has not come back, such as a user's method that hangs."""


class Aborted(BaseException):
    def __init__(self, signal_number: int) -> None:
        super().__init__(f"stopped by {signal.Signals(signal_number).name}")


class Interruption:
    def __init__(self) -> None:
        self.signal_number: int | None = None
        self._signalled_at_s = 0.0
        self._listener: Callable[[Aborted], None] | None = None

    def check(self) -> None:
        if self.signal_number is not None:
            raise Aborted(self.signal_number)

    @contextmanager
    def caught(self) -> Iterator[None]:
        """Note signals in place of dying of them. Only the main thread can."""
        is_main = threading.current_thread() is threading.main_thread()
        previous = {number: signal.signal(number, self._handle) for number in _SIGNALS if is_main}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    @contextmanager
    def passed_to(self, listener: Callable[[Aborted], None]) -> Iterator[None]:
        self._listener = listener
        try:
            self.check()
            yield
        finally:
            self._listener = None

    def _handle(self, number: int, _: object) -> None:
        if self.signal_number is None:
            self.signal_number, self._signalled_at_s = number, time.monotonic()
        if self._listener:
            self._listener(Aborted(number))
            if time.monotonic() - self._signalled_at_s > PATIENCE_S:
                self._listener = None
                raise Aborted(number)
