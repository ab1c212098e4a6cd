"""The G-code that the GRBL emulator understands, and the errors that the firmware gives for the rest."""

import math
import re
from dataclasses import dataclass

import numpy as np

from instruments.grbl.codec import Error
from instruments.readings import Floats

MAX_LINE_LENGTH = 79
ARC_TOLERANCE_MM = 0.002

_GROUPS = {
    "motion": ("G0", "G1", "G2", "G3"),
    "once": ("G4", "G92"),
    "coordinates": ("G54",),
    "plane": ("G17",),
    "units": ("G21", "G20"),
    "distance": ("G90", "G91"),
    "feed": ("G94",),
    "spindle": ("M5", "M3", "M4"),
    "coolant": ("M9", "M8"),
}
_GROUP_OF = {command: group for group, commands in _GROUPS.items() for command in commands}
_WORD = re.compile(r"(.)([-+]?(?:\d+\.?\d*|\.\d+))?", re.ASCII | re.DOTALL)


class Refused(Exception):
    def __init__(self, error: Error) -> None:
        self.error = error


def require(condition: object, error: Error) -> None:
    if not condition:
        raise Refused(error)


def modes_after_reset() -> dict[str, str]:
    return {group: commands[0] for group, commands in _GROUPS.items() if group != "once"}


def stripped(line: bytes) -> str:
    """Without spaces and comments, in upper case."""
    text = re.sub(r"\([^)]*\)?|;.*|[\x00- /]", "", line.decode("ascii")).upper()
    require(len(text) <= MAX_LINE_LENGTH, Error.LINE_TOO_LONG)
    return text


@dataclass(frozen=True)
class Block:
    commands: dict[str, str]
    """By modal group."""
    values: dict[str, float]

    @property
    def has_axes(self) -> bool:
        return any(axis in self.values for axis in "XYZ")


def parse(line: str) -> Block:
    block, wants_axes = Block({}, {}), False
    for letter, number in _WORD.findall(line):
        require(letter.isalpha(), Error.LETTER_EXPECTED)
        require(number, Error.BAD_NUMBER)
        if letter in "GM":
            command = f"{letter}{float(number):g}"
            require(command in _GROUP_OF, Error.UNSUPPORTED_COMMAND)
            if command in (*_GROUPS["motion"], "G92"):
                require(not wants_axes, Error.TWO_COMMANDS_WANT_THE_AXES)
                wants_axes = True
            require(_GROUP_OF[command] not in block.commands, Error.MODAL_CLASH)
            block.commands[_GROUP_OF[command]] = command
        else:
            require(letter in "FIJNPSTXYZ", Error.UNSUPPORTED_COMMAND)
            require(letter not in block.values, Error.REPEATED_WORD)
            require(letter not in "FNPST" or float(number) >= 0, Error.NEGATIVE_VALUE)
            block.values[letter] = float(number)
    return block


def arc(start_mm: Floats, end_mm: Floats, centre_offset_mm: Floats, clockwise: bool) -> list[Floats]:
    """The chords into which the firmware cuts an arc."""
    centre = complex(*(start_mm[:2] + centre_offset_mm))
    first, last = complex(*start_mm[:2]) - centre, complex(*end_mm[:2]) - centre
    require(
        abs(first) > ARC_TOLERANCE_MM and abs(abs(first) - abs(last)) <= max(0.005, abs(first) / 1000),
        Error.BAD_TARGET,
    )
    sign = -1 if clockwise else 1
    sweep = sign * (sign * np.angle(last / first) % math.tau or math.tau)
    count = int(abs(sweep * first) / 2 / math.sqrt(ARC_TOLERANCE_MM * (2 * abs(first) - ARC_TOLERANCE_MM)))
    points = centre + first * np.exp(1j * np.linspace(0, sweep, min(count, 2000) + 1)[1:-1])
    return [*(np.array([point.real, point.imag, end_mm[2]]) for point in points), end_mm]
