"""Talking to a GRBL controller: one line at a time, among the messages that it sends unasked."""

from typing import NoReturn

from instruments.clock import Clock
from instruments.errors import InstrumentError
from instruments.grbl import codec
from instruments.grbl.codec import Status
from instruments.link import Link, read_before

REPLY_TIMEOUT_S = 2.0
BOOT_S = 2.5
"""Opening the port restarts an Arduino, and bytes sent meanwhile can hold it in its bootloader."""
STRAY_OK = "an 'ok' came that answers nothing; check the line endings"


class GrblChannel:
    def __init__(self, link: Link, clock: Clock, role: str) -> None:
        self.in_step = False
        """False after any failure, when a reply may be outstanding or the position lost. A reset mends it."""
        self._link = link
        self._clock = clock
        self._name = f"{role} ({link.name})"
        self._unread = b""

    def connect(self) -> None:
        if not self._await_banner(BOOT_S):
            self.reset()

    def listen(self) -> None:
        """Connect without a reset, which would halt a stage that is moving."""
        self._await_banner(BOOT_S)
        self.in_step = True

    def reset(self) -> None:
        """Drop the queue and turn the outputs off. The position survives unless the stage is moving."""
        self._link.write(codec.RESET)
        if not self._await_banner(BOOT_S):
            self.fail("no GRBL banner after a reset; check the cable, the power and the baud rate")

    def hold(self) -> None:
        self._link.write(codec.HOLD)

    def command(self, line: str, busy_s: float = 0) -> list[str]:
        """Send a line, wait for its `ok`, and return the lines that came before it. Never sent twice."""
        if not self.in_step:
            self.fail(f"'{line}' was not sent, because an earlier command failed; home or stop first")
        self.in_step = False
        self._unread += self._link.read(0)
        while b"\n" in self._unread:
            if self._expect_line(self._clock.now_s(), line) == "ok":
                self.fail(f"'{line}' was not sent: {STRAY_OK}")
        self._link.write(line.encode() + b"\n")  # CR LF would earn two replies
        deadline_s, lines = self._clock.now_s() + busy_s + REPLY_TIMEOUT_S, []
        while (reply := self._expect_line(deadline_s, line)) != "ok":
            if reply.startswith("error:"):
                self.fail(f"'{line}' was refused with {codec.explained(reply)}")
            lines.append(reply)
        self.in_step = True
        return lines

    def status(self) -> Status:
        self._link.write(codec.STATUS)
        deadline_s = self._clock.now_s() + REPLY_TIMEOUT_S
        while not ((reply := self._expect_line(deadline_s, "?")).startswith("<") and reply.endswith(">")):
            if reply == "ok" and self.in_step:
                self.fail(STRAY_OK)
        return Status.parse(reply)

    def fail(self, cause: str) -> NoReturn:
        self.in_step = False
        raise InstrumentError(f"{self._name}: {cause}")

    def _await_banner(self, timeout_s: float) -> bool:
        """Whatever precedes the banner, a stray `ok` included, belongs to the past."""
        deadline_s = self._clock.now_s() + timeout_s
        while (line := self._next_line(deadline_s)) is not None:
            if line.startswith(codec.BANNER_START):
                if not line.startswith(f"{codec.BANNER_START}1.1"):
                    self.fail(f"this driver needs GRBL 1.1, but the controller says {line!r}")
                self.in_step = True
                return True
        return False

    def _expect_line(self, deadline_s: float, request: str) -> str:
        line = self._next_line(deadline_s)
        if line is None:
            self.fail(f"no reply to '{request}'; check the cable and the power")
        if line.startswith("ALARM:"):
            self.fail(f"{codec.explained(line)} during '{request}'")
        if line.startswith(codec.BANNER_START):
            self.fail(f"the controller restarted during '{request}', and lost its position")
        return line

    def _next_line(self, deadline_s: float) -> str | None:
        while b"\n" not in self._unread:
            if not (data := read_before(self._link, self._clock, deadline_s)):
                return None
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode("ascii", "replace").strip()
