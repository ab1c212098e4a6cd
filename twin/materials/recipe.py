"""A material is a recipe."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from instruments.errors import InvalidValue, known_name
from instruments.files.schema import Percent, Scale, Schema, SharesPct
from twin.materials.constituents import constituents

MAX_ADDITIVES_PCT = 80

# Volume over the area seen from above, in diameters: a cylinder on its side, and a lens 0.85 as high as wide.
_MEAN_THICKNESS = {"cylinder": math.pi / 4, "ellipsoid": 2 / 3 * 0.85}


class Recipe(Schema):
    polymers: SharesPct
    """Shares of the resin, by mass."""
    grade: str = ""
    pigments: dict[str, Percent] = Field(default_factory=dict)
    """Per cent of the whole, by mass, as are fillers and moisture."""
    fillers: dict[str, Percent] = Field(default_factory=dict)
    moisture_pct: Annotated[float, Field(ge=0, le=15)] = 0.01
    haze_scale: Scale = 1
    """The grade's crystalline haze, against its polymer's usual one."""
    finish: Literal["glossy", "satin", "matt"] = "satin"
    shape: Literal["cylinder", "ellipsoid"] = "cylinder"
    diameter_mm: Annotated[float, Field(ge=1, le=6)] = 2.7
    lot_variation: Annotated[float, Field(ge=0, le=10)] = 1
    """How much its lots differ, against the usual."""
    mfi_g_10min: Annotated[float, Field(ge=0.05, le=2000)] | None = None
    """The melt flow index, at its main polymer's usual test conditions. Without it, that polymer's usual one."""
    fluorescence: Scale = 1
    """Under a 785 nm laser, against the usual."""
    droplet_scale: Annotated[float, Field(ge=0.1, le=10)] = 1
    """The size of the droplets in its molten blends, against the usual. A compatibiliser makes them smaller."""
    standard: bool = False
    """One of the materials that a station is taught when a scenario names none."""

    @field_validator("polymers", "pigments", "fillers")
    @classmethod
    def _known(cls, amounts: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        field = str(info.field_name)
        valid = getattr(constituents(), field)
        return {known_name(name, valid, field[:-1], name): amount for name, amount in amounts.items()}

    @model_validator(mode="after")
    def _mostly_polymer(self) -> Self:
        total_pct = sum(self.additives_pct.values())
        if total_pct > MAX_ADDITIVES_PCT:
            raise InvalidValue(f"additives make up {total_pct:g} %; the limit is {MAX_ADDITIVES_PCT} %")
        return self

    @property
    def additives_pct(self) -> dict[str, float]:
        return {**self.pigments, **self.fillers, "water": self.moisture_pct}

    @property
    def main_polymer(self) -> str:
        return max(self.polymers, key=self.polymers.__getitem__)

    @property
    def resin_fraction(self) -> float:
        return 1 - sum(self.additives_pct.values()) / 100

    @property
    def resin_volume_cm3_g(self) -> float:
        polymers = constituents().polymers
        return self.resin_fraction * sum(
            share / 100 / polymers[name].density_g_cm3 for name, share in self.polymers.items()
        )

    @property
    def density_g_cm3(self) -> float:
        additives = constituents().additives
        volume_cm3_g = sum(pct / 100 / additives[name].density_g_cm3 for name, pct in self.additives_pct.items())
        return 1 / (self.resin_volume_cm3_g + volume_cm3_g)

    @property
    def refractive_index(self) -> float:
        polymers = constituents().polymers
        return sum(share / 100 * polymers[name].refractive_index for name, share in self.polymers.items())

    @property
    def thickness_mm(self) -> float:
        return self.diameter_mm * _MEAN_THICKNESS[self.shape]

    @property
    def layer_kg_m2(self) -> float:
        """A pellet's mass over the area that it covers: this turns shares of a view into shares by mass."""
        return self.density_g_cm3 * self.thickness_mm
