"""The materials that can be fed, as melts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from instruments.melt.layout import FRESH_GRADE_MARK
from instruments.readings import Floats
from instruments.streams import HARDWARE, Streams
from twin.materials.catalogue import EVERY_SHELF, load_catalogue
from twin.materials.coefficients import POLYMER_LORENTZ_FRACTION, WAVELENGTH_NM, additive_per_cm
from twin.materials.constituents import constituents, melt_constants
from twin.materials.library import MeasuredLibrary, read_library
from twin.materials.recipe import Recipe
from twin.melt.world import MeltWorld
from twin.physics.bands import band_sum
from twin.physics.rheology import Rheology

SHIFT_PER_CM = np.arange(0.0, 2200.0, 1.0)
"""The grid on which the twin computes Raman light."""

# All assumed.
NIR_SHIFT_NM_K, NIR_BROADENING_K = 0.008, 8e-4
RAMAN_LORENTZ_FRACTION = 0.6
FLUORESCENCE_PEAK_PER_CM, FLUORESCENCE_WIDTH_PER_CM = (300.0, 250.0), 1900.0
"""The peak is the mean and the standard deviation between materials."""
FRESH_MFI_SPAN, FRESH_FLUORESCENCE_SPREAD, FRESH_DROPLET_SPREAD = 1.0, 0.6, 0.15
"""Of the logarithms. The span is that of the paper's grades."""
PELLET_SCATTERING_PER_CM = 3.0
"""Turns a measured reflectance into an absorption."""
MEASURED_INDEX_SPREAD = 0.03

ROOM_C, LATTICE_K = 23.0, 10


@dataclass(frozen=True, eq=False)
class Melt:
    family: str
    """Grades of one family are one component of a blend."""
    rheology: Rheology
    refractive_index: float
    droplet_scale: float
    absorption_per_cm: Callable[[float], Floats]
    """At a temperature in degrees Celsius, on `WAVELENGTH_NM`."""
    scattering_per_cm: Floats
    raman: Floats
    """On `SHIFT_PER_CM`, against the strongest band of PP."""
    fluorescence: Floats
    properties: Mapping[str, Any]
    """For the report."""


class Stock:
    """A name with FRESH_GRADE_MARK stands for another grade of that material, drawn when it is first fed."""

    def __init__(self, world: MeltWorld, streams: Streams) -> None:
        self._library = read_library(world.library) if world.library else None
        self._recipes = {} if world.library else load_catalogue(world.materials, EVERY_SHELF)
        self.names = list(self._library.scans if self._library else self._recipes)
        self._streams = streams
        self._band_spread = world.difficulty.band_spread_pct / 100
        self._melts: dict[str, Melt] = {}

    def described(self, names: Iterable[str]) -> dict[str, Any]:
        return {
            name: {"grade_of": self.base_of(name), "family": self[name].family, **self[name].properties}
            for name in names
        }

    def base_of(self, name: str) -> str:
        return name if name in self.names else name.rpartition(FRESH_GRADE_MARK)[0]

    def __getitem__(self, name: str) -> Melt:
        if name not in self._melts:
            # A named grade is the same from seed to seed, so that a stored model still fits it.
            base = self.base_of(name)
            rng = (HARDWARE if name == base else self._streams).generator(name)
            if self._library:
                self._melts[name] = _measured(self._library, base, None if name == base else rng)
            else:
                recipe = self._recipes[base] if name == base else _another_grade(self._recipes[base], rng)
                self._melts[name] = _computed(recipe, self._band_spread, rng)
        return self._melts[name]


def _another_grade(recipe: Recipe, rng: np.random.Generator) -> Recipe:
    main = recipe.main_polymer
    polymers = dict(recipe.polymers)
    if most_pct := melt_constants()[main].comonomer_pct:
        both_pct, comonomer = polymers[main] + polymers.get("PE", 0), rng.uniform(0, most_pct / 100)
        polymers |= {main: both_pct * (1 - comonomer), "PE": both_pct * comonomer}
    return recipe.model_copy(
        update={
            "polymers": polymers,
            "mfi_g_10min": _rheology(recipe).mfi_g_10min * np.exp(FRESH_MFI_SPAN * rng.uniform(-1, 1)),
            "fluorescence": recipe.fluorescence * rng.lognormal(0, FRESH_FLUORESCENCE_SPREAD),
            "droplet_scale": recipe.droplet_scale * rng.lognormal(0, FRESH_DROPLET_SPREAD),
        }
    )


