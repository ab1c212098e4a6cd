"""A variable-frequency drive."""

from instruments.clock import Clock
from instruments.errors import InstrumentError
from instruments.modbus.client import ModbusClient
from instruments.modbus.maps import Drive
from instruments.readings import DriveStatus

STOP_POLL_S, LONGEST_STOP_S = 0.25, 30.0
WATCHDOG_S = 4.7
"""An odd figure, so that a watchdog which a killed run left armed is known to be ours."""


class ModbusDrive:
    def __init__(self, client: ModbusClient, clock: Clock, device: str, drive: Drive) -> None:
        self._client = client
        self._clock = clock
        self._address = device, drive.unit
        self._registers = drive.registers
        self._rpm_per_hz = drive.rpm_per_hz
        self._watchdog = drive.watchdog
        self._is_watched = False

    def run(self, speed_rpm: float) -> None:
        self._client.write(*self._address, self._registers.set_frequency, speed_rpm / self._rpm_per_hz)
        self._client.write_words(*self._address, self._registers.command, [self._registers.run_word])

    def cut(self) -> None:
        with self._client.hurried():
            self._send_stop()

    def stop(self) -> None:
        self._send_stop()
        deadline_s = self._clock.now_s() + LONGEST_STOP_S
        while speed_rpm := self._speed_rpm():
            if self._clock.now_s() > deadline_s:
                cause = f"it still turns at {speed_rpm:g} rpm, {LONGEST_STOP_S:g} s after the stop"
                raise InstrumentError(f"{self._client.name(*self._address)}: {cause}")
            self._clock.sleep(STOP_POLL_S)

    def status(self) -> DriveStatus:
        return DriveStatus(self._speed_rpm(), self._client.read_words(*self._address, self._registers.fault_code)[0])

    def feed_watchdog(self) -> None:
        """The first call arms it, unless its owner has."""
        if self._is_watched or not (watchdog := self._watchdog):
            self._speed_rpm()
        elif not self._client.read(*self._address, watchdog.timeout):
            self._client.write_words(*self._address, watchdog.action, [watchdog.stop_word])
            self._client.write(*self._address, watchdog.timeout, WATCHDOG_S)
        self._is_watched = True

    def release_watchdog(self) -> None:
        """Or it would stop whoever runs the motor next."""
        watchdog, self._is_watched = self._watchdog, False
        if watchdog and abs(self._client.read(*self._address, watchdog.timeout) - WATCHDOG_S) < 0.01:
            self._client.write(*self._address, watchdog.timeout, 0)
            self._client.write_words(*self._address, watchdog.action, [watchdog.idle_word])

    def _send_stop(self) -> None:
        self._client.write_words(*self._address, self._registers.command, [self._registers.stop_word])

    def _speed_rpm(self) -> float:
        return self._client.read(*self._address, self._registers.output_frequency) * self._rpm_per_hz
