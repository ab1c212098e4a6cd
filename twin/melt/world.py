"""What a scenario may say about the melt station's world."""

from types import MappingProxyType
from typing import Annotated, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import Scale, Schema, Spread
from twin.devices.lamp import LampWorld
from twin.devices.laser import LaserWorld
from twin.devices.spectrometer import SpectrometerWorld
from twin.melt.detectors import NIRQUEST512, QE65_PRO
from twin.world import SpectralWorld


class Difficulty(Schema):
    """Calibrated so that the paper's method scores about what the paper reports."""

    turbidity_per_cm: Annotated[float, Field(ge=0, le=200)] = 8
    """Scattering at 1200 nm by the droplets of equal volumes of PP and PS that are equally viscous."""
    morphology: Spread = 0.08
    """Standard deviation over an hour of the logarithm of the droplets' size."""
    flow_noise_pct: Spread = 1.5
    """Speckle from the moving melt, at each point of a NIR spectrum in one second."""
    ripple_pct: Spread = 0.5
    """Standard deviation over hours of the NIR probe's transmission, across the spectrum, as heat works on it."""
    band_spread_pct: Annotated[float, Field(ge=0, le=20)] = 5
    """Standard deviation of each band's height between the grades of a polymer."""
    fluorescence: Scale = 0.8
    """Of a usual grade, against the strongest Raman band of PP."""
    wall_skin: Spread = 0.15
    """How strongly the thinner melt gathers at the window, where a turbid blend's Raman light comes from."""


class ExtruderWorld(Schema):
    """All assumed: the paper gives the screw's diameter and speed, and no transition data."""

    output_g_rev: Annotated[float, Field(ge=0.01, le=10_000)] = 1.0
    """3 kg/h at the paper's 50 rpm."""
    hopper_kg: Annotated[float, Field(ge=0.001, le=1000)] = 0.03
    """Between the feeders and the screw."""
    hold_up_kg: Annotated[float, Field(ge=0.001, le=1000)] = 0.075
    """Between the hopper and the cell. Over the throughput, it is the mean residence time: 90 s."""
    mixed_pct: Annotated[float, Field(ge=1, le=90)] = 10
    """The part of the hold-up that is well mixed."""
    wall_pct: Annotated[float, Field(ge=1, le=90)] = 20
    """The part that clings to the metal. The rest moves as a plug."""
    wall_exchange: Annotated[float, Field(ge=0.01, le=5)] = 0.25
    """The flow through the wall's layer against the throughput, for equal viscosities."""
    feeder_error_pct: Spread = 0.1
    """Standard deviation over an hour of the share in a half-and-half blend."""
    die_diameter_mm: Annotated[float, Field(ge=0.5, le=100)] = 3
    heater_lag_s: Annotated[float, Field(ge=2, le=120)] = 30
    start_c: Annotated[float, Field(ge=-20, le=350)] | None = None
    """Of a barrel that is still hot when the twin starts."""
    ambient_c: Annotated[float, Field(ge=-20, le=60)] = 23

    @model_validator(mode="after")
    def _leaves_a_plug(self) -> Self:
        if self.mixed_pct + self.wall_pct >= 100:
            raise InvalidValue("mixed_pct and wall_pct must add up to less than 100")
        return self

    def throughput_kg_s(self, speed_rpm: float) -> float:
        return self.output_g_rev / 1000 * speed_rpm / 60

    def residence_s(self, speed_rpm: float) -> float:
        """The mean time from the feeders to the cell."""
        return (self.hopper_kg + self.hold_up_kg) / self.throughput_kg_s(speed_rpm)


class CooledSpectrometerWorld(SpectrometerWorld):
    temperature_c: Annotated[float, Field(ge=-40, le=80)] = -10  # assumed
    temperature_drift_k: Annotated[float, Field(ge=0, le=20)] = 0.05  # assumed


class MeltWorld(SpectralWorld):
    STATION = "melt"
    DETECTORS = MappingProxyType({"nir": NIRQUEST512, "raman": QE65_PRO})

    difficulty: Difficulty = Difficulty()
    extruder: ExtruderWorld = ExtruderWorld()
    lamp: LampWorld = LampWorld()
    laser: LaserWorld = LaserWorld()
    nir: CooledSpectrometerWorld = CooledSpectrometerWorld()
    raman: CooledSpectrometerWorld = CooledSpectrometerWorld()
