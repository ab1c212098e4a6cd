"""Polymers, pigments, fillers and water: the constants that recipes refer to."""

from functools import cache
from pathlib import Path

from instruments.files.document import Document
from instruments.files.schema import NonNegative, Positive, Schema

Band = tuple[Positive, Positive, NonNegative]
"""Centre in nm, full width at half height in nm, and height in 1/cm."""


class Polymer(Schema):
    source: str
    refractive_index: Positive
    density_g_cm3: Positive
    floor_per_cm: NonNegative
    """Absorption between the bands."""
    yellowing_per_cm: NonNegative
    """Absorption at 400 nm by the tail of the ultraviolet edge."""
    haze_per_cm: NonNegative
    """Scattering at 550 nm by crystallites or a rubber phase."""
    bands: tuple[Band, ...]


class Additive(Schema):
    """Coefficients are for 1 % by mass, and at 550 nm."""

    source: str
    density_g_cm3: Positive
    grey_absorption_per_cm: NonNegative = 0
    scattering_per_cm: NonNegative = 0
    scattering_exponent: NonNegative = 1
    bands: tuple[Band, ...] = ()


class Constituents(Schema):
    polymers: dict[str, Polymer]
    pigments: dict[str, Additive]
    fillers: dict[str, Additive]
    water: Additive

    @property
    def additives(self) -> dict[str, Additive]:
        return {**self.pigments, **self.fillers, "water": self.water}


@cache
def constituents() -> Constituents:
    document = Document(Path(__file__).with_name("constituents.yaml"))
    return document.validate(Constituents, document.data)
