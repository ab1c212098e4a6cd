"""The slit cell: the light that each probe collects from the melt."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from instruments.melt.layout import LASER_NM, SENSORS, SLIT_HEIGHT_MM
from instruments.readings import Floats
from instruments.streams import Streams
from twin.devices.lamp import VirtualLamp
from twin.devices.laser import VirtualLaser
from twin.devices.spectrometer import Light
from twin.materials.coefficients import WAVELENGTH_NM, polymer_absorption_per_cm
from twin.melt.extruder import Extruder
from twin.melt.stock import SHIFT_PER_CM, Melt, Stock
from twin.melt.world import Difficulty
from twin.physics.bands import band_sum
from twin.physics.drift import Drift, Drifts
from twin.physics.layers import kubelka_munk, over
from twin.plant import Plant

RAMAN_GRID_NM = np.arange(788.0, 940.0, 0.1)
_SEEN_SHIFT_PER_CM = 1e7 / LASER_NM - 1e7 / RAMAN_GRID_NM

# All assumed. The paper's NIR probe is a reflection probe, so the light is taken to return from the far wall.
FAR_WALL_REFLECTANCE, WINDOW_REFLECTANCE = 0.6, 0.02
NIR_PHOTONS_S, RAMAN_PHOTONS_S_W = 6e11, 7e4
PP_PS_INDEX_VARIANCE = (1.568 - 1.49) ** 2 / 4
DROPLET_GROWTH = 0.35
"""Droplets grow as this power of the ratio of the two viscosities."""
SCATTERING_EXPONENT = 0.9
"""Over the wavelength, for droplets of the usual size. Larger ones scatter more evenly."""
RIPPLE_PERIODS_NM = np.geomspace(60, 600, 8)
RAMAN_DEPTH_CM = 0.1
SKIN_SPREAD = 0.4
"""Standard deviation over hours of the logarithm of `wall_skin`."""
STREAKS = 2.5
"""How much each melt's share of the laser's small focus flickers, against the NIR speckle."""
RAMAN_SHIFT_PER_CM_K, RAMAN_BANDS_AT_C = -0.015, 210.0
SAPPHIRE = band_sum(SHIFT_PER_CM, [(418, 6, 0.1), (578, 6, 0.015), (645, 6, 0.02), (750, 9, 0.03)], 1)
VOID_SCATTERING_PER_CM = 200.0
BUBBLE_VOID = 0.08
FOULING_CM_H = 0.04
"""How fast a skin of scorched PS grows on a window that fouls."""
SCORCH_PER_CM = 25 * np.exp((1000 - WAVELENGTH_NM) / 300)
FOULING_FLUORESCENCE_PER_CM = 300.0


@dataclass(frozen=True, eq=False)
class _Contents:
    melts: list[Melt]
    by_volume: Floats
    log_consistency: Floats
    fill: float
    absorption_per_cm: Floats
    scattering_per_cm: Floats

    @cached_property
    def reflectance(self) -> Floats:
        slab = kubelka_munk(self.absorption_per_cm, self.scattering_per_cm, self.fill * SLIT_HEIGHT_MM / 10)
        return over(*slab, FAR_WALL_REFLECTANCE)


class Cell:
    def __init__(
        self,
        plant: Plant,
        extruder: Extruder,
        stock: Stock,
        lamp: VirtualLamp,
        laser: VirtualLaser,
        difficulty: Difficulty,
        streams: Streams,
    ) -> None:
        self.has_bubbles = False
        self.fouling_since_s = dict.fromkeys(SENSORS, math.inf)
        self._plant = plant
        self._extruder = extruder
        self._stock = stock
        self._lamp = lamp
        self._laser = laser
        self._difficulty = difficulty
        self._morphology = Drift(streams.generator("morphology"), 30, 3600)
        rng = streams.generator("ripple")
        waves = np.sin(
            2 * np.pi * (WAVELENGTH_NM / RIPPLE_PERIODS_NM[:, None] + rng.random((len(RIPPLE_PERIODS_NM), 1)))
        )
        self._ripples = difficulty.ripple_pct / 100 * waves * math.sqrt(2 / len(waves))
        self._ripple_drifts = Drifts([Drift(rng, 600, 30_000) for _ in waves])
        self._skin = Drift(streams.generator("skin"), 120, 7200)
        self._streaks = streams.generator("streaks")
        self._speckle = streams.generator("speckle")
        self._bubbles = streams.generator("bubbles")
        self._seen: tuple[int, _Contents | None] = (-1, None)

    def nir_light(self, start_s: float, exposures: int) -> Light:
        reflectance: Floats | float = FAR_WALL_REFLECTANCE
        if contents := self._contents():
            speckle = self._flow_noise(start_s) * self._speckle.standard_normal(len(WAVELENGTH_NM))
            reflectance = contents.reflectance * (1 + speckle)
        if skin_cm := self._fouling_cm("nir"):
            reflectance = reflectance * np.exp(-2 * skin_cm * (SCORCH_PER_CM + polymer_absorption_per_cm("PS")))
        photons_s = NIR_PHOTONS_S * self._lamp.photons(WAVELENGTH_NM, start_s) * (reflectance + WINDOW_REFLECTANCE)
        photons_s *= 1 + self._ripple_drifts.at(start_s) @ self._ripples
        return Light(photons_s, np.ones(exposures))

    def raman_light(self, start_s: float, exposures: int) -> Light:
        emitted, escaping = np.zeros_like(SHIFT_PER_CM), np.ones_like(WAVELENGTH_NM)
        skin_cm = self._fouling_cm("raman")
        if contents := self._contents():
            loss_per_cm = contents.absorption_per_cm + contents.scattering_per_cm
            depth = (loss_per_cm + np.interp(LASER_NM, WAVELENGTH_NM, loss_per_cm)) * RAMAN_DEPTH_CM + 1e-9
            escaping = contents.fill * -np.expm1(-depth) / depth
            # The more turbid the melt, the more of the light comes from beside the window.
            at_window = 1 - np.interp(LASER_NM, WAVELENGTH_NM, escaping)
            skin = self._difficulty.wall_skin * at_window * math.exp(SKIN_SPREAD * self._skin.at(start_s))
            streaks = self._flow_noise(start_s) * STREAKS * self._streaks.standard_normal(len(contents.melts))
            seen = contents.by_volume * np.exp(streaks - skin * contents.log_consistency)
            for share, melt in zip(seen / seen.sum(), contents.melts, strict=True):
                emitted += share * (melt.raman + self._difficulty.fluorescence * melt.fluorescence)
        detuning = self._laser.detuning_per_cm()
        heated = RAMAN_SHIFT_PER_CM_K * (self._extruder.cell_c - RAMAN_BANDS_AT_C)
        from_melt = np.interp(_SEEN_SHIFT_PER_CM - detuning - heated, SHIFT_PER_CM, emitted)
        from_melt *= np.interp(RAMAN_GRID_NM, WAVELENGTH_NM, escaping * np.exp(-2 * skin_cm * SCORCH_PER_CM))
        from_window = np.interp(_SEEN_SHIFT_PER_CM - detuning, SHIFT_PER_CM, SAPPHIRE)
        total = from_melt + from_window + FOULING_FLUORESCENCE_PER_CM * skin_cm
        return Light(RAMAN_PHOTONS_S_W * self._laser.power_w() * total, np.ones(exposures))

    def _flow_noise(self, start_s: float) -> float:
        return self._difficulty.flow_noise_pct / 100 / math.sqrt(self._plant.now_s() - start_s)

    def _fouling_cm(self, sensor: str) -> float:
        return FOULING_CM_H * max(self._plant.now_s() - self.fouling_since_s[sensor], 0) / 3600

    def _contents(self) -> _Contents | None:
        """Both probes see the same melt within one of the extruder's steps."""
        if self._seen[0] != (second := int(self._plant.now_s())):
            by_mass = self._extruder.cell_shares
            self._seen = (second, self._mixed(by_mass) if by_mass else None)
        return self._seen[1]

    def _mixed(self, by_mass: dict[str, float]) -> _Contents:
        cell_c, melts = self._extruder.cell_c, [self._stock[name] for name in by_mass]
        by_volume = np.array(
            [share / melt.rheology.density_g_cm3 for share, melt in zip(by_mass.values(), melts, strict=True)]
        )
        by_volume /= by_volume.sum()
        index, log_consistency, log_droplet = np.transpose(
            [
                (melt.refractive_index, math.log(melt.rheology.consistency_pa_sn(cell_c)), math.log(melt.droplet_scale))
                for melt in melts
            ]
        )
        # Each pair of melts scatters as the square of the step in their index, and less as its droplets grow.
        growth = (
            DROPLET_GROWTH * np.abs(log_consistency - log_consistency[:, None]) + log_droplet + log_droplet[:, None]
        )
        size = np.exp(growth + self._difficulty.morphology * self._morphology.at(self._plant.now_s()))
        contrast = np.outer(by_volume, by_volume) * (index - index[:, None]) ** 2 / 2 / PP_PS_INDEX_VARIANCE
        mean_size = (contrast * size).sum() / contrast.sum() if contrast.any() else 1
        droplets = (contrast / size).sum() * (1200 / WAVELENGTH_NM) ** (2 * SCATTERING_EXPONENT / (1 + mean_size))

        void = self._extruder.void_fraction
        if self.has_bubbles:
            void = min(void + BUBBLE_VOID * self._bubbles.exponential(), 1)
        return _Contents(
            melts,
            by_volume,
            log_consistency,
            1 - void,
            by_volume @ [melt.absorption_per_cm(cell_c) for melt in melts],
            by_volume @ [melt.scattering_per_cm for melt in melts]
            + self._difficulty.turbidity_per_cm * droplets
            + VOID_SCATTERING_PER_CM * void * (1 - void),
        )
