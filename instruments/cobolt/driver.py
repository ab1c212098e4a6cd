"""A laser that takes Cobolt's commands. Its interlock is a hardware circuit, which this only observes."""

import math
from contextlib import suppress
from typing import NoReturn

from instruments.clock import Clock
from instruments.errors import InstrumentError
from instruments.link import Link, read_before
from instruments.readings import LaserStatus

REPLY_TIMEOUT_S, CUT_TIMEOUT_S = 1.0, 0.15
COMMAND_GAP_S = 0.1
"""As the maker's library leaves."""
LONGEST_FADE_S, DARK_BELOW_W = 3.0, 0.001
FAULTS = {0: "", 1: "temperature fault", 3: "interlock open", 4: "constant-power fault"}


class CoboltLaser:
    """Building it sends nothing."""

    def __init__(self, link: Link, clock: Clock, role: str = "laser") -> None:
        self._link = link
        self._clock = clock
        self._name = f"{role} ({link.name})"
        self._sent_at_s = -math.inf
        self._unread = b""
        self._is_owed_a_reply = False

    def switch_on(self, power_w: float) -> None:
        if self._query("ilk?"):
            return
        if self._query("f?"):
            self._command("cf")
        self._command(f"p {power_w:.4f}")
        if abs((held_w := self._query("p?")) - power_w) > DARK_BELOW_W:
            self._fail(f"its set power reads {held_w:g} W, not {power_w:g}")
        if not self._query("l?"):
            self._command("@cob1")
            if not self._query("l?"):
                self._ask("l1")  # for a laser without autostart; one with it refuses this

    def cut(self) -> None:
        with suppress(InstrumentError):
            self._command("l0", CUT_TIMEOUT_S)

    def switch_off(self) -> None:
        self._command("l0")
        deadline_s = self._clock.now_s() + LONGEST_FADE_S
        while self._query("l?") or self._power_w() > DARK_BELOW_W:
            if self._clock.now_s() > deadline_s:
                self._fail(f"it is still on, {LONGEST_FADE_S:g} s after it was switched off")

    def status(self) -> LaserStatus:
        code, is_on = round(self._query("f?")), bool(self._query("l?"))
        fault = FAULTS.get(code, f"fault {code}")
        if not (is_on or fault) and self._query("ilk?"):
            fault = FAULTS[3]
        return LaserStatus(is_on, self._power_w(), fault)

    def _power_w(self) -> float:
        """Some lasers now and then answer a bare 1."""
        power_w = self._query("pa?")
        return self._query("pa?") if power_w == 1 else power_w

    def _command(self, command: str, timeout_s: float = REPLY_TIMEOUT_S) -> None:
        """After a missed reply, what comes before this one's `OK` answers something earlier."""
        may_be_late = self._is_owed_a_reply
        reply = self._ask(command, timeout_s)
        while may_be_late and reply != "OK":
            reply = self._reply(command, timeout_s)
        if reply != "OK":
            self._fail(f"'{command}' was answered with {reply[:80]!r}")

    def _query(self, query: str) -> float:
        if self._is_owed_a_reply:
            self._command("?")
        reply = self._ask(query)
        try:
            value = float(reply)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            self._fail(f"'{query}' was answered with {reply[:80]!r}")
        return value

    def _ask(self, line: str, timeout_s: float = REPLY_TIMEOUT_S) -> str:
        self._clock.sleep(max(self._sent_at_s + COMMAND_GAP_S - self._clock.now_s(), 0))
        self._link.read(0)
        self._link.write(line.encode() + b"\r")
        self._sent_at_s, self._unread = self._clock.now_s(), b""
        return self._reply(line, timeout_s)

    def _reply(self, line: str, timeout_s: float) -> str:
        """The manual ends a reply with CR, and the hardware with CR LF."""
        self._is_owed_a_reply = True
        while b"\r" not in self._unread:
            if not (data := read_before(self._link, self._clock, self._sent_at_s + timeout_s)):
                self._fail(f"no reply to '{line}' within {timeout_s:g} s; check the cable and the power")
            self._unread += data
        reply, _, self._unread = self._unread.partition(b"\r")
        self._is_owed_a_reply = False
        return reply.decode("ascii", "replace").strip()

    def _fail(self, cause: str) -> NoReturn:
        self._is_owed_a_reply = True
        raise InstrumentError(f"{self._name}: {cause}")
