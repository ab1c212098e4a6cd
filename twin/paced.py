"""A plant that keeps pace with the wall clock."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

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
        self._turn = threading.Condition()
        self._is_closed = False
        self._stepper = threading.Thread(target=self._keep_pace, daemon=True)

    def start(self) -> None:
        self._stepper.start()

    @contextmanager
    def entered(self) -> Iterator[None]:
        with self._turn:
            self._catch_up()
            try:
                yield
            finally:
                self._turn.notify_all()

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
        if (now_s := self._wall_s()) > self.env.now:
            is_due = self.env.peek() < now_s
            self.env.run(now_s)
            if is_due:
                self._turn.notify_all()

    def _keep_pace(self) -> None:
        while not self._is_closed:
            try:
                with self._turn:
                    self._catch_up()
                    if (idle_s := min(self.env.peek() - self._wall_s(), IDLE_S)) > 0:
                        self._turn.wait(idle_s)
                        continue
            except Exception as failure:
                self._fail(failure)
            time.sleep(0)  # a twin that is behind must still let the others in
