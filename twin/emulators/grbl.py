"""A virtual stage and lamp behind GRBL 1.1h. The Z axis is accepted and reported, but moves nothing."""

import re
from collections import deque
from collections.abc import Callable, Mapping

import numpy as np
import simpy

from instruments.grbl import codec
from instruments.grbl.codec import Alarm, Error, Setting, Status
from instruments.readings import Floats
from twin.devices.lamp import VirtualLamp
from twin.devices.stage import VirtualStage
from twin.emulators import gcode
from twin.emulators.gcode import Refused, require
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
        self._lamp = lamp
        self._send = send
        self._settings = FACTORY_SETTINGS | dict(settings)
        self._machine_zero_mm = np.array(stage.position_mm())
        self._is_locked = bool(self._settings[Setting.HOMING])
        self._changed = self._env.event()
        self._fault = ""
        self._start()

    def inject(self, fault: str) -> None:
        self._fault = fault
        if fault == "restart":
            self._stage.stop()
            self._machine_zero_mm = np.array(self._stage.position_mm())
            self._is_locked = bool(self._settings[Setting.HOMING])
            self._reset()

    def receive(self, data: bytes) -> None:
        for byte in (bytes([value]) for value in data):
            if byte == codec.RESET:
                self._reset()
            elif self._is_halted or not byte.isascii():
                continue
            elif byte == codec.STATUS:
                if self._activity != "Home":
                    self._say(self._status().line())
            elif byte == codec.HOLD:
                self._hold()
            elif byte == codec.RESUME:
                self._resume()
            elif len(self._received) < RECEIVE_BYTES:
                self._received += byte
                self._take_line()
        self._changed.succeed()
        self._changed = self._env.event()

    def _start(self) -> None:
        self._received, self._line = bytearray(), bytearray()
        self._working: simpy.Process | None = None
        self._is_halted = False
        self._activity = "Run"
        self._moves: deque[tuple[float, float, float]] = deque(maxlen=codec.PLANNER_MOVES)
        self._held: list[tuple[float, float, float]] | None = None
        self._modes, self._feed_mm_min = gcode.modes_after_reset(), 0.0
        self._offset_mm, self._z_mm = np.zeros(3), 0.0
        self._planned_mm = self._machine_mm()
        self._reports_to_offset = self._reports_to_overrides = 0
        self._say("", "Grbl 1.1h ['$' for help]", *["[MSG:'$H'|'$X' to unlock]"] * self._is_locked)

    def _reset(self) -> None:
        if self._stage.queued_count():
            self._alarm(Alarm.RESET_WHILE_HOMING if self._activity == "Home" else Alarm.RESET_WHILE_MOVING)
        if self._is_halted:
            self._say("ok")  # the line that raised the alarm
        self._stage.stop()
        self._lamp.switch(False)
        if self._working:
            self._working.defused = True
            self._working.interrupt()
        self._start()

    def _take_line(self) -> None:
        """The parser empties the receive buffer unless it is busy with a line."""
        while self._received and not self._working and not self._is_halted:
            if (byte := self._received.pop(0)) in b"\r\n":
                self._working, self._line = self._env.process(self._serve(bytes(self._line))), bytearray()
            elif len(self._line) < 1024:
                self._line.append(byte)

    def _serve(self, raw_line: bytes) -> Process:
        if self._working is not self._env.active_process:
            return  # a reset came first
        try:
            line = gcode.stripped(raw_line)
            yield from self._system(line[1:]) if line.startswith("$") else self._execute(line)
            if not self._is_halted:
                self._say(*["ok"] * (2 if self._fault == "double_ok" else 1))
        except Refused as refused:
            self._say(f"error:{refused.error.value}")
        self._working = None
        self._take_line()

    def _system(self, line: str) -> Process:
        if line.startswith("J="):
            require(self._state() in ("Idle", "Jog"), Error.NOT_IDLE)
            yield from self._jog(gcode.parse(line[2:]))
        elif line == "G":
            self._say(f"[GC:{' '.join(self._modes.values())} T0 F{self._feed_mm_min:g} S0]")
        elif line == "X":
            self._say(*["[MSG:Caution: Unlocked]"] * self._is_locked)
            self._is_locked = False
        else:
            require(self._state() in ("Idle", "Alarm"), Error.NOT_IDLE)
            if line == "H":
                yield from self._home()
            else:
                self._configure(line)

    def _configure(self, line: str) -> None:
        if line == "$":
            self._say(*(f"${n}={v:.3f}" if isinstance(v, float) else f"${n}={v}" for n, v in self._settings.items()))
        elif line == "I":
            self._say("[VER:1.1h.20190830:]", f"[OPT:V,{codec.PLANNER_MOVES},{RECEIVE_BYTES}]")
        elif line == "#":
            self._say(f"[G54:{_printed(np.zeros(3))}]", f"[G92:{_printed(self._offset_mm)}]")
        elif (match := re.fullmatch(r"(\d+)=(-?\d+\.?\d*)", line)) and int(match[1]) in self._settings:
            number, value = int(match[1]), float(match[2])
            require(value >= 0, Error.NEGATIVE_VALUE)
            if number == Setting.SOFT_LIMITS and value:
                require(self._settings[Setting.HOMING], Error.SOFT_LIMITS_NEED_HOMING)
            self._settings[number] = type(FACTORY_SETTINGS[number])(value)
        else:
            raise Refused(Error.BAD_SYSTEM_COMMAND)

    def _home(self) -> Process:
        require(self._settings[Setting.HOMING], Error.HOMING_DISABLED)
        self._activity, travel_mm = "Home", self._stage.travel_mm
        pulled_off_mm = max(0, travel_mm - self._settings[Setting.PULL_OFF_MM])
        for place_mm in (travel_mm, pulled_off_mm):
            self._stage.enqueue(place_mm, place_mm, self._speed_mm_s(self._settings[Setting.HOMING_SEEK_MM_MIN]))
        yield from self._wait(self._stage.time_to_idle_s)
        self._machine_zero_mm, self._is_locked, self._activity = np.full(2, travel_mm), False, "Run"
        self._planned_mm = self._machine_mm()
        if self._fault == "stuck_switch":
            self._alarm(Alarm.PULL_OFF_FAILED)

    def _jog(self, block: gcode.Block) -> Process:
        require(block.commands.keys() <= {"units", "distance"}, Error.BAD_JOG)
        require(block.values.get("F"), Error.NO_FEED_RATE)
        modes = self._modes | block.commands
        target_mm = self._target_mm(block, modes)
        require(self._within_soft_limits(target_mm), Error.JOG_BEYOND_TRAVEL)
        self._activity = "Jog"
        yield from self._move(target_mm, block.values["F"] * _unit_mm(modes))

    def _execute(self, line: str) -> Process:
        if not line:
            return
        require(self._state() not in ("Alarm", "Jog"), Error.LOCKED_BY_ALARM_OR_JOG)
        block = gcode.parse(line)
        modes = self._modes | block.commands
        once, motion = modes.pop("once", None), modes["motion"]
        feed_mm_min = block.values["F"] * _unit_mm(modes) if "F" in block.values else self._feed_mm_min
        require(block.has_axes or once != "G92", Error.NO_AXIS_WORDS)
        path_mm = [self._target_mm(block, modes)] if block.has_axes and once != "G92" else []
        require(not path_mm or motion == "G0" or feed_mm_min, Error.NO_FEED_RATE)
        if path_mm and motion in ("G2", "G3"):
            require(block.values.keys() & {"I", "J"}, Error.NO_ARC_OFFSET)
            centre_mm = np.array([block.values.get(word, 0) for word in "IJ"]) * _unit_mm(modes)
            path_mm = gcode.arc(self._planned_mm, path_mm[0], centre_mm, clockwise=motion == "G2")

        if modes["coolant"] != self._modes["coolant"]:
            yield from self._wait(self._stage.time_to_idle_s)
            self._lamp.switch(modes["coolant"] == "M8")
            self._reports_to_overrides = 0
        self._modes, self._feed_mm_min, self._activity = modes, feed_mm_min, "Run"
        if once:
            yield from self._wait(self._stage.time_to_idle_s)
        if once == "G4":
            yield self._env.timeout(block.values.get("P", 0))
        elif once == "G92":
            self._offset_mm += self._planned_mm - self._target_mm(block, modes | {"distance": "G90"})
            self._reports_to_offset = 0
        for target_mm in path_mm:
            if not self._is_halted:
                yield from self._move(target_mm, np.inf if motion == "G0" else feed_mm_min)

    def _move(self, target_mm: Floats, feed_mm_min: float) -> Process:
        if not self._within_soft_limits(target_mm):
            self._alarm(Alarm.SOFT_LIMIT)
            return
        yield from self._wait(self._stage.time_to_free_slot_s)
        on_table_mm = target_mm[:2] + self._machine_zero_mm
        x_mm, y_mm = reachable_mm = on_table_mm.clip(0, self._stage.travel_mm)
        self._moves.append((x_mm, y_mm, self._speed_mm_s(feed_mm_min)))
        self._stage.enqueue(*self._moves[-1])
        self._planned_mm, self._z_mm = target_mm, target_mm[2]
        if self._settings[Setting.HARD_LIMITS] and not np.allclose(reachable_mm, on_table_mm):
            yield from self._wait(self._stage.time_to_idle_s)
            self._alarm(Alarm.HARD_LIMIT)

    def _wait(self, remaining_s: Callable[[], float]) -> Process:
        while self._held is not None or remaining_s() > 0:
            yield (self._changed if self._held is not None else self._changed | self._env.timeout(remaining_s()))

    def _hold(self) -> None:
        if self._state() in ("Idle", "Run", "Jog"):
            unfinished = list(self._moves)[len(self._moves) - self._stage.queued_count() :]
            self._held = None if self._state() == "Jog" else unfinished
            self._stage.stop()
            if self._held is None:
                self._planned_mm = self._machine_mm()

    def _resume(self) -> None:
        for move in self._held or []:
            self._stage.enqueue(*move)
        self._held = None

    def _alarm(self, alarm: Alarm) -> None:
        self._stage.stop()
        self._lamp.switch(False)
        self._is_locked, self._is_halted = True, alarm in (Alarm.HARD_LIMIT, Alarm.SOFT_LIMIT)
        self._say(f"ALARM:{alarm.value}", *["[MSG:Reset to continue]"] * self._is_halted)

    def _target_mm(self, block: gcode.Block, modes: Mapping[str, str]) -> Floats:
        given_mm = np.array([block.values.get(axis, np.nan) for axis in "XYZ"]) * _unit_mm(modes)
        target_mm = given_mm + (self._planned_mm if modes["distance"] == "G91" else self._offset_mm)
        return np.where(np.isnan(given_mm), self._planned_mm, target_mm)

    def _within_soft_limits(self, target_mm: Floats) -> bool:
        inside = (-self._settings[Setting.TRAVEL_MM + axis] - 1e-6 <= at <= 1e-6 for axis, at in enumerate(target_mm))
        return not self._settings[Setting.SOFT_LIMITS] or all(inside)

    def _speed_mm_s(self, feed_mm_min: float) -> float:
        return max(1.0, min(feed_mm_min, self._settings[Setting.MAX_RATE_MM_MIN])) / 60

    def _machine_mm(self) -> Floats:
        return np.append(self._stage.position_mm() - self._machine_zero_mm, self._z_mm)

    def _state(self) -> str:
        if self._stage.queued_count():
            return self._activity
        return "Alarm" if self._is_locked else "Idle" if self._held is None else "Hold:0"

    def _status(self) -> Status:
        mask, queued, is_busy = (
            int(self._settings[Setting.REPORT_MASK]),
            self._stage.queued_count(),
            self._state() != "Idle",
        )
        machine_mm = self._machine_mm()
        fields = {"MPos": _printed(machine_mm)} if mask & 1 else {"WPos": _printed(machine_mm - self._offset_mm)}
        if mask & 2:
            fields["Bf"] = f"{codec.PLANNER_MOVES - queued},{RECEIVE_BYTES - len(self._received)}"
        fields["FS"] = f"{60 * self._moves[-queued][2] if queued else 0:.0f},0"
        if self._reports_to_offset <= 0:
            fields["WCO"], self._reports_to_offset = _printed(self._offset_mm), 30 if is_busy else 10
        elif self._reports_to_overrides <= 0:
            fields["Ov"], self._reports_to_overrides = "100,100,100", 20 if is_busy else 10
            fields |= {"A": "F"} if self._lamp.is_on else {}
        self._reports_to_offset -= 1
        self._reports_to_overrides -= 1
        return Status(self._state(), fields)

    def _say(self, *lines: str) -> None:
        if lines:
            self._send("".join(f"{line}\r\n" for line in lines).encode())


def _unit_mm(modes: Mapping[str, str]) -> float:
    return 25.4 if modes["units"] == "G20" else 1.0


def _printed(vector_mm: Floats) -> str:
    return ",".join(f"{value:z.3f}" for value in vector_mm)
