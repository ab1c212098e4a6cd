"""How GRBL moves a virtual stage and switches a lamp. The Z axis is accepted and reported, but moves nothing."""

from collections import deque
from collections.abc import Callable, Mapping

import numpy as np

from instruments.grbl import codec
from instruments.grbl.codec import Alarm, Error, Setting, Status
from instruments.readings import Floats
from twin.devices.lamp import VirtualLamp
from twin.devices.stage import VirtualStage
from twin.emulators import gcode
from twin.emulators.gcode import require
from twin.plant import Plant, Process


class Machine:
    def __init__(
        self,
        plant: Plant,
        stage: VirtualStage,
        lamp: VirtualLamp,
        settings: dict[int, float],
        say: Callable[..., None],
    ) -> None:
        self.settings = settings
        self._env = plant.env
        self._stage = stage
        self._lamp = lamp
        self._say = say
        self._changed = self._env.event()
        self.lose_position()
        self._forget()

    def lose_position(self) -> None:
        """As when the power comes on: wherever it stands is zero."""
        self._zero_mm = np.array(self._stage.position_mm())
        self.is_locked = bool(self.settings[Setting.HOMING])

    def reset(self) -> None:
        if self._stage.queued_count():
            self.alarm(Alarm.RESET_WHILE_HOMING if self.activity == "Home" else Alarm.RESET_WHILE_MOVING)
        if self.is_halted:
            self._say("ok")  # the line that raised the alarm
        self._stage.stop()
        self._lamp.switch(False)
        self._forget()

    def wake(self) -> None:
        """Whatever waits looks again."""
        self._changed.succeed()
        self._changed = self._env.event()

    def _forget(self) -> None:
        self.is_halted = False
        self.activity = "Run"
        self._moves: deque[tuple[float, float, float]] = deque(maxlen=codec.PLANNER_MOVES)
        self._held: list[tuple[float, float, float]] | None = None
        self.modes, self.feed_mm_min = gcode.modes_after_reset(), 0.0
        self.offset_mm, self._z_mm = np.zeros(3), 0.0
        self._planned_mm = self._machine_mm()
        self._reports_to_offset = self._reports_to_overrides = 0

    def home(self) -> Process:
        require(self.settings[Setting.HOMING], Error.HOMING_DISABLED)
        self.activity, travel_mm = "Home", self._stage.travel_mm
        pulled_off_mm = max(0, travel_mm - self.settings[Setting.PULL_OFF_MM])
        for place_mm in (travel_mm, pulled_off_mm):
            self._stage.enqueue(place_mm, place_mm, self._speed_mm_s(self.settings[Setting.HOMING_SEEK_MM_MIN]))
        yield from self._wait(self._stage.time_to_idle_s)
        self._zero_mm, self.is_locked, self.activity = np.full(2, travel_mm), False, "Run"
        self._planned_mm = self._machine_mm()

    def jog(self, block: gcode.Block) -> Process:
        require(block.commands.keys() <= {"units", "distance"}, Error.BAD_JOG)
        require(block.values.get("F"), Error.NO_FEED_RATE)
        modes = self.modes | block.commands
        target_mm = self._target_mm(block, modes)
        require(self._within_soft_limits(target_mm), Error.JOG_BEYOND_TRAVEL)
        self.activity = "Jog"
        yield from self._move(target_mm, block.values["F"] * _unit_mm(modes))

    def execute(self, line: str) -> Process:
        if not line:
            return
        require(self.state() not in ("Alarm", "Jog"), Error.LOCKED_BY_ALARM_OR_JOG)
        block = gcode.parse(line)
        modes = self.modes | block.commands
        once, motion = modes.pop("once", None), modes["motion"]
        feed_mm_min = block.values["F"] * _unit_mm(modes) if "F" in block.values else self.feed_mm_min
        require(block.has_axes or once != "G92", Error.NO_AXIS_WORDS)
        path_mm = [self._target_mm(block, modes)] if block.has_axes and once != "G92" else []
        require(not path_mm or motion == "G0" or feed_mm_min, Error.NO_FEED_RATE)
        if path_mm and motion in ("G2", "G3"):
            require(block.values.keys() & {"I", "J"}, Error.NO_ARC_OFFSET)
            centre_mm = np.array([block.values.get(word, 0) for word in "IJ"]) * _unit_mm(modes)
            path_mm = gcode.arc(self._planned_mm, path_mm[0], centre_mm, clockwise=motion == "G2")

        if modes["coolant"] != self.modes["coolant"]:
            yield from self._wait(self._stage.time_to_idle_s)
            self._lamp.switch(modes["coolant"] == "M8")
            self._reports_to_overrides = 0
        self.modes, self.feed_mm_min, self.activity = modes, feed_mm_min, "Run"
        if once:
            yield from self._wait(self._stage.time_to_idle_s)
        if once == "G4":
            yield self._env.timeout(block.values.get("P", 0))
        elif once == "G92":
            self.offset_mm += self._planned_mm - self._target_mm(block, modes | {"distance": "G90"})
            self._reports_to_offset = 0
        for target_mm in path_mm:
            if not self.is_halted:
                yield from self._move(target_mm, np.inf if motion == "G0" else feed_mm_min)

    def _move(self, target_mm: Floats, feed_mm_min: float) -> Process:
        if not self._within_soft_limits(target_mm):
            self.alarm(Alarm.SOFT_LIMIT)
            return
        yield from self._wait(self._stage.time_to_free_slot_s)
        on_table_mm = target_mm[:2] + self._zero_mm
        x_mm, y_mm = reachable_mm = on_table_mm.clip(0, self._stage.travel_mm)
        self._moves.append((x_mm, y_mm, self._speed_mm_s(feed_mm_min)))
        self._stage.enqueue(*self._moves[-1])
        self._planned_mm, self._z_mm = target_mm, target_mm[2]
        if self.settings[Setting.HARD_LIMITS] and not np.allclose(reachable_mm, on_table_mm):
            yield from self._wait(self._stage.time_to_idle_s)
            self.alarm(Alarm.HARD_LIMIT)

    def _wait(self, remaining_s: Callable[[], float]) -> Process:
        while self._held is not None or remaining_s() > 0:
            yield (self._changed if self._held is not None else self._changed | self._env.timeout(remaining_s()))

    def hold(self) -> None:
        if self.state() in ("Idle", "Run", "Jog"):
            unfinished = list(self._moves)[len(self._moves) - self._stage.queued_count() :]
            self._held = None if self.state() == "Jog" else unfinished
            self._stage.stop()
            if self._held is None:
                self._planned_mm = self._machine_mm()

    def resume(self) -> None:
        for move in self._held or []:
            self._stage.enqueue(*move)
        self._held = None

    def alarm(self, alarm: Alarm) -> None:
        self._stage.stop()
        self._lamp.switch(False)
        self.is_locked, self.is_halted = True, alarm in (Alarm.HARD_LIMIT, Alarm.SOFT_LIMIT)
        self._say(f"ALARM:{alarm.value}", *["[MSG:Reset to continue]"] * self.is_halted)

    def _target_mm(self, block: gcode.Block, modes: Mapping[str, str]) -> Floats:
        given_mm = np.array([block.values.get(axis, np.nan) for axis in "XYZ"]) * _unit_mm(modes)
        target_mm = given_mm + (self._planned_mm if modes["distance"] == "G91" else self.offset_mm)
        return np.where(np.isnan(given_mm), self._planned_mm, target_mm)

    def _within_soft_limits(self, target_mm: Floats) -> bool:
        inside = (-self.settings[Setting.TRAVEL_MM + axis] - 1e-6 <= at <= 1e-6 for axis, at in enumerate(target_mm))
        return not self.settings[Setting.SOFT_LIMITS] or all(inside)

    def _speed_mm_s(self, feed_mm_min: float) -> float:
        return max(1.0, min(feed_mm_min, self.settings[Setting.MAX_RATE_MM_MIN])) / 60

    def _machine_mm(self) -> Floats:
        return np.append(self._stage.position_mm() - self._zero_mm, self._z_mm)

    def state(self) -> str:
        if self._stage.queued_count():
            return self.activity
        return "Alarm" if self.is_locked else "Idle" if self._held is None else "Hold:0"

    def status(self, free_bytes: int) -> Status:
        mask, queued = int(self.settings[Setting.REPORT_MASK]), self._stage.queued_count()
        machine_mm, is_busy = self._machine_mm(), self.state() != "Idle"
        fields = {"MPos": printed(machine_mm)} if mask & 1 else {"WPos": printed(machine_mm - self.offset_mm)}
        if mask & 2:
            fields["Bf"] = f"{codec.PLANNER_MOVES - queued},{free_bytes}"
        fields["FS"] = f"{60 * self._moves[-queued][2] if queued else 0:.0f},0"
        if self._reports_to_offset <= 0:
            fields["WCO"], self._reports_to_offset = printed(self.offset_mm), 30 if is_busy else 10
        elif self._reports_to_overrides <= 0:
            fields["Ov"], self._reports_to_overrides = "100,100,100", 20 if is_busy else 10
            fields |= {"A": "F"} if self._lamp.is_on else {}
        self._reports_to_offset -= 1
        self._reports_to_overrides -= 1
        return Status(self.state(), fields)


def _unit_mm(modes: Mapping[str, str]) -> float:
    return 25.4 if modes["units"] == "G20" else 1.0


def printed(vector_mm: Floats) -> str:
    return ",".join(f"{value:z.3f}" for value in vector_mm)
