"""The driver `modbus` in a bench file."""

from typing import Any, Self

from pydantic import model_validator

from instruments import interfaces
from instruments.binding import Binding, Driver, LinkAddress, Opener, Ports
from instruments.errors import InvalidValue
from instruments.files.schema import Positive
from instruments.melt.layout import ZONES
from instruments.modbus.maps import ControllerMap, Drive, IoModule, Line, Unit


class OnLine(Binding, Line):
    address: LinkAddress
    unit: Unit = 1

    @model_validator(mode="after")
    def _framed_as_addressed(self) -> Self:
        if "framing" not in self.model_fields_set and self.address.startswith("socket://"):
            object.__setattr__(self, "framing", "tcp")
        return self

    @property
    def units(self) -> tuple[int, ...]:
        return (self.unit,)

    def conflict_with(self, other: Binding) -> str:
        if not isinstance(other, OnLine):
            return super().conflict_with(other)
        if different := [key for key in Line.model_fields if getattr(self, key) != getattr(other, key)]:
            return f"they share a line, so '{different[0]}' must be the same"
        is_one_module = isinstance(self, IoBinding) and isinstance(other, IoBinding)
        both = {*self.units} & {*other.units}
        return f"both are unit {min(both)}" if both and not is_one_module else ""


class GaugeBinding(OnLine):
    registers: ControllerMap = ControllerMap()


class HeatersBinding(GaugeBinding):
    zone_units: tuple[Unit, Unit, Unit, Unit] = (1, 2, 3, 4)

    @model_validator(mode="after")
    def _one_unit_a_zone(self) -> Self:
        if "unit" in self.model_fields_set or len({*self.zone_units}) < len(ZONES):
            raise InvalidValue("give each zone a unit of its own, under 'zone_units'")
        return self

    @property
    def units(self) -> tuple[int, ...]:
        return self.zone_units


class DriveBinding(OnLine, Drive):
    rpm_per_hz: Positive
    """It has no default here, because the limit on the speed depends on it."""


class IoBinding(OnLine, IoModule):
    pass


def _client(binding: OnLine, ports: Ports) -> Any:
    """pymodbus is imported only when a device is opened, to keep `hil check` quick."""
    from instruments.modbus.client import ModbusClient

    def build() -> ModbusClient:
        link = ports.link(binding.address, binding.baud, binding.parity, binding.stop_bits)
        return ModbusClient(link, ports.clock, binding, ports.recovered)

    return ports.shared(binding.address, build)


def _open_heaters(binding: HeatersBinding, ports: Ports, role: str) -> interfaces.Heaters:
    from instruments.modbus.controller import ModbusHeaters

    return ModbusHeaters(_client(binding, ports), dict(zip(ZONES, binding.zone_units, strict=True)), binding.registers)


def _open_gauge(binding: GaugeBinding, ports: Ports, role: str) -> interfaces.PressureGauge:
    from instruments.modbus.controller import ModbusController

    return ModbusController(_client(binding, ports), role, binding.unit, binding.registers)


def _open_drive(binding: DriveBinding, ports: Ports, role: str) -> interfaces.Drive:
    from instruments.modbus.drive import ModbusDrive

    return ModbusDrive(_client(binding, ports), ports.clock, role, binding)


def _open_sensor(binding: IoBinding, ports: Ports, role: str) -> interfaces.PartSensor:
    from instruments.modbus.io_module import ModbusPartSensor

    return ModbusPartSensor(_client(binding, ports), binding)


def _open_ejector(binding: IoBinding, ports: Ports, role: str) -> interfaces.Ejector:
    from instruments.modbus.io_module import ModbusEjector

    return ModbusEjector(_client(binding, ports), binding)


DRIVER = Driver(
    {
        "heaters": Opener(HeatersBinding, _open_heaters),
        "gauge": Opener(GaugeBinding, _open_gauge),
        "drive": Opener(DriveBinding, _open_drive),
        "part sensor": Opener(IoBinding, _open_sensor),
        "ejector": Opener(IoBinding, _open_ejector),
    },
    "check the wiring, and compare 'baud', 'parity', 'framing', the unit and the registers with the device's own menu",
)
