"""The light that the twin's own stations send to a spectrometer, with nothing random in it."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np

from hil.calibration.observed import Feed
from instruments.melt.layout import FRESH_GRADE_MARK
from instruments.readings import Floats
from instruments.streams import Streams
from scenarios.melt.settings import MeltSettings
from twin.devices.lamp import LampWorld
from twin.granulate.bed import GAP_FRACTION, Filling, bed_reflectance
from twin.granulate.probe import PHOTONS_S
from twin.granulate.stock import PELLET_KINDS, ComputedStock
from twin.granulate.world import Difficulty
from twin.materials.catalogue import EVERY_SHELF, load_catalogue
from twin.materials.coefficients import WAVELENGTH_NM
from twin.materials.constituents import constituents
from twin.materials.recipe import Recipe
from twin.melt.cell import RAMAN_GRID_NM
from twin.melt.rig import MeltRig
from twin.melt.transport import VOID
from twin.melt.world import MeltWorld
from twin.physics.radiation import planck_photons
from twin.physics.surfaces import ptfe_reflectance
from twin.plant import Plant

STREAMS = Streams(0, "calibration.")
"""Apart from every run's streams, so that no lot or grade here is one that was recorded."""
LOTS, GRADES = 16, 60
POLYETHYLENES = ("hdpe", "ldpe", "lldpe")


class Optics(Protocol):
    grid_nm: Floats
    white: Floats | None
    """Photons a second, as is a sample. None if the sensor takes no white reference."""
    has_speckle: bool

    def sample(self, feed: Feed) -> Floats | None:
        """The nominal material in the first row, and other lots or grades below it. None if it is unknown."""


def optics_of(station: str, role: str, settings: Mapping[str, float], materials: Path | None) -> Optics:
    return _Cell(role, MeltSettings.model_validate(settings), materials) if station == "melt" else _Bed(role, materials)


def _spelt(name: str, known: Collection[str]) -> str | None:
    folded = "pe" if name.casefold() in POLYETHYLENES else name.casefold()
    return next((each for each in known if each.casefold() in (name.casefold(), folded)), None)


class _Bed:
    grid_nm = WAVELENGTH_NM
    has_speckle = False

    def __init__(self, role: str, materials: Path | None) -> None:
        self._lamp = PHOTONS_S[role] * planck_photons(WAVELENGTH_NM, LampWorld().temperature_k)
        self.white: Floats | None = self._lamp * ptfe_reflectance(WAVELENGTH_NM)
        # A polymer's name says nothing of the colour, which is all that a VIS sensor sees.
        polymers = constituents().polymers if role == "nir" else {}
        self._recipes = load_catalogue(materials, EVERY_SHELF)
        self._recipes |= {name: Recipe(polymers={name: 100}) for name in polymers if name not in self._recipes}
        self._stock = ComputedStock(self._recipes, Difficulty(), STREAMS)

    def sample(self, feed: Feed) -> Floats | None:
        if len(feed) != 1 or not (name := _spelt(feed[0][0], self._recipes)):
            return None
        even = np.full(PELLET_KINDS, 1 / PELLET_KINDS)
        lots = np.array(
            [
                bed_reflectance(Filling([lot], False), even, even, slice(None))
                + (1 - GAP_FRACTION) * lot.surface_reflectance
                for lot in (self._stock.sample(name, number) for number in range(LOTS))
            ]
        )
        return self._lamp * np.vstack([lots.mean(axis=0), lots])


class _Cell:
    def __init__(self, role: str, settings: MeltSettings, materials: Path | None) -> None:
        self.grid_nm = RAMAN_GRID_NM if role == "raman" else WAVELENGTH_NM
        self.has_speckle = role == "nir"
        self._role, self._settings, self._materials = role, settings, materials
        self._names = list(load_catalogue(materials, EVERY_SHELF))
        self._rig = cache(self._steady_rig)
        self.white = self._light({VOID: 1}, is_nominal=True) if role == "nir" else None

    def sample(self, feed: Feed) -> Floats | None:
        shares = {_spelt(name, self._names) or "": pct for name, pct in feed}
        if "" in shares:
            return None
        grades = ({f"{name}{FRESH_GRADE_MARK}{n}": pct for name, pct in shares.items()} for n in range(GRADES))
        return np.array([self._light(shares, True), *(self._light(grade, False) for grade in grades)])

    def _steady_rig(self, is_nominal: bool) -> tuple[Plant, MeltRig]:
        world = {
            "materials": self._materials,
            "difficulty": {"flow_noise_pct": 0, "ripple_pct": 0, "morphology": 0}
            | ({"band_spread_pct": 0} if is_nominal else {}),
            "lamp": {"cold_deficit_k": 0, "drift_k": 0},
            "laser": {"warm_up_s": 0, "power_drift_pct": 0, "drift_per_cm": 0},
        }
        plant = Plant()
        rig = MeltRig(plant, MeltWorld.model_validate(world), STREAMS, lambda topic, data: None)
        rig.lamp.switch(True)
        rig.laser.switch_on(self._settings.laser_w)
        return plant, rig

    def _light(self, shares: Mapping[str, float], is_nominal: bool) -> Floats:
        plant, rig = self._rig(is_nominal)
        start_s = plant.now_s()
        plant.env.run(start_s + 1)  # the cell looks at its contents once a second
        rig.extruder.path.mixed = dict(shares)
        rig.extruder.heaters.zones["cell"].temperature_c = self._settings.cell_c
        return (rig.cell.raman_light if self._role == "raman" else rig.cell.nir_light)(start_s, 1).photons_s
