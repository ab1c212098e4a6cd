"""What the world of every station that sees materials through spectrometers has."""

from typing import Self

from pydantic import model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import InputFile, Scale, Schema
from twin.devices.spectrometer import SpectrometerWorld


class SpectralWorld(Schema):
    noise_scale: Scale = 1
    """On the shot and read noise of every spectrometer."""
    materials: InputFile | None = None
    """Recipes to add to the catalogue."""
    library: InputFile | None = None
    """Measured reflectance to use in place of the catalogue."""

    @model_validator(mode="after")
    def _one_source_of_materials(self) -> Self:
        if self.library and self.materials:
            raise InvalidValue("a library replaces the catalogue, so 'materials' would go unused", "materials")
        return self

    def scaled(self, sensor: SpectrometerWorld) -> SpectrometerWorld:
        return sensor.model_copy(update={"noise_scale": sensor.noise_scale * self.noise_scale})
