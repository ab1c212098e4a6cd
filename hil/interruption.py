"""Ending a run on a signal, between commands and through the safe stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Aborted(BaseException):
    def __init__(self, signal_number: int) -> None:
        super().__init__(f"stopped by {signal.Signals(signal_number).name}")


class Interruption:
    def __init__(self) -> None:
        self.signal_number: int | None = None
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
        self.signal_number = self.signal_number or number
        if self._listener:
            self._listener(Aborted(number))
