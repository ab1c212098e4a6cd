"""The one frame that a camera keeps."""

import re

from instruments.clock import Clock
from instruments.errors import InstrumentError
from instruments.readings import Frame

DEFAULT_TIMEOUT_S = 2.0


def without_secrets(source: str) -> str:
    """Messages and recordings must not hold a URL's password or token."""
    return re.sub(r"(?<=//)[^/]*@|(?<=\w)\?.*", "", source)


class NewestFrame:
    """A Camera. One thread may put while another takes. No frame waits in a queue, so none is stale."""

    def __init__(self, name: str, clock: Clock, timeout_s: float = DEFAULT_TIMEOUT_S) -> None:
        self._name = name
        self._clock = clock
        self._timeout_s = timeout_s
        self._frame = self._taken = Frame(b"", 0, clock.now_s())

    def identify(self) -> str:
        return self._name

    def put(self, jpeg: bytes) -> None:
        self._frame = Frame(jpeg, self._frame.number + 1, self._clock.now_s())

    def newest(self) -> Frame | None:
        frame = self._frame
        if self._clock.now_s() - frame.arrived_s > self._timeout_s:
            cause = f"the stream has stalled: no frame came for {self._timeout_s:g} s"
            raise InstrumentError(f"camera ({self._name}): {cause}")
        is_new, self._taken = frame is not self._taken, frame
        return frame if is_new else None
