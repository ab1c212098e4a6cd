"""How long a run goes on."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from instruments.clock import Clock

LEAST_IDLE_S = 1e-6
"""Rounding can leave a span running with no time left, and a wait of zero would then never end it."""


class Span:
    """The timeline's own time. It stands still while a person carries out a step, so each step gets its full share."""

    def __init__(self, clock: Clock, duration_s: float, glance_s: Callable[[], float] = lambda: math.inf) -> None:
        """`glance_s` is how long a person may be kept waiting."""
        self._glance_s = glance_s
        self._clock = clock
        self._duration_s = duration_s
        self._start_s = clock.now_s()
        self._held_since_s: float | None = None
        self._holding = threading.Lock()

    def begin(self) -> None:
        self._start_s = self._clock.now_s()

    def elapsed_s(self) -> float:
        return self._now_s() - self._start_s

    def until_s(self, at_s: float) -> float:
        return self._start_s + at_s - self._now_s()

    def left_s(self) -> float:
        return math.inf if self._held_since_s else self.until_s(self._duration_s)

    @property
    def is_running(self) -> bool:
        return self._held_since_s is not None or self.elapsed_s() < self._duration_s

    @property
    def fraction(self) -> float:
        return min(self.elapsed_s() / self._duration_s, 1) if self._duration_s else 1

    def idle(self, longest_s: float) -> None:
        self._clock.sleep(max(min(longest_s, self.left_s(), self._glance_s()), LEAST_IDLE_S))

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._holding:
            self._held_since_s = since_s = self._clock.now_s()
            try:
                yield
            finally:
                self._start_s += self._clock.now_s() - since_s
                self._held_since_s = None

    def _now_s(self) -> float:
        return self._held_since_s or self._clock.now_s()
