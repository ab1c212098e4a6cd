"""Polymers, pigments, fillers and water: the constants that recipes refer to."""

from functools import cache

from instruments.files.schema import NonNegative, Positive, Schema
from twin.data_files import read_data

Band = tuple[Positive, Positive, NonNegative]
"""Centre in nm, full width at half height in nm, and height in 1/cm."""


class MeltConstants(Schema):
    density_g_cm3: Positive
    solid_below_c: Positive
    flow_test: tuple[Positive, Positive]
    """The temperature in degrees Celsius and the load in kg at which its melt flow index is measured."""
    usual_mfi_g_10min: Positive
    flow_energy_kj_mol: Positive
    comonomer_pct: NonNegative = 0
    """The most that one of its grades holds of ethylene units or of mineral oil. Both look like PE."""
    raman_strength: Positive
    """The height of its strongest Raman band against that of PP."""
    raman_bands: tuple[Band, ...]
    """Centre and full width in 1/cm, and height against the strongest."""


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
    return Constituents.model_validate(read_data("materials/constituents.yaml"))


class _Melts(Schema):
    polymers: dict[str, MeltConstants]


@cache
def melt_constants() -> dict[str, MeltConstants]:
    return _Melts.model_validate(read_data("materials/melts.yaml")).polymers
