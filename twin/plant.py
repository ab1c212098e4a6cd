"""The SimPy plant, and blocking code that runs inside it."""

import math
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any

import simpy
from simpy.events import Event

Process = Generator[Event, Any, Any]
Truth = Callable[[str, Mapping[str, Any]], None]
"""Records what the world really held, under a topic."""


_this_thread = threading.local()


class _Task:
    """A thread that runs only while the plant waits for it, so that it behaves as a SimPy process."""

    def __init__(self, work: Callable[[], None]) -> None:
        self.awaited: Event | None = None
        self.failure: BaseException | None = None
        self.cancelled = False
        self._work = work
        self._may_run, self._has_paused = threading.Lock(), threading.Lock()
        self._may_run.acquire()
        self._has_paused.acquire()
        threading.Thread(target=self._main, daemon=True).start()

    def resume(self) -> None:
        self._may_run.release()
        self._has_paused.acquire()

    def pause(self, until: Event) -> None:
        self.awaited = until
        self._has_paused.release()
        self._may_run.acquire()

    def _main(self) -> None:
        _this_thread.task = self
        self._may_run.acquire()
        try:
            self._work()
        except BaseException as failure:
            self.failure = failure
        self.awaited = None
        self._has_paused.release()


class _Cancelled(BaseException):
    """Unwinds a task, through its `finally` blocks, because another has failed."""


class _Environment(simpy.Environment):
    """SimPy's own `peek` raises inside when nothing is due, and its `run` ends by raising. Both are slow."""

    def next_s(self) -> float:
        return self._queue[0][0] if self._queue else math.inf

    def advance_to(self, time_s: float) -> bool:
        """Returns whether anything happened on the way."""
        is_due = self.next_s() < time_s
        if is_due:
            self.run(time_s)
        elif time_s > self._now:
            self._now = time_s
        return is_due


class Plant:
    """One simulated time line. It is also the `Clock` of everything that runs in it."""

    def __init__(self, start_s: float = 0) -> None:
        self.env = _Environment(start_s)
        self._tasks: list[_Task] = []
        self._failure: BaseException | None = None

    def now_s(self) -> float:
        return float(self.env.now)

    def sleep(self, duration_s: float) -> None:
        self.wait(self.env.timeout(duration_s))

    def charge(self, computing_s: float) -> None:
        self.sleep(computing_s)

    def wait(self, event: Event) -> Any:
        """Block the calling task until `event`, and return its value."""
        task: _Task | None = getattr(_this_thread, "task", None)
        if task is None:
            raise RuntimeError("only a task given to Plant.run may wait")
        if not event.processed:
            task.pause(event)
        if task.cancelled:
            task.cancelled = False
            raise _Cancelled
        return event.value

    def run(self, work: Sequence[Callable[[], None]]) -> None:
        """Run blocking functions side by side until all have ended. The first failure ends the others."""
        self._failure = None
        self._tasks = [_Task(function) for function in work]
        try:
            self.env.run(self.env.all_of([self.env.process(self._drive(task)) for task in self._tasks]))
        finally:
            self._tasks = []
        if self._failure is not None:
            raise self._failure

    def cancel(self, reason: BaseException) -> None:
        """Unwind each task at its next wait, then have `run` raise `reason`. Safe in a signal handler."""
        if self._failure is None:
            self._failure = reason
            for task in self._tasks:
                task.cancelled = True

    def _drive(self, task: _Task) -> Process:
        while True:
            task.resume()
            if task.awaited is None:
                break
            yield task.awaited
        if task.failure is not None:
            self.cancel(task.failure)


class SteppedPlant(Plant):
    """For one caller that is no task, such as a test: its own waits advance the time."""

    def wait(self, event: Event) -> Any:
        return super().wait(event) if self._tasks else self.env.run(event)

    def cancel(self, reason: BaseException) -> None:
        if not self._tasks:
            raise reason
        super().cancel(reason)
