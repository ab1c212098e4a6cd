"""Lines and register maps, as a bench file gives them. Addresses are the zero-based numbers on the wire."""

import struct
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import Positive, Schema

Word = Annotated[int, Field(ge=0, le=0xFFFF)]
Unit = Annotated[int, Field(ge=1, le=247)]
Bit = Annotated[int, Field(ge=0, le=15)]

FLOAT_AREA = 0x8000
"""A Eurotherm shows each parameter again as a float, at this plus twice its address."""
INSTRUMENT_MODE = 199
"""A write here stops a Eurotherm's control, or damages its calibration."""
COIL_OFF = 0
PULSE_STEP_S = 0.1


class Line(Schema):
    framing: Literal["rtu", "tcp"] = "rtu"
    baud: Literal[1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200] = 9600
    parity: Literal["none", "even", "odd"] = "none"
    stop_bits: Literal[1, 2] = 1
    timeout_s: Annotated[float, Field(ge=0.05, le=10)] = 1
    echoes: bool = False
    """A two-wire adapter hears its own requests."""


class Register(Schema):
    address: Annotated[int, Field(ge=0, le=0xFFFE)]
    format: Literal["int16", "float32", "float32_low_first"] = "int16"
    scale: Positive = 1
    """The value of one count."""

    @property
    def word_count(self) -> int:
        return 1 if self.format == "int16" else 2

    def decode(self, words: Sequence[int]) -> float:
        raw = struct.pack(f">{self.word_count}H", *self._high_first(words))
        return struct.unpack(">h" if self.format == "int16" else ">f", raw)[0] * self.scale

    def encode(self, value: float) -> list[int]:
        """Raises struct.error if it does not fit."""
        counts = value / self.scale
        raw = struct.pack(">h", round(counts)) if self.format == "int16" else struct.pack(">f", counts)
        return self._high_first(struct.unpack(f">{self.word_count}H", raw))

    def _high_first(self, words: Sequence[int]) -> list[int]:
        return list(reversed(words) if self.format == "float32_low_first" else words)


class ControllerMap(Schema):
    """The defaults are those of the Eurotherm 2000 and 3200. Its floats need no scale, which the wire never states."""

    value: Register = Register(address=FLOAT_AREA + 2 * 1, format="float32")
    witness: Word | None = 1
    """The value again as an integer, with up to two implied decimals. It exposes swapped words and swapped replies."""
    set_point: Register = Register(address=FLOAT_AREA + 2 * 2, format="float32")
    status: Word = 75
    sensor_break_bit: Bit = 5
    out_of_range_bit: Bit | None = 10

    @model_validator(mode="after")
    def _spares_the_calibration(self) -> Self:
        written = range(self.set_point.address, self.set_point.address + self.set_point.word_count)
        if {INSTRUMENT_MODE, FLOAT_AREA + 2 * INSTRUMENT_MODE} & {*written}:
            raise InvalidValue("this is a Eurotherm's instrument mode, which must never be written", "set_point")
        return self


class DriveMap(Schema):
    """The defaults are those of the Delta VFD-EL and VFD-B."""

    command: Word = 0x2000
    run_word: Word = 0x12
    stop_word: Word = 0x01
    set_frequency: Register = Register(address=0x2001, scale=0.01)
    output_frequency: Register = Register(address=0x2103, scale=0.01)
    fault_code: Word = 0x2100


class Watchdog(Schema):
    """Stops the motor when the line falls silent. The defaults are parameters 09.02 and 09.03 of those drives."""

    action: Word = 0x0902
    stop_word: Word = 1
    idle_word: Word = 3
    timeout: Register = Register(address=0x0903, scale=0.1)


class Drive(Line):
    unit: Unit = 1
    rpm_per_hz: Positive = 2
    """Of the driven shaft, after the gearbox."""
    registers: DriveMap = DriveMap()
    watchdog: Watchdog | None = Watchdog()

    @model_validator(mode="after")
    def _guesses_no_watchdog(self) -> Self:
        """Another make may keep its line's settings at these addresses."""
        if self.registers != DriveMap() and "watchdog" not in self.model_fields_set:
            raise InvalidValue("with your own 'registers', give 'watchdog' too, or null if the drive has none")
        return self


class IoModule(Line):
    """The defaults are those of Waveshare's Modbus I/O modules."""

    unit: Unit = 1
    sensor_input: Word = 0
    sensor_is_inverted: bool = False
    """Its input is on while the beam is free."""
    valve_coil: Annotated[int, Field(ge=0, le=255)] = 0
    pulse_base: Annotated[int, Field(ge=256, le=0xFF00)] = 0x0200
    """A write to this plus the coil switches it on for that many tenths of a second."""
