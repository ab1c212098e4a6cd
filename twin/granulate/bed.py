"""Pellets in the sample frame, and what a spot that moves over them sees.

The 6 mm frame holds two layers on a steel floor. Each pellet under the spot adds its own light, so a mixture
is a draw of a few dozen pellets, and not a sum of absorbances. The constants here are assumed.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from instruments.granulate.layout import FRAME_SIDE_MM, SENSORS, SPOT_DIAMETER_MM
from instruments.readings import Complexes, Floats, Ints
from twin.granulate.stock import Lot
from twin.granulate.world import Difficulty
from twin.materials.coefficients import WAVELENGTH_NM
from twin.physics.layers import among_neighbours, over
from twin.physics.surfaces import steel_reflectance

STEEL = 0.45 * steel_reflectance(WAVELENGTH_NM)
"""Brushed steel mirrors the rest away from the fibres, which stand 40 degrees from the lamp."""
GAP_FRACTION = 0.15
GAP_ILLUMINATION = 0.5
KEPT_UNDER_SPOT = 0.8
"""Of light that passes through a pellet, the part that is not piped sideways out of view."""
RECAPTURED = 0.25
PROBE_DISTANCE_MM = 45.0  # from the paper
COLOUR_SHIFT_PER_MM = 0.004
"""A reflector's beam is not equally white at every distance. Relative, for each 1000 nm."""
SPOT_EDGE_MM = 2.0
FIBRE_PARALLAX = 0.3
"""The two fibres look from slightly different sides, so this part of a shadow or glint is their own."""
_WAVE_COUNT = 6
_SHARED_BY_FIBRES = np.sqrt(1 - FIBRE_PARALLAX**2)
_FROM_1000_NM = WAVELENGTH_NM / 1000 - 1
_THROUGH_GAPS = GAP_FRACTION * GAP_ILLUMINATION * STEEL


class Filling:
    """The lots in the frame, with a row for each kind of pellet."""

    def __init__(self, lots: Sequence[Lot], is_measured: bool) -> None:
        self.lots = lots
        self.is_measured = is_measured
        kind_counts = [len(lot.reflectance) for lot in lots]
        self.lot_of_kind = np.repeat(np.arange(len(lots)), kind_counts)
        self.reflectance = np.concatenate([lot.reflectance for lot in lots])
        self.transmittance = np.concatenate([lot.transmittance for lot in lots]) * KEPT_UNDER_SPOT
        self.surface = np.repeat([lot.surface_reflectance for lot in lots], kind_counts)
        self.glint = np.repeat([lot.glint for lot in lots], kind_counts)
        self.on_steel = over(self.reflectance + self.surface[:, None], self.transmittance, STEEL)
        self.brightness = self.on_steel.mean(axis=1) - self.surface


