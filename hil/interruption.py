"""Ending a run on a signal, between commands and through the safe stop."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

ENDING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
SUSPENDING = "SIGTSTP"
"""Ctrl-Z would leave a rig running with nobody watching its interlocks."""

PATIENCE_S = 1.0
"""Another signal after this long abandons work that has not come back, such as a user's method that hangs."""


class Aborted(KeyboardInterrupt):
    """So that pytest and Hypothesis stop too."""


def _aborted_by(number: int) -> Aborted:
    return Aborted(f"stopped by {signal.Signals(number).name}")


class Interruption:
    def __init__(self) -> None:
        self.signal_number: int | None = None
        self._signalled_at_s = 0.0
        self._listener: Callable[[Aborted], None] | None = None
        self._may_abandon = self._is_once = False
        self._terminals: list[int] = []

    def check(self) -> None:
        if self.signal_number is not None:
            raise _aborted_by(self.signal_number)

    @contextmanager
    def caught(self, has_devices: bool = False) -> Iterator[None]:
        """Note signals in place of dying of them. Only the main thread can. Under nohup, a hang-up stays ignored."""
        names = [name for name in (*ENDING, *[SUSPENDING] * has_devices) if hasattr(signal, name)]
        if "SIGHUP" in names and signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
            names.remove("SIGHUP")
        is_main = threading.current_thread() is threading.main_thread()
        self._terminals = [stream for stream in (1, 2) if os.isatty(stream)]
        previous = {name: signal.signal(getattr(signal, name), self._handle) for name in names if is_main}
        try:
            yield
        finally:
            for name, handler in previous.items():
                signal.signal(getattr(signal, name), handler)

    @contextmanager
    def passed_to(
        self, listener: Callable[[Aborted], None], may_abandon: bool = False, is_once: bool = False
    ) -> Iterator[None]:
        self._listener, self._may_abandon, self._is_once = listener, may_abandon, is_once
        try:
            self.check()
            yield
        finally:
            self._listener = None

    def _handle(self, number: int, _: object) -> None:
        if self.signal_number is None:
            self.signal_number, self._signalled_at_s = number, time.monotonic()
        for stream in self._terminals:
            if not os.isatty(stream):  # it has hung up, and writing to it would fail
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        if listener := self._listener:
            self._listener = None if self._is_once else listener
            listener(_aborted_by(number))
            if self._may_abandon and time.monotonic() - self._signalled_at_s > PATIENCE_S:
                self._listener = None
                raise _aborted_by(number)
