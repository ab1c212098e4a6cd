"""An XY stage on a GRBL 1.1 controller, with a lamp on its flood output."""

import math
import re
from collections import deque
from contextlib import suppress

from instruments.clock import Clock
from instruments.errors import InstrumentError
from instruments.grbl.channel import GrblChannel
from instruments.grbl.codec import PLANNER_MOVES, Setting, Vector
from instruments.link import Link

POLL_S = 0.2  # GRBL's authors ask for 5 Hz or less
BRAKING_TIMEOUT_S = 1.0
ARRIVED_WITHIN_MM = 0.1
HOMING_ALLOWANCE_S = 30.0
"""For the slow second touch of each switch."""


class GrblController:
    """Both the Stage and the Lamp. Building it sends nothing, and it never writes to the EEPROM."""

    def __init__(self, link: Link, clock: Clock, role: str = "stage") -> None:
        self._channel = GrblChannel(link, clock, role)
        self._clock = clock
        self._settings: dict[int, float] = {}
        self._zero_mm: Vector | None = None
        """The machine coordinates of the table's corner, once homed."""
        self._work_offset_mm: Vector | None = None
        self._destination_mm: Vector = (0, 0)
        self._longest_moves_s: deque[float] = deque(maxlen=PLANNER_MOVES + 1)

    def identify(self) -> str:
        if not self._settings:
            self._channel.listen()
        self._read_settings()
        return "GRBL 1.1, with {:g} by {:g} mm of travel".format(*self._per_axis(Setting.TRAVEL_MM))

    def home(self) -> None:
        channel, was_homed, self._zero_mm = self._channel, self._zero_mm is not None, None
        if not self._settings:
            channel.connect()
        elif not (was_homed and channel.in_step):
            channel.reset()
        self._read_settings()
        has_origin_at_home = any(re.match(r"\[OPT:[^,]*Z", line) for line in channel.command("$I"))
        seek_s = 60 * 1.5 * sum(self._per_axis(Setting.TRAVEL_MM)) / self._settings[Setting.HOMING_SEEK_MM_MIN]
        channel.command("$H", seek_s + HOMING_ALLOWANCE_S)
        # Machine coordinates are negative, except in a build that puts zero at a switch on the low end.
        at_low_end = int(self._settings[Setting.HOMING_DIRECTION_MASK]) * has_origin_at_home
        travels_mm = self._per_axis(Setting.TRAVEL_MM)
        self._zero_mm = tuple(0 if at_low_end >> axis & 1 else -travel for axis, travel in enumerate(travels_mm))
        self._set_work_coordinates()

    def move_to(self, x_mm: float, y_mm: float, speed_mm_s: float) -> None:
        self._homed_zero_mm()
        travels_mm, fastest_mm_s = (
            self._per_axis(Setting.TRAVEL_MM),
            min(self._per_axis(Setting.MAX_RATE_MM_MIN)) / 60,
        )
        if not (0 <= x_mm <= travels_mm[0] and 0 <= y_mm <= travels_mm[1]):
            raise InstrumentError(
                f"stage: ({x_mm:g}, {y_mm:g}) mm is outside the travel of {travels_mm} mm ($130, $131)"
            )
        if not 0 < speed_mm_s <= fastest_mm_s:
            raise InstrumentError(
                f"stage: {speed_mm_s:g} mm/s is outside the limit of {fastest_mm_s:.3g} mm/s ($110, $111)"
            )
        self._channel.command(f"G1 X{x_mm:.3f} Y{y_mm:.3f} F{speed_mm_s * 60:.1f}", sum(self._longest_moves_s))
        ramps_s = speed_mm_s / min(self._per_axis(Setting.ACCELERATION_MM_S2))
        self._longest_moves_s.append(math.dist(self._destination_mm, (x_mm, y_mm)) / speed_mm_s + ramps_s)
        self._destination_mm = (x_mm, y_mm)

    def wait_until_idle(self) -> None:
        """A line has no checksum, so only the position shows that every move arrived whole."""
        self._after_motion("G4 P0")
        if self._zero_mm and math.dist(here_mm := self.position_mm(), self._destination_mm) > ARRIVED_WITHIN_MM:
            self._channel.fail(
                "it stands at ({:g}, {:g}) mm, not at ({:g}, {:g})".format(*here_mm, *self._destination_mm)
            )

    def position_mm(self) -> tuple[float, float]:
        zero_mm, status = self._homed_zero_mm(), self._channel.status()
        try:
            self._work_offset_mm = status.vector("WCO") or self._work_offset_mm
            machine_mm, work_mm = status.vector("MPos"), status.vector("WPos")
        except ValueError:
            self._channel.fail(f"garbled status {status.line()!a}")
        if work_mm and self._work_offset_mm:
            machine_mm = (work_mm[0] + self._work_offset_mm[0], work_mm[1] + self._work_offset_mm[1])
        if machine_mm is None:
            self._channel.fail(f"no machine position in {status.line()!a}; set $10=1")
        return machine_mm[0] - zero_mm[0], machine_mm[1] - zero_mm[1]

    def cut(self) -> None:
        self._channel.hold()

    def stop(self) -> None:
        """Brake, then reset to drop the queue. The reset also turns the lamp off."""
        channel, is_at_rest = self._channel, False
        trusted_position = channel.in_step and self._zero_mm is not None
        channel.hold()
        deadline_s = self._clock.now_s() + BRAKING_TIMEOUT_S
        with suppress(InstrumentError):  # after a limit alarm it answers nothing but the reset
            while not (is_at_rest := channel.status().state in ("Idle", "Hold:0", "Alarm")):
                if self._clock.now_s() >= deadline_s:
                    break
                self._clock.sleep(POLL_S)
        channel.reset()
        self._longest_moves_s.clear()
        if trusted_position and is_at_rest and channel.status().state == "Idle":
            self._set_work_coordinates()
        else:
            self._zero_mm = None

    def switch(self, on: bool) -> None:
        if not on and (self._zero_mm is None or not self._channel.in_step):
            self.stop()  # a locked controller refuses M9
        else:
            self._homed_zero_mm()
            self._after_motion("M8" if on else "M9")

    def _after_motion(self, line: str) -> None:
        self._channel.command(line, sum(self._longest_moves_s))

    def _set_work_coordinates(self) -> None:
        """A reset clears G92, and a stored offset may be anything, so both are overridden from MPos."""
        self._channel.command("G21 G90 G17 G94")
        self._destination_mm = x_mm, y_mm = self.position_mm()
        self._channel.command(f"G92 X{x_mm:.3f} Y{y_mm:.3f}")

    def _read_settings(self) -> None:
        lines = (re.fullmatch(r"\$(\d+)=(\d+\.?\d*)", line) for line in self._channel.command("$$"))
        settings = {int(match[1]): float(match[2]) for match in lines if match}
        per_axis = (Setting.MAX_RATE_MM_MIN, Setting.ACCELERATION_MM_S2, Setting.TRAVEL_MM)
        positive = [Setting.HOMING_SEEK_MM_MIN, *(first + axis for first in per_axis for axis in (0, 1))]
        for number in (*Setting, *positive):
            if number not in settings or (number in positive and not settings[number]):
                self._channel.fail(f"setting ${int(number)} is missing or zero")
        if not settings[Setting.HOMING]:
            self._channel.fail("homing is disabled ($22=0), so the probe's place on the table cannot be known")
        if settings[Setting.REPORT_INCHES]:
            self._channel.fail("it reports inches; set $13=0")
        self._settings = settings

    def _per_axis(self, setting: Setting) -> Vector:
        return self._settings[setting], self._settings[setting + 1]

    def _homed_zero_mm(self) -> Vector:
        if self._zero_mm is None:
            raise InstrumentError("stage: it must be homed first")
        return self._zero_mm
