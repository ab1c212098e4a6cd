"""What the world of every station that sees materials through spectrometers has."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import ValidationInfo, model_validator

from instruments.errors import InvalidValue
from instruments.files.document import Document
from instruments.files.schema import InputFile, Scale, Schema, anchored
from instruments.files.text import existing_file
from twin.devices.spectrometer import SpectrometerWorld
from twin.physics.detector import Detector


class CalibrationFile(Schema):
    """What `hil calibrate` writes, or a person from a data sheet."""

    version: Literal[1] = 1
    calibration_of: Literal["granulate", "melt"]
    source: str = ""
    world: dict[str, Any]


class SpectralWorld(Schema):
    STATION: ClassVar[str]
    DETECTORS: ClassVar[Mapping[str, Detector]]
    """By role, before the world's keys change them."""

    calibration: InputFile | None = None
    """The world starts from this file's values. They are copied in, so a recording does not need the file."""
    noise_scale: Scale = 1
    """On the shot and read noise of every spectrometer."""
    materials: InputFile | None = None
    """Recipes to add to the catalogue."""
    library: InputFile | None = None
    """Measured reflectance to use in place of the catalogue."""

    @model_validator(mode="before")
    @classmethod
    def _start_from_calibration(cls, section: Any, info: ValidationInfo) -> Any:
        written = _by_folded_key(section).get("calibration") if isinstance(section, dict) else None
        if not isinstance(written, str | Path):
            return section
        try:
            path = existing_file(anchored(Path(written), info))
        except InvalidValue as error:
            raise InvalidValue(str(error), "calibration") from error
        return _laid_over(cls.calibrated_by(Document(path)), section)

    @classmethod
    def calibrated_by(cls, document: Document) -> dict[str, Any]:
        """The keys that a calibration file sets."""
        file = document.validate(CalibrationFile, document.data)
        if file.calibration_of != cls.STATION:
            cause = f"this calibrates the {file.calibration_of} station, not the {cls.STATION} station"
            raise document.error(cause, "calibration_of")
        if "calibration" in _by_folded_key(file.world):
            raise document.error("a calibration cannot start from another", "world", "calibration")
        return document.validate(cls, file.world, "world").model_dump(exclude_unset=True)

    @model_validator(mode="after")
    def _workable_spectrometers(self) -> Self:
        for role in self.DETECTORS:
            try:
                self.detector(role)
            except InvalidValue as error:
                raise InvalidValue(str(error), role, *error.place) from error
        return self

    @model_validator(mode="after")
    def _one_source_of_materials(self) -> Self:
        if self.library and self.materials:
            raise InvalidValue("a library replaces the catalogue, so 'materials' would go unused", "materials")
        return self

    def detector(self, role: str) -> Detector:
        sensor: SpectrometerWorld = getattr(self, role)
        return sensor.applied_to(self.DETECTORS[role])

    def scaled(self, sensor: SpectrometerWorld) -> SpectrometerWorld:
        return sensor.model_copy(update={"noise_scale": sensor.noise_scale * self.noise_scale})


def _by_folded_key(section: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().casefold(): value for key, value in section.items()}


def _laid_over(below: dict[str, Any], own: dict[Any, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in _by_folded_key(own).items():
        is_section = isinstance(below.get(key), dict) and isinstance(value, dict | None)
        merged[key] = _laid_over(below[key], value or {}) if is_section else value
    return merged
