"""The two ways in which time passes: simulated and in lockstep, or on the wall clock with threads."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from queue import Empty, SimpleQueue

from twin.paced import PacedPlant
from twin.plant import Plant, Process

GLANCE_S = 0.02
"""No wait in real time is longer, so that a halt is noticed."""
ABANDONED = "procedure"
"""The name of a thread that may outlive its run, in a computation that cannot be interrupted."""

Work = Callable[[], None]
Waits = Iterator[float]
"""Background work, which yields each time that it wants to sleep."""


class Simulated:
    glance_s = math.inf

    def __init__(self, plant: Plant) -> None:
        self.plant = self.clock = plant
        self.run, self.cancel = plant.run, plant.cancel
        self._is_halted = False

    def check(self, grace_s: float = 0) -> None:
        """A task is unwound at its next wait."""

    def in_twin(self) -> AbstractContextManager[None]:
        return nullcontext()

    def in_background(self, waits: Waits) -> None:
        def process() -> Process:
            try:
                for wait_s in waits:
                    yield self.plant.env.timeout(wait_s)
                    if self._is_halted:
                        return
            except Exception as failure:
                self.plant.cancel(failure)

        self.plant.env.process(process())

    def keep_pace(self, is_wanted: Callable[[], bool]) -> None:
        """From now on, wait for the wall clock."""
        self.glance_s, origin_s = 1.0, time.monotonic() - self.plant.now_s()

        def waits() -> Waits:
            while is_wanted():
                time.sleep(max(origin_s + self.plant.now_s() - time.monotonic(), 0))
                yield 0.1

        self.in_background(waits())

    def halt(self) -> None:
        self._is_halted = True

    def close(self) -> None:
        """Nothing runs by itself."""


class Halted(BaseException):
    """Unwinds a thread whose run has ended."""


class RealTime:
    """Also the Clock. Once it is halted, only a thread that makes the rig safe can still wait or command."""

    glance_s = 0.25

    def __init__(self) -> None:
        self.clock = self
        self.failure: BaseException | None = None
        self._origin_s = time.monotonic()
        self._halted_at_s = math.inf
        self._this_thread = threading.local()
        self._endings: SimpleQueue[None] = SimpleQueue()

    @cached_property
    def plant(self) -> PacedPlant:
        (plant := PacedPlant(self.now_s, self.cancel, self.check)).start()
        return plant

    def now_s(self) -> float:
        return time.monotonic() - self._origin_s

    def sleep(self, duration_s: float) -> None:
        end_s = self.now_s() + duration_s
        self.check()
        while (left_s := end_s - self.now_s()) > 0:
            time.sleep(min(left_s, GLANCE_S))
            self.check()

    def charge(self, computing_s: float) -> None:
        """What it really cost has already passed."""

    def check(self, grace_s: float = 0) -> None:
        if self.now_s() >= self._halted_at_s + grace_s and not getattr(self._this_thread, "is_exempt", False):
            raise self.failure if self.failure and threading.current_thread() is threading.main_thread() else Halted

    def in_twin(self) -> AbstractContextManager[None]:
        return self.plant.entered()

    def run(self, work: Sequence[Work]) -> None:
        """Side by side. A failure is raised at once, whatever the others are doing."""
        for each in work:
            threading.Thread(target=self._attempt, args=[each, self._endings.put], name=ABANDONED, daemon=True).start()
        left = len(work)
        while left and not self.failure:
            try:
                self._endings.get(timeout=GLANCE_S)
                left -= 1
            except Empty:
                pass
        if self.failure:
            raise self.failure

    def in_background(self, waits: Waits) -> None:
        def work() -> None:
            for wait_s in waits:
                self.sleep(wait_s)

        threading.Thread(target=self._attempt, args=[work, lambda _: None], daemon=True).start()

    def keep_pace(self, is_wanted: Callable[[], bool]) -> None:
        """It always does."""

    def exempt(self, work: Work) -> threading.Thread:
        def exempted() -> None:
            self._this_thread.is_exempt = True
            work()

        (thread := threading.Thread(target=exempted, daemon=True)).start()
        return thread

    def cancel(self, reason: BaseException) -> None:
        """Safe in a signal handler."""
        if self._halted_at_s == math.inf:
            self.failure = reason
        self.halt()

    def halt(self) -> None:
        self._halted_at_s = min(self._halted_at_s, self.now_s())

    def close(self) -> None:
        self.halt()
        if "plant" in vars(self):
            self.plant.close()

    def _attempt(self, work: Work, end: Callable[[None], None]) -> None:
        try:
            work()
        except BaseException as failure:
            self.cancel(failure)
        end(None)


Timebase = Simulated | RealTime
