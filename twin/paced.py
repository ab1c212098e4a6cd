"""A plant that keeps pace with the wall clock."""

import threading
import time
from collections.abc import Callable
from typing import Any, Self

from simpy.events import Event

from twin.plant import Plant

IDLE_S = 0.05


class PacedPlant(Plant):
    """A thread of its own steps it. Any other thread may touch its parts, but only while it is `entered`."""

    def __init__(
        self, wall_s: Callable[[], float], fail: Callable[[BaseException], None], check: Callable[[], None]
    ) -> None:
        """`check` raises in a thread that is no longer wanted."""
        super().__init__()
        self._wall_s, self._fail, self._check = wall_s, fail, check
        self._lock = threading.RLock()
        self._turn = threading.Condition(self._lock)
        self._wakes_at_s = 0.0
        """When the stepper will look again by itself."""
        self._is_closed = False
        self._stepper = threading.Thread(target=self._keep_pace, daemon=True)

    def start(self) -> None:
        self._stepper.start()

    def entered(self) -> Self:
        return self

    def __enter__(self) -> None:
        self._lock.acquire()
        try:
            self._catch_up()
        except BaseException:
            self._lock.release()
            raise

    def __exit__(self, *_: object) -> None:
        if self.env.next_s() < self._wakes_at_s:  # waking it costs more than most requests do
            self._turn.notify_all()
        self._lock.release()

    def wait(self, event: Event) -> Any:
        self._turn.notify_all()
        while not event.processed:
            self._check()
            self._turn.wait(IDLE_S)
        return event.value

    def cancel(self, reason: BaseException) -> None:
        self._fail(reason)

    def close(self) -> None:
        self._is_closed = True
        if self._stepper.is_alive():
            self._stepper.join()

    def _catch_up(self) -> None:
        if self.env.advance_to(self._wall_s()):
            self._turn.notify_all()

    def _keep_pace(self) -> None:
        while not self._is_closed:
            try:
                with self._turn:
                    self._catch_up()
                    self._wakes_at_s = min(self.env.next_s(), self._wall_s() + IDLE_S)
                    if (idle_s := self._wakes_at_s - self._wall_s()) > 0:
                        self._turn.wait(idle_s)
                        continue
            except Exception as failure:
                self._fail(failure)
            time.sleep(0)  # a twin that is behind must still let the others in
