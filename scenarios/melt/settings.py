"""What a scenario may tell the melt station's procedures."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import NonNegative, Percent, Positive, Schema
from instruments.melt import layout

MIN_RANGE = 150
"""In nm or in 1/cm."""

Temperature = Annotated[float, Field(ge=100, le=350)]


class MeltSettings(Schema):
    extruder: Literal["control", "observe"] = "control"
    """With `observe`, somebody else runs it, and its heaters and screw get no command."""
    nir_range_nm: tuple[Positive, Positive] | None = (1000, 1600)
    """The part of the sensor that is used, or null to leave the sensor out."""
    raman_range_per_cm: tuple[Positive, Positive] | None = (600, 1600)
    scan_s: Annotated[float, Field(ge=1, le=60)] = 6
    laser_w: Annotated[float, Field(ge=0.01, le=0.5)] = 0.4
    screw_rpm: Annotated[float, Field(ge=1, le=300)] = 50
    barrel_c: tuple[Temperature, Temperature, Temperature] = (190, 200, 210)  # assumed
    cell_c: Temperature = 210
    temperature_band_k: Annotated[float, Field(ge=2, le=30)] = 15
    """The screw stops when a zone is further than this from its set point."""
    soak_s: Annotated[float, Field(ge=0, le=7200)] = 300
    """Every zone must have been at temperature this long before the screw turns."""
    max_pressure_bar: Annotated[float, Field(gt=0, le=1000)] = 150
    min_pressure_bar: NonNegative = 2
    """Below this the cell is taken to be empty."""
    settle_s: Annotated[float, Field(ge=10, le=86_400)] = 600
    """From a change of feed until the old one has left the cell."""
    tolerance_pct: Annotated[float, Field(gt=0, le=50)] = 2
    target_pct: Percent | None = None
    """The blend's set point. Without one, the blend is held to the level at which it last settled."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.ranges:
            raise InvalidValue("at least one of nir_range_nm and raman_range_per_cm is needed")
        for key in ("nir_range_nm", "raman_range_per_cm"):
            if (span := getattr(self, key)) and span[1] - span[0] < MIN_RANGE:
                raise InvalidValue(f"a range must rise by {MIN_RANGE} or more", key)
        if self.min_pressure_bar >= self.max_pressure_bar:
            raise InvalidValue("min_pressure_bar must be less than max_pressure_bar", "min_pressure_bar")
        return self

    @property
    def is_observing(self) -> bool:
        return self.extruder == "observe"

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        spans = (self.nir_range_nm, self.raman_range_per_cm)
        return {sensor: span for sensor, span in zip(layout.SENSORS, spans, strict=True) if span}

    @property
    def set_points_c(self) -> dict[str, float]:
        return dict(zip(layout.ZONES, (*self.barrel_c, self.cell_c), strict=True))
