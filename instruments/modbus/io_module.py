"""A part sensor and an ejector's valve on a digital I/O module."""

import math

from instruments.errors import InstrumentError
from instruments.modbus.client import ModbusClient
from instruments.modbus.maps import COIL_OFF, PULSE_STEP_S, IoModule


class ModbusPartSensor:
    def __init__(self, client: ModbusClient, module: IoModule) -> None:
        self._client = client
        self._module = module

    def is_blocked(self) -> bool:
        module = self._module
        return self._client.read_input("sensor", module.unit, module.sensor_input) != module.sensor_is_inverted


class ModbusEjector:
    """Only the module's timed pulse ever opens the valve, so a host that dies cannot leave it open. That pulse is
    too coarse for a jet, so the host ends it early."""

    def __init__(self, client: ModbusClient, module: IoModule) -> None:
        self._client = client
        self._address = "ejector", module.unit
        self._module = module

    def open(self, longest_s: float) -> None:
        steps = max(1, math.ceil(longest_s / PULSE_STEP_S - 1e-9))
        self._client.write_coil(*self._address, self._module.pulse_base + self._module.valve_coil, steps)

    def close(self) -> None:
        self._client.write_coil(*self._address, self._module.valve_coil, COIL_OFF)

    def is_energised(self) -> bool:
        return self._client.read_coil(*self._address, self._module.valve_coil)

    def cut(self) -> None:
        with self._client.hurried():
            self.close()

    def shut(self) -> None:
        self.close()
        if self.is_energised():
            raise InstrumentError(f"{self._client.name(*self._address)}: its output is still on")
