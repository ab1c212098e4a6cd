"""The driver `obp` in a bench file."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.binding import Binding, Driver, LinkAddress, Opener, PartOf, Ports, SerialBinding
from instruments.errors import InvalidValue
from instruments.files.schema import Positive, Schema
from instruments.obp.driver import ObpSpectrometer
from instruments.obp.profiles import HDX, QE_PRO, STS, ObpProfile

MODELS = {"sts": STS, "hdx": HDX, "qe-pro": QE_PRO}


class Sensor(Schema):
    """Of a model that has no profile."""

    pixel_count: Annotated[int, Field(ge=16, le=16384)]
    full_scale_counts: Annotated[int, Field(ge=255, le=65535)]
    min_integration_s: Positive
    max_integration_s: Positive
    averages_on_device: bool = False


class ObpBinding(SerialBinding):
    model: Literal["sts", "hdx", "qe-pro"] | None = None
    sensor: Sensor | None = None
    checksum: bool = True

    @model_validator(mode="after")
    def _described_once(self) -> Self:
        if (self.model is None) == (self.sensor is None):
            raise InvalidValue(f"give either 'model' ({', '.join(MODELS)}) or 'sensor'")
        return self

    @property
    def profile(self) -> ObpProfile:
        return ObpProfile(**vars(self.sensor)) if self.sensor else MODELS[str(self.model)]


class LampLine(Binding):
    address: LinkAddress


def _open(binding: ObpBinding, ports: Ports, role: str) -> ObpSpectrometer:
    link = ports.link(binding.address, binding.baud)
    return ObpSpectrometer(link, ports.clock, binding.profile, role, binding.checksum, ports.recovered)


DRIVER = Driver(
    {"spectrometer": Opener(ObpBinding, _open), "lamp": PartOf("spectrometer", LampLine)},
    "check its power, its cable, 'baud' and 'model', and close any other program that uses it",
)