class PelletBed:
    """One random arrangement of a filling."""

    def __init__(self, filling: Filling, mass_shares: Floats, world: Difficulty, rng: np.random.Generator) -> None:
        self._filling = filling
        area_shares = mass_shares / [lot.layer_kg_m2 for lot in filling.lots]
        area_shares /= area_shares.sum()
        self._pitch_mm = float(area_shares @ [lot.diameter_mm for lot in filling.lots])
        self._reach = int(np.ceil((SPOT_DIAMETER_MM + SPOT_EDGE_MM) / 2 / self._pitch_mm))
        self._side = int(FRAME_SIDE_MM / self._pitch_mm) + 2 * self._reach + 2
        sites = self._side**2

        kind_shares = (area_shares / np.bincount(filling.lot_of_kind))[filling.lot_of_kind]
        self._top, self._bottom = np.searchsorted(np.cumsum(kind_shares)[:-1], rng.random((2, sites)), "right")
        self._jitter_mm = (rng.uniform(-0.3, 0.3, (sites, 2)) * self._pitch_mm).view(complex)[:, 0]
        self._normals = rng.standard_normal((1 + len(SENSORS), 2, sites), dtype=np.float32)
        self._wave_per_mm = rng.normal(0, 2 * np.pi / 60, (2, _WAVE_COUNT))
        self._wave_phase = rng.uniform(0, 2 * np.pi, _WAVE_COUNT)
        # A measured scan already holds its own shadows and distance.
        self._shadow = 0.0 if filling.is_measured else world.shadow
        self._height_mm = 0.0 if filling.is_measured else world.height_mm

    def view(self, track_mm: Floats, sensor_index: int, band: slice) -> tuple[Floats, Floats]:
        """Mean reflectance along a track in the frame's coordinates, and the brightness at each of its points."""
        filling = self._filling
        sites, seen = self._under_spot(track_mm)
        top, kind_count = self._top[sites], len(filling.surface)
        normals = self._normals.take(sites, axis=2)
        shadow, glint = _SHARED_BY_FIBRES * normals[0] + FIBRE_PARALLAX * normals[1 + sensor_index]
        height_mm = np.sin(track_mm.dot(self._wave_per_mm) + self._wave_phase).sum(axis=1)
        height_mm *= self._height_mm * math.sqrt(2 / _WAVE_COUNT)
        nearness = (PROBE_DISTANCE_MM / (PROBE_DISTANCE_MM - height_mm)) ** 2
        lit = seen * nearness[:, None] * _unit_mean_lognormal(shadow, self._shadow)
        mirrored = lit * filling.surface[top] * _unit_mean_lognormal(glint, filling.glint[top])
        brightness = (lit * filling.brightness[top] + mirrored).sum(axis=1)

        all_lit, point_count = float(lit.sum()), len(track_mm)
        top_shares = np.bincount(top.ravel(), lit.ravel(), kind_count) / all_lit
        if filling.is_measured:
            return top_shares @ filling.reflectance[:, band], brightness
        bottom_shares = np.bincount(self._bottom[sites].ravel(), seen.ravel(), kind_count) / point_count
        body = bed_reflectance(filling, top_shares, bottom_shares, band)
        reflectance = body * (all_lit / point_count) + (1 - GAP_FRACTION) * mirrored.sum() / point_count
        colour = 1 + COLOUR_SHIFT_PER_MM * height_mm.sum() / point_count * _FROM_1000_NM[band]
        return reflectance * colour, brightness

    def _under_spot(self, track_mm: Floats) -> tuple[Ints, Floats]:
        """The sites around each point, and each one's share of the view from there. A place is x + iy."""
        steps, places = _neighbours(self._reach, self._side)
        cell = np.rint(track_mm / self._pitch_mm)
        sites = (cell[:, :1] * self._side + cell[:, 1:]).astype(int) + steps
        from_cell_mm = np.ascontiguousarray(track_mm - cell * self._pitch_mm).view(complex)
        distance_mm = np.abs(self._jitter_mm[sites] + places * self._pitch_mm - from_cell_mm)
        inside_mm = np.maximum((SPOT_DIAMETER_MM + SPOT_EDGE_MM) / 2 - distance_mm, 0.0)
        seen = np.minimum(inside_mm, SPOT_EDGE_MM)
        return sites, seen / seen.sum(axis=1, keepdims=True)


@cache
def _neighbours(reach: int, side: int) -> tuple[Ints, Complexes]:
    """The sites around the first cell, and where they lie from it, in pitches."""
    across, along = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    return (across + reach) * side + along + reach, across + 1j * along


def bed_reflectance(filling: Filling, top_shares: Floats, bottom_shares: Floats, band: slice) -> Floats:
    """Light from inside an evenly lit bed, given each kind's share of the two layers."""
    below = (1 - GAP_FRACTION) * (bottom_shares @ filling.on_steel[:, band]) + _THROUGH_GAPS[band]
    (kinds,) = top_shares.nonzero()
    top = top_shares[kinds].dot(over(filling.reflectance[kinds, band], filling.transmittance[kinds, band], below))
    return among_neighbours((1 - GAP_FRACTION) * top + GAP_FRACTION * GAP_ILLUMINATION * below, RECAPTURED)


def _unit_mean_lognormal(normal: Floats, sigma: Floats | float) -> Floats:
    return np.exp(sigma * normal - sigma**2 / 2)
