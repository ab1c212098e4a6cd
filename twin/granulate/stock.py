"""Lots of granulate, with optics computed from a recipe or taken from measurements."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from instruments.readings import Floats
from instruments.streams import Streams
from twin.granulate.world import Difficulty
from twin.materials.coefficients import WAVELENGTH_NM, draw_pellets
from twin.materials.library import MeasuredLibrary
from twin.materials.recipe import Recipe
from twin.physics.layers import fresnel_reflectance, pellet

PELLET_KINDS = 24
"""Each pellet in a bed is one of this many, drawn from its lot."""

# How much of `Difficulty.glint` each surface shows. Assumed. A cylinder mirrors the lamp along a line, so
# more often and less brightly than a lens does.
_GLINT_BY_FINISH = {"glossy": 1.0, "satin": 0.55, "matt": 0.25}
_GLINT_BY_SHAPE = {"cylinder": 0.85, "ellipsoid": 1.0}
_UNKNOWN_DIAMETER_MM = 3.0


@dataclass(frozen=True, eq=False)
class Lot:
    reflectance: Floats
    """From inside each kind of pellet, one a row. For a measured lot, whole scans of a bed."""
    transmittance: Floats
    surface_reflectance: float
    glint: float
    diameter_mm: float
    layer_kg_m2: float


class Stock(Protocol):
    is_measured: bool

    def sample(self, material: str, lot: int) -> Lot:
        """One of the numbered lots that are kept for teaching."""

    def delivery(self, material: str, number: int) -> Lot:
        """A lot that no teaching has used."""


class ComputedStock:
    is_measured = False

    def __init__(self, recipes: dict[str, Recipe], world: Difficulty, streams: Streams) -> None:
        self._recipes = recipes
        self._world = world
        self._streams = streams

    def sample(self, material: str, lot: int) -> Lot:
        return self._draw(material, f"sample.{lot}")

    def delivery(self, material: str, number: int) -> Lot:
        return self._draw(material, f"delivery.{number}")

    def _draw(self, material: str, name: str) -> Lot:
        recipe, world = self._recipes[material], self._world
        rng = self._streams.generator(f"{material}.{name}")
        pellets = draw_pellets(recipe, rng, PELLET_KINDS, world.lot_variation, world.pellet_variation)
        reflectance, transmittance = pellet(
            pellets.absorption_per_cm,
            pellets.scattering_per_cm,
            pellets.thickness_cm,
            recipe.refractive_index,
        )
        return Lot(
            reflectance,
            transmittance,
            fresnel_reflectance(recipe.refractive_index),
            world.glint * _GLINT_BY_FINISH[recipe.finish] * _GLINT_BY_SHAPE[recipe.shape],
            recipe.diameter_mm,
            recipe.layer_kg_m2,
        )


class MeasuredStock:
    """Each measured row is one filling of the frame, so it counts as a lot."""

    is_measured = True

    def __init__(self, library: MeasuredLibrary) -> None:
        self._library = library

    def sample(self, material: str, lot: int) -> Lot:
        return self._lot(material, self._library.taught_rows(material), lot)

    def delivery(self, material: str, number: int) -> Lot:
        return self._lot(material, self._library.held_back_rows(material), number)

    def _lot(self, material: str, rows: range, number: int) -> Lot:
        scan = self._library.scans[material][rows[number % len(rows)]]
        reflectance = np.interp(WAVELENGTH_NM, self._library.wavelength_nm, scan)[None]
        return Lot(reflectance, np.zeros_like(reflectance), 0.0, 0.0, _UNKNOWN_DIAMETER_MM, 1.0)
