"""The serial side of GRBL 1.1h: its receive buffer, real-time bytes and $ commands."""

import re
from collections.abc import Mapping

import numpy as np
import simpy

from instruments.grbl import codec
from instruments.grbl.codec import Alarm, Error, Setting
from twin.devices.lamp import VirtualLamp
from twin.devices.stage import VirtualStage
from twin.emulators import gcode
from twin.emulators.gcode import Refused, require
from twin.emulators.grbl_machine import Machine, printed
from twin.emulators.port import Send
from twin.plant import Plant, Process

RECEIVE_BYTES = 128
FACTORY_SETTINGS: dict[int, float] = {
    10: 1, 11: 0.01, 12: 0.002, 13: 0, 20: 0, 21: 0, 22: 0, 23: 0, 24: 25.0, 25: 500.0, 27: 1.0, 30: 1000, 32: 0,
    100: 250.0, 101: 250.0, 102: 250.0, 110: 500.0, 111: 500.0, 112: 500.0,
    120: 10.0, 121: 10.0, 122: 10.0, 130: 200.0, 131: 200.0, 132: 200.0,
}  # fmt: skip


def settings_for(stage: VirtualStage) -> dict[int, float]:
    """As the builder of this stage would have stored them."""
    per_axis = {
        Setting.MAX_RATE_MM_MIN: 60 * stage.max_speed_mm_s,
        Setting.ACCELERATION_MM_S2: stage.acceleration_mm_s2,
        Setting.TRAVEL_MM: stage.travel_mm,
    }
    settings = {first + axis: value for first, value in per_axis.items() for axis in (0, 1)}
    switches = dict.fromkeys((Setting.SOFT_LIMITS, Setting.HARD_LIMITS, Setting.HOMING), 1)
    return settings | switches | {Setting.HOMING_SEEK_MM_MIN: 60 * stage.max_speed_mm_s}


class GrblEmulator:
    def __init__(
        self, plant: Plant, stage: VirtualStage, lamp: VirtualLamp, settings: Mapping[int, float], send: Send
    ) -> None:
        self._env = plant.env
        self._stage = stage
        self._send = send
        self._machine = Machine(plant, stage, lamp, FACTORY_SETTINGS | dict(settings), self._say)
        self._fault = ""
        self._start()

    def inject(self, fault: str) -> None:
        self._fault = fault
        if fault == "restart":
            self._stage.stop()
            self._machine.lose_position()
            self._reset()

    def receive(self, data: bytes) -> None:
        for byte in (bytes([value]) for value in data):
            if byte == codec.RESET:
                self._reset()
            elif self._machine.is_halted or not byte.isascii():
                continue
            elif byte == codec.STATUS:
                if self._machine.activity != "Home":
                    self._say(self._machine.status(RECEIVE_BYTES - len(self._received)).line())
            elif byte == codec.HOLD:
                self._machine.hold()
            elif byte == codec.RESUME:
                self._machine.resume()
            elif len(self._received) < RECEIVE_BYTES:
                self._received += byte
                self._take_line()
        self._machine.wake()

    def _start(self) -> None:
        self._received, self._line = bytearray(), bytearray()
        self._working: simpy.Process | None = None
        self._say("", "Grbl 1.1h ['$' for help]", *["[MSG:'$H'|'$X' to unlock]"] * self._machine.is_locked)

    def _reset(self) -> None:
        self._machine.reset()
        if self._working:
            self._working.defused = True
            self._working.interrupt()
        self._start()

    def _take_line(self) -> None:
        """The parser empties the receive buffer unless it is busy with a line."""
        while self._received and not self._working and not self._machine.is_halted:
            if (byte := self._received.pop(0)) in b"\r\n":
                self._working, self._line = self._env.process(self._serve(bytes(self._line))), bytearray()
            elif len(self._line) < 1024:
                self._line.append(byte)

    def _serve(self, raw_line: bytes) -> Process:
        if self._working is not self._env.active_process:
            return  # a reset came first
        try:
            line = gcode.stripped(raw_line)
            yield from self._system(line[1:]) if line.startswith("$") else self._machine.execute(line)
            if not self._machine.is_halted:
                self._say(*["ok"] * (2 if self._fault == "double_ok" else 1))
        except Refused as refused:
            self._say(f"error:{refused.error.value}")
        self._working = None
        self._take_line()

    def _system(self, line: str) -> Process:
        if line.startswith("J="):
            require(self._machine.state() in ("Idle", "Jog"), Error.NOT_IDLE)
            yield from self._machine.jog(gcode.parse(line[2:]))
        elif line == "G":
            self._say(f"[GC:{' '.join(self._machine.modes.values())} T0 F{self._machine.feed_mm_min:g} S0]")
        elif line == "X":
            self._say(*["[MSG:Caution: Unlocked]"] * self._machine.is_locked)
            self._machine.is_locked = False
        else:
            require(self._machine.state() in ("Idle", "Alarm"), Error.NOT_IDLE)
            if line == "H":
                yield from self._machine.home()
                if self._fault == "stuck_switch":
                    self._machine.alarm(Alarm.PULL_OFF_FAILED)
            else:
                self._configure(line)

    def _configure(self, line: str) -> None:
        if line == "$":
            self._say(
                *(f"${n}={v:.3f}" if isinstance(v, float) else f"${n}={v}" for n, v in self._machine.settings.items())
            )
        elif line == "I":
            self._say("[VER:1.1h.20190830:]", f"[OPT:V,{codec.PLANNER_MOVES},{RECEIVE_BYTES}]")
        elif line == "#":
            self._say(f"[G54:{printed(np.zeros(3))}]", f"[G92:{printed(self._machine.offset_mm)}]")
        elif (match := re.fullmatch(r"(\d+)=(-?\d+\.?\d*)", line)) and int(match[1]) in self._machine.settings:
            number, value = int(match[1]), float(match[2])
            require(value >= 0, Error.NEGATIVE_VALUE)
            if number == Setting.SOFT_LIMITS and value:
                require(self._machine.settings[Setting.HOMING], Error.SOFT_LIMITS_NEED_HOMING)
            self._machine.settings[number] = type(FACTORY_SETTINGS[number])(value)
        else:
            raise Refused(Error.BAD_SYSTEM_COMMAND)

    def _say(self, *lines: str) -> None:
        if lines:
            self._send("".join(f"{line}\r\n" for line in lines).encode())