def _rheology(recipe: Recipe) -> Rheology:
    constants = melt_constants()
    main = constants[recipe.main_polymer]
    resin_cm3_g = sum(pct / 100 / constants[name].density_g_cm3 for name, pct in recipe.polymers.items())
    swelling_cm3_g = recipe.resin_fraction * resin_cm3_g - recipe.resin_volume_cm3_g
    return Rheology(
        recipe.mfi_g_10min or main.usual_mfi_g_10min,
        *main.flow_test,
        1 / (1 / recipe.density_g_cm3 + swelling_cm3_g),
        main.flow_energy_kj_mol,
        max(constants[name].solid_below_c for name in recipe.polymers),
    )


def _computed(recipe: Recipe, band_spread: float, rng: np.random.Generator) -> Melt:
    """Tacticity, chain ends and stabilisers make each band of a grade a little higher or lower."""
    rheology, nir_bands, raman_bands, floor_per_cm = _rheology(recipe), [], [], 0.0
    for name, pct in recipe.polymers.items():
        solid, melt = constituents().polymers[name], melt_constants()[name]
        g_cm3 = pct / 100 * recipe.resin_fraction * rheology.density_g_cm3
        floor_per_cm += solid.floor_per_cm * g_cm3 / solid.density_g_cm3
        nir_bands.append(np.multiply(solid.bands, (1, 1, g_cm3 / solid.density_g_cm3)))
        raman_bands.append(np.multiply(melt.raman_bands, (1, 1, melt.raman_strength * g_cm3 / melt.density_g_cm3)))
    peak_per_cm, nir, raman = rng.normal(*FLUORESCENCE_PEAK_PER_CM), np.vstack(nir_bands), np.vstack(raman_bands)
    for bands in (nir, raman):
        bands[:, 2] *= rng.lognormal(0, band_spread, len(bands))
    additives = np.sum([pct * np.array(additive_per_cm(name)) for name, pct in recipe.additives_pct.items()], axis=0)
    absorption, scattering = additives * rheology.density_g_cm3 / recipe.density_g_cm3
    return Melt(
        recipe.main_polymer,
        rheology,
        recipe.refractive_index,
        recipe.droplet_scale,
        _heated(nir, floor_per_cm + absorption),
        scattering,
        band_sum(SHIFT_PER_CM, raman, RAMAN_LORENTZ_FRACTION),
        recipe.fluorescence * band_sum(SHIFT_PER_CM, [(peak_per_cm, FLUORESCENCE_WIDTH_PER_CM, 1)], 0),
        {"mfi_g_10min": rheology.mfi_g_10min, "fluorescence": recipe.fluorescence, "polymers": recipe.polymers},
    )


def _heated(bands: Floats, background_per_cm: Floats) -> Callable[[float], Floats]:
    """Heat moves each band to longer wavelengths, and widens it at the same area."""

    @cache
    def on_lattice(node: float) -> Floats:
        rise_k = node * LATTICE_K - ROOM_C
        widening = 1 + NIR_BROADENING_K * rise_k
        hot = bands * (1, widening, 1 / widening) + (NIR_SHIFT_NM_K * rise_k, 0, 0)
        return background_per_cm + band_sum(WAVELENGTH_NM, hot, POLYMER_LORENTZ_FRACTION)

    def absorption_per_cm(temperature_c: float) -> Floats:
        node, beyond = divmod(temperature_c / LATTICE_K, 1)
        return (1 - beyond) * on_lattice(node) + beyond * on_lattice(node + 1)

    return absorption_per_cm


def _measured(library: MeasuredLibrary, name: str, fresh: np.random.Generator | None) -> Melt:
    """The bands are the solid's, at every temperature, and it flows as PP does. A fresh grade is a held-back row."""
    rows = [fresh.choice(library.held_back_rows(name))] if fresh else list(library.taught_rows(name))
    reflectance = np.interp(WAVELENGTH_NM, library.wavelength_nm, library.scans[name][rows].mean(axis=0))
    reflectance = (reflectance / max(1, reflectance.max())).clip(0.01)
    absorption = PELLET_SCATTERING_PER_CM * (1 - reflectance) ** 2 / (2 * reflectance)
    like, family = Recipe(polymers={"PP": 100}), library.families[name]
    index = HARDWARE.generator(family).normal(like.refractive_index, MEASURED_INDEX_SPREAD)
    dark = np.zeros_like(SHIFT_PER_CM)
    return Melt(family, _rheology(like), index, 1, lambda _: absorption, np.zeros_like(absorption), dark, dark, {})
