"""The melt station's part of a bench file."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import Schema
from instruments.modbus.maps import ControllerMap, Drive, Line, Unit


class Controllers(Line):
    """The zones' controllers and the pressure indicator share one line."""

    zone_units: tuple[Unit, Unit, Unit, Unit] = (1, 2, 3, 4)
    pressure_unit: Unit = 5
    zone_registers: ControllerMap = ControllerMap()
    pressure_registers: ControllerMap = ControllerMap()

    @model_validator(mode="after")
    def _one_device_a_unit(self) -> Self:
        if len({*self.zone_units, self.pressure_unit}) <= len(self.zone_units):
            raise InvalidValue("two devices on this line have the same unit")
        return self


class Screw(Drive):
    framing: Literal["rtu", "tcp"] = "tcp"


class MeltDevices(Schema):
    controllers: Controllers = Controllers()
    screw: Screw = Screw()
    stale_spectra: Annotated[int, Field(ge=0, le=5)] = 1
    """How many are discarded after a change of exposure or lamp."""
