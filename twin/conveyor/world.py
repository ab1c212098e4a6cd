"""What a scenario may say about the conveyor station's world. The paper gives no figures, so all are assumed."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from instruments.errors import InvalidValue
from instruments.files.schema import Percent, Scale, Schema

Parts = Annotated[float, Field(ge=0, le=1e6)]
Reflectance = Annotated[float, Field(ge=0.01, le=0.95)]
Wear = Annotated[float, Field(ge=0, le=3)]


class Mix(Schema):
    """Parts by number, named by finish and polymer. The defaults add up to the paper's 104 PET items in 300."""

    clear_pet: Parts = 96
    opaque_pet: Parts = 3
    sleeved_pet: Parts = 5
    natural_hdpe: Parts = 72
    opaque_hdpe: Parts = 72
    sleeved_hdpe: Parts = 4
    natural_pp: Parts = 18
    opaque_pp: Parts = 26
    clear_pp: Parts = 2
    clear_ps: Parts = 1
    clear_pvc: Parts = 1

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if not sum(dict(self).values()):
            raise InvalidValue("every part is zero")
        return self

    def of_class(self, is_pet: bool) -> Mix:
        """Its PET, or the rest. A class that it lacks comes from the default mix."""
        own = {kind: parts * (kind.endswith("_pet") == is_pet) for kind, parts in self}
        return Mix(**own) if any(own.values()) else Mix().of_class(is_pet)


class Difficulty(Schema):
    """Calibrated so that the paper's method scores about what the paper reports."""

    lamp_width_mm: Annotated[float, Field(ge=15, le=400)] = 60
    """A wider lamp gives dimmer highlights."""
    hood_pct: Annotated[float, Field(ge=0, le=100)] = 35
    """The share of the light that comes from the hood, and so gives none."""
    dents: Wear = 1
    dirt: Wear = 1
    labelled_pct: Percent = 85
    tinted_pct: Percent = 25
    """Of clear walls."""
    white_pct: Percent = 45
    """Of opaque walls."""
    liquid_pct: Percent = 15
    """The share of items with some left inside."""


class BeltWorld(Schema):
    reflectance: tuple[Reflectance, Reflectance, Reflectance] = (0.085, 0.09, 0.092)
    """Red, green and blue."""
    gap_mm: Annotated[float, Field(ge=10, le=100_000)] = 250
    """The mean between items that do not touch. The feeder follows the belt's speed."""
    touching_pct: Annotated[float, Field(ge=0, le=90)] = 8
    slip_pct: Annotated[float, Field(ge=0, le=10)] = 1.5
    """How much slower than the belt an item moves at 1 m/s, on average. It grows with the root of the speed."""


class LightWorld(Schema):
    flicker_pct: Annotated[float, Field(ge=0, le=50)] = 3
    """Amplitude at 100 Hz."""
    shadows_per_min: Annotated[float, Field(ge=0, le=60)] = 2
    shadow_pct: Annotated[float, Field(ge=0, le=95)] = 30
    """The light that a passer-by takes away."""


class CameraWorld(Schema):
    noise_scale: Scale = 1
    exposure_ms: Annotated[float, Field(ge=0.05, le=30)] = 1.5
    """The gain makes up for it, so a shorter one trades blur for noise."""
    latency_ms: Annotated[float, Field(ge=0, le=2000)] = 30
    """From the exposure until the frame arrives."""
    jpeg_quality: Annotated[int, Field(ge=10, le=100)] = 85


class EjectorWorld(Schema):
    valve_delay_ms: Annotated[float, Field(ge=0, le=1000)] = 12
    nozzle_diameter_mm: Annotated[float, Field(ge=0.5, le=20)] = 4
    supply_bar: Annotated[float, Field(ge=0.5, le=16)] = 6
    """Above the atmosphere."""
    reservoir_l: Annotated[float, Field(ge=0.1, le=10_000)] = 5
    compressor_l_min: Annotated[float, Field(ge=0, le=100_000)] = 60
    """Of free air."""


class ConveyorWorld(Schema):
    noise_scale: Scale = 1
    """On the camera's shot and read noise."""
    mix: Mix = Mix()
    difficulty: Difficulty = Difficulty()
    belt: BeltWorld = BeltWorld()
    light: LightWorld = LightWorld()
    camera: CameraWorld = CameraWorld()
    ejector: EjectorWorld = EjectorWorld()
