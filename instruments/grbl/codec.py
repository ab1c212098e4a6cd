"""The lines and real-time bytes of GRBL 1.1."""

from dataclasses import dataclass
from enum import IntEnum

STATUS, HOLD, RESUME, RESET = b"?", b"!", b"~", b"\x18"
BANNER_START = "Grbl "
PLANNER_MOVES = 15

Vector = tuple[float, ...]


class Setting(IntEnum):
    """Those of the Y axis follow those of X."""

    REPORT_MASK = 10
    REPORT_INCHES = 13
    SOFT_LIMITS = 20
    HARD_LIMITS = 21
    HOMING = 22
    HOMING_DIRECTION_MASK = 23
    HOMING_SEEK_MM_MIN = 25
    PULL_OFF_MM = 27
    MAX_RATE_MM_MIN = 110
    ACCELERATION_MM_S2 = 120
    TRAVEL_MM = 130


class Error(IntEnum):
    LETTER_EXPECTED = 1
    BAD_NUMBER = 2
    BAD_SYSTEM_COMMAND = 3
    NEGATIVE_VALUE = 4
    HOMING_DISABLED = 5
    EEPROM_UNREADABLE = 7
    NOT_IDLE = 8
    LOCKED_BY_ALARM_OR_JOG = 9
    SOFT_LIMITS_NEED_HOMING = 10
    LINE_TOO_LONG = 11
    JOG_BEYOND_TRAVEL = 15
    BAD_JOG = 16
    UNSUPPORTED_COMMAND = 20
    MODAL_CLASH = 21
    NO_FEED_RATE = 22
    TWO_COMMANDS_WANT_THE_AXES = 24
    REPEATED_WORD = 25
    NO_AXIS_WORDS = 26
    BAD_TARGET = 33
    BAD_RADIUS = 34
    NO_ARC_OFFSET = 35
    UNUSED_WORDS = 36


class Alarm(IntEnum):
    HARD_LIMIT = 1
    SOFT_LIMIT = 2
    RESET_WHILE_MOVING = 3
    RESET_WHILE_HOMING = 6
    DOOR_OPENED_WHILE_HOMING = 7
    PULL_OFF_FAILED = 8
    SWITCH_NOT_FOUND = 9


def explained(line: str) -> str:
    """`error:22` with its meaning."""
    kind, _, number = line.partition(":")
    names = {str(code.value): code.name for code in (Alarm if kind == "ALARM" else Error)}
    return f"{line} ({names.get(number, 'unknown').lower().replace('_', ' ')})"


@dataclass(frozen=True)
class Status:
    state: str
    fields: dict[str, str]

    @classmethod
    def parse(cls, line: str) -> Status:
        state, *fields = line.strip("<>").split("|")
        return cls(state, {name: value for name, _, value in (field.partition(":") for field in fields)})

    def line(self) -> str:
        return "<" + "|".join([self.state, *(f"{name}:{value}" for name, value in self.fields.items())]) + ">"

    def vector(self, name: str) -> Vector | None:
        """Raises ValueError if the field is garbled."""
        if name not in self.fields:
            return None
        x_mm, y_mm, _ = map(float, self.fields[name].split(","))
        return x_mm, y_mm
