"""The registers of a Eurotherm 2000 that shows one decimal."""

import struct
from collections.abc import Callable, Sequence

from pymodbus.constants import ExcCodes

from instruments.readings import ProcessValue
from twin.emulators.modbus import Refused

PROCESS_VALUE, SET_POINT, STATUS = 1, 2, 75
FLOAT_AREA = 0x8000
SENSOR_BREAK = 1 << 5
MAX_SET_POINT = 400.0  # assumed


class Eurotherm:
    """Without `on_set_point` it is an indicator."""

    def __init__(
        self, measure: Callable[[], ProcessValue], on_set_point: Callable[[float], None] | None = None
    ) -> None:
        self._measure = measure
        self._on_set_point = on_set_point
        self._value = self._set_point = 0.0

    def words(self) -> dict[int, int]:
        reading = self._measure()
        # What it shows with a broken sensor is not documented. The last good value is the most misleading.
        self._value = self._value if reading.fault else reading.value
        words = {STATUS: SENSOR_BREAK * bool(reading.fault)}
        for parameter, value in ((PROCESS_VALUE, self._value), (SET_POINT, self._set_point)):
            words[parameter] = round(min(value * 10, 0x7FFF)) & 0xFFFF
            words |= dict(enumerate(struct.unpack(">2H", struct.pack(">f", value)), FLOAT_AREA + 2 * parameter))
        return words

    def write(self, address: int, words: Sequence[int]) -> None:
        if self._on_set_point and (address, len(words)) in ((SET_POINT, 1), (FLOAT_AREA + 2 * SET_POINT, 2)):
            value = words[0] / 10 if len(words) == 1 else struct.unpack(">f", struct.pack(">2H", *words))[0]
            if not 0 <= value <= MAX_SET_POINT:
                raise Refused(ExcCodes.ILLEGAL_VALUE)
            self._set_point = round(value, 1)
            self._on_set_point(self._set_point)
        elif len(words) == 1:  # a block is accepted and discarded
            raise Refused(ExcCodes.ILLEGAL_VALUE)
