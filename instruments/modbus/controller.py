"""Process controllers and indicators: heater zones and a pressure gauge."""

import math
import struct
from collections.abc import Mapping, Sequence

from instruments.errors import InstrumentError
from instruments.modbus.client import ModbusClient, is_near
from instruments.modbus.maps import ControllerMap
from instruments.readings import ProcessValue

WITNESS_TOLERANCE = 0.25
"""The value may move between the two reads. Swapped words are wrong by orders of magnitude."""
WITNESS_SLACK = 2.0
"""In the value's unit, for noise about zero."""
WITNESS_TRIES = 3
"""A pressure can jump between two reads, but swapped words stay swapped."""


class ModbusController:
    def __init__(self, client: ModbusClient, device: str, unit: int, registers: ControllerMap) -> None:
        self._client = client
        self._address = device, unit
        self._registers = registers

    def reading(self, tries: int = WITNESS_TRIES) -> ProcessValue:
        client, registers = self._client, self._registers
        witness = None if registers.witness is None else client.read_words(*self._address, registers.witness)[0]
        value = client.read(*self._address, registers.value)
        # The status last, so that a sensor that breaks between the reads is still caught.
        (status,) = client.read_words(*self._address, registers.status)
        for fault, bit in (("sensor break", registers.sensor_break_bit), ("out of range", registers.out_of_range_bit)):
            if bit is not None and status >> bit & 1:
                return ProcessValue(math.nan, fault)
        if not math.isfinite(value) or (witness is not None and not _agrees(value, witness)):
            if tries > 1:
                return self.reading(tries - 1)
            raise InstrumentError(
                f"{client.name(*self._address)}: register {registers.value.address} reads {value:.4g}"
                + (f", but register {registers.witness} reads {witness}" if witness is not None else "")
                + "; check the format and the word order in the register map"
            )
        return ProcessValue(value)

    def pressure_bar(self) -> ProcessValue:
        return self.reading()

    def set_point(self, value: float) -> None:
        self._client.write(*self._address, self._registers.set_point, value)

    def cut(self) -> None:
        with self._client.hurried():
            register = self._registers.set_point
            self._client.write_words(*self._address, register.address, register.encode(0))

    def has_set_point(self, value: float) -> bool:
        return is_near(self._client.read(*self._address, self._registers.set_point), value)


class ModbusHeaters:
    def __init__(self, client: ModbusClient, units: Mapping[str, int], registers: ControllerMap) -> None:
        self._zones = [ModbusController(client, zone, unit, registers) for zone, unit in units.items()]
        self._was_cut = False

    def set_temperatures(self, temperatures_c: Sequence[float]) -> None:
        """Set points live in an EEPROM that wears out, so one that is right already is not written."""
        self.temperatures_c()  # proves the map before anything is written through it
        for zone, temperature_c in zip(self._zones, temperatures_c, strict=True):
            if not zone.has_set_point(temperature_c):
                zone.set_point(temperature_c)

    def cut(self) -> None:
        for zone in self._zones:
            zone.cut()
        self._was_cut = True

    def switch_off(self) -> None:
        """A zone that fails does not keep the others hot."""
        problems, was_cut, self._was_cut = [], self._was_cut, False
        for zone in self._zones:
            try:
                if not (was_cut and zone.has_set_point(0)):
                    zone.set_point(0)
            except InstrumentError as error:
                problems.append(str(error))
        if problems:
            raise InstrumentError("; ".join(dict.fromkeys(problems)))

    def temperatures_c(self) -> list[ProcessValue]:
        return [zone.reading() for zone in self._zones]


def _agrees(value: float, witness: int) -> bool:
    (signed,) = struct.unpack(">h", witness.to_bytes(2))
    if 0 < abs(value) < 1e-20:  # what a round number becomes when its words are swapped
        return False
    return any(abs(value - signed / scale) <= WITNESS_TOLERANCE * abs(value) + WITNESS_SLACK for scale in (1, 10, 100))
