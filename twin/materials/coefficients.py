"""From a recipe to the absorption and scattering of one lot's pellets."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from instruments.readings import Floats
from twin.materials.constituents import constituents
from twin.materials.recipe import Recipe
from twin.physics.bands import band_sum

WAVELENGTH_NM = np.arange(300.0, 1960.0, 2.0)
"""The grid on which the twin computes light."""

POLYMER_LORENTZ_FRACTION = 0.15
YELLOWING_DECAY_NM = 60.0  # assumed
HAZE_EXPONENT = 1.2  # assumed

# Relative standard deviations between lots, and between the pellets of a lot. All assumed.
SPREADS = {
    "blend": (0.015, 0.04),
    "additive": (0.02, 0.12),
    "water": (0.2, 0.2),
    "haze": (0.04, 0.2),
    "yellowing": (0.1, 0.2),
    "thickness": (0.02, 0.22),
}


@dataclass(frozen=True, eq=False)
class Pellets:
    """One pellet a row, on `WAVELENGTH_NM`."""

    absorption_per_cm: Floats
    scattering_per_cm: Floats
    thickness_cm: Floats


def draw_pellets(
    recipe: Recipe, rng: np.random.Generator, count: int, lot_scale: float, pellet_scale: float
) -> Pellets:
    """Draw one lot, and an even `count` of pellets from it."""

    def factor(kind: str) -> Floats:
        between_lots, between_pellets = SPREADS[kind]
        lot = rng.normal() * between_lots * lot_scale * recipe.lot_variation
        half = rng.normal(size=(count // 2, 1)) * between_pellets * pellet_scale
        # Mirrored pairs keep a few pellets from shifting the mean of the lot that they stand for.
        return np.exp(lot + np.concatenate([half, -half]))

    polymers = constituents().polymers
    shares = {name: share * factor("blend") for name, share in recipe.polymers.items()}
    resin_by_volume = recipe.resin_volume_cm3_g * recipe.density_g_cm3
    shares = {name: share / sum(shares.values()) * resin_by_volume for name, share in shares.items()}
    yellowing = sum(share * polymers[name].yellowing_per_cm for name, share in shares.items())
    haze = sum(share * polymers[name].haze_per_cm for name, share in shares.items())

    absorption = yellowing * factor("yellowing") * np.exp((400 - WAVELENGTH_NM) / YELLOWING_DECAY_NM)
    scattering = haze * recipe.haze_scale * factor("haze") * (550 / WAVELENGTH_NM) ** HAZE_EXPONENT
    for name, share in shares.items():
        absorption += share * polymer_absorption_per_cm(name)
    for name, nominal_pct in recipe.additives_pct.items():
        amount_pct = nominal_pct * factor("water" if name == "water" else "additive")
        additive_absorption, additive_scattering = additive_per_cm(name)
        absorption += amount_pct * additive_absorption
        scattering += amount_pct * additive_scattering
    return Pellets(absorption, scattering, recipe.thickness_mm / 10 * factor("thickness"))


@cache
def polymer_absorption_per_cm(name: str) -> Floats:
    polymer = constituents().polymers[name]
    return polymer.floor_per_cm + band_sum(WAVELENGTH_NM, polymer.bands, POLYMER_LORENTZ_FRACTION)


@cache
def additive_per_cm(name: str) -> tuple[Floats, Floats]:
    """Absorption and scattering by 1 % of it."""
    additive = constituents().additives[name]
    relative = 550 / WAVELENGTH_NM
    return (
        additive.grey_absorption_per_cm * relative + band_sum(WAVELENGTH_NM, additive.bands, 0),
        additive.scattering_per_cm * relative**additive.scattering_exponent,
    )
