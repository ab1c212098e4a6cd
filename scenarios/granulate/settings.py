"""What a scenario may tell the granulate station's procedures."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import Positive, Schema
from instruments.granulate import layout

MIN_RANGE_NM = 150


class PaperSettings(Schema):
    """The network's training. The paper's own is 250 epochs at a constant 0.0002, in batches of 32."""

    epochs: Annotated[int, Field(ge=1, le=1000)] = 16
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.002
    one_cycle: bool = True
    batch_size: Annotated[int, Field(ge=1, le=1024)] = 64
    mixtures: Annotated[int, Field(ge=20, le=1000)] = 200
    """Simulated spectra of each pair to train on. A quarter as many are tested."""


class GranulateSettings(Schema):
    vis_range_nm: tuple[Positive, Positive] | None = (400, 1050)
    """The part of the sensor that is used, or null to leave the sensor out."""
    nir_range_nm: tuple[Positive, Positive] | None = (900, 1700)
    scan_s: Annotated[float, Field(ge=0.1, le=60)] = 2
    """A scan averages as many exposures as fit in this time."""
    averages: Annotated[int, Field(ge=1, le=100)] | None = None
    """Or the slower sensor averages this many, however long that takes. The paper takes 10."""
    max_integration_s: Annotated[float, Field(ge=0.01, le=10)] = 5
    white_level: Annotated[float, Field(ge=0.05, le=0.9)] = 0.35
    """The white reference's peak, as a fraction of full scale. The rest is room for a bright pellet."""
    speed_mm_s: Annotated[float, Field(ge=1, le=50)] = 20
    warm_up_s: Annotated[float, Field(ge=0, le=7200)] = 300
    rewarm_s: Annotated[float, Field(ge=0, le=7200)] = 20
    """The wait after the lamp was off for a dark reference."""
    reference_every_s: Annotated[float, Field(ge=10)] = 900
    settle_s: Annotated[float, Field(ge=0, le=7200)] = 2
    """On hardware, scans are scored from this long after the operator has confirmed a feed."""
    frame_corner_mm: tuple[float, float] = layout.FRAME_CORNER_MM
    white_tile_mm: tuple[float, float] = layout.WHITE_TILE_CENTRE_MM
    clean_below_pct: Annotated[float, Field(gt=0, le=50)] = 0.5
    """After a change, residue under this share should be called clean."""
    dirty_above_pct: Annotated[float, Field(gt=0, le=50)] = 2
    """And residue over this share must not be."""
    paper: PaperSettings = PaperSettings()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.ranges_nm:
            raise InvalidValue("at least one of vis_range_nm and nir_range_nm is needed")
        for sensor, (low_nm, high_nm) in self.ranges_nm.items():
            if high_nm - low_nm < MIN_RANGE_NM:
                raise InvalidValue(f"a range must rise by {MIN_RANGE_NM} nm or more", f"{sensor}_range_nm")
        for key, size_mm in (("frame_corner_mm", layout.FRAME_SIDE_MM), ("white_tile_mm", 0)):
            if not all(0 <= value_mm <= layout.TRAVEL_MM - size_mm for value_mm in getattr(self, key)):
                raise InvalidValue(f"this lies outside the stage's travel of {layout.TRAVEL_MM:g} mm", key)
        if self.clean_below_pct >= self.dirty_above_pct:
            raise InvalidValue("clean_below_pct must be less than dirty_above_pct", "clean_below_pct")
        return self

    @property
    def ranges_nm(self) -> dict[str, tuple[float, float]]:
        return {sensor: span for sensor in layout.SENSORS if (span := getattr(self, f"{sensor}_range_nm"))}
