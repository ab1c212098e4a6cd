"""The registers of a Delta VFD-EL."""

from collections.abc import Sequence

from pymodbus.constants import ExcCodes

from twin.devices.drive import VirtualDrive
from twin.emulators.modbus import Refused
from twin.plant import Plant

COMMAND, SET_FREQUENCY, FAULT_CODE, COMMANDED_FREQUENCY, OUTPUT_FREQUENCY = 0x2000, 0x2001, 0x2100, 0x2102, 0x2103
WATCHDOG_ACTION, WATCHDOG_TENTHS = 0x0902, 0x0903
STOPPING_ACTIONS, FACTORY_ACTION = (1, 2), 3
STOP, RUN = 1, 2
COUNTS_PER_HZ = 100


class DeltaDrive:
    def __init__(self, plant: Plant, drive: VirtualDrive, rpm_per_hz: float) -> None:
        self._plant = plant
        self._parameters = {WATCHDOG_ACTION: FACTORY_ACTION, WATCHDOG_TENTHS: 0}
        self._requests = 0
        self._drive = drive
        self._rpm_per_count = rpm_per_hz / COUNTS_PER_HZ
        self._frequency = 0
        self._is_running = False

    def words(self) -> dict[int, int]:
        output = round(self._drive.speed_rpm() / self._rpm_per_count)
        words = {SET_FREQUENCY: self._frequency, COMMANDED_FREQUENCY: self._frequency, OUTPUT_FREQUENCY: output}
        words[FAULT_CODE] = self._drive.status().fault_code
        self._restart_watchdog()
        return words | self._parameters

    def write(self, address: int, words: Sequence[int]) -> None:
        for register, word in enumerate(words, address):
            if register == COMMAND:
                self._is_running = {STOP: False, RUN: True}.get(word & 3, self._is_running)
            elif register == SET_FREQUENCY:
                self._frequency = word
            elif register in self._parameters:
                self._parameters[register] = word
            else:
                raise Refused(ExcCodes.ILLEGAL_ADDRESS)
        if address not in self._parameters:
            self._drive.run(self._is_running * self._frequency * self._rpm_per_count)
        self._restart_watchdog()

    def _restart_watchdog(self) -> None:
        self._requests = number = self._requests + 1

        def expire(_: object) -> None:
            if number == self._requests:
                self._is_running = False
                self._drive.run(0)

        if (tenths := self._parameters[WATCHDOG_TENTHS]) and self._parameters[WATCHDOG_ACTION] in STOPPING_ACTIONS:
            self._plant.env.timeout(tenths / 10).callbacks.append(expire)
