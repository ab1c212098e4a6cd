"""A pellet moulded into its holder, and what the tester reads of the two. Every constant is assumed."""

from dataclasses import dataclass

import numpy as np

from instruments.dma.ramp import Ramp
from instruments.readings import Floats, Sweep
from twin.dma.polymer import Polymer
from twin.dma.world import DmaWorld

STEP_K = 0.25
USUAL_MASS_MG = 25.0
SHAPE_MM = 10.0
"""The stiffness of the usual mass, in N/mm for each MPa."""
FRAME_N_MM = 150_000.0
HOLDER_LOSS, HOLDER_SOFTENING_PER_K, HOLDER_SPREAD = 0.012, 0.0003, 0.05
LAG_SPREAD = 0.12
KEPT_WATER = 0.6
"""The share that moulding does not drive off."""
STIFFNESS_NOISE, THERMOMETER_NOISE_K = 0.001, 0.03
PHASE_WANDER = 0.5
"""Against the noise of one reading, over about 30 K."""


@dataclass(frozen=True)
class Specimen:
    polymer: Polymer
    shape_mm: float
    holder_n_mm: float
    lag_s: float
    flaw: float
    """From 0, well moulded, to 1."""
    slips_at: float
    """A loose sample rubs in its holder as it softens: at this share of its first stiffness."""

    @classmethod
    def mould(cls, pellet: Polymer, world: DmaWorld, rng: np.random.Generator, is_botched: bool = False) -> Specimen:
        """A bad moulding has voids, touches its holder poorly, and slips."""
        tester, (holder, lag), (chance, severity, slips_at) = world.tester, rng.normal(size=2), rng.random(3)
        mass = float(np.interp(rng.random(), (0, 1), tester.mass_mg)) / USUAL_MASS_MG
        flaw = 1 if is_botched else severity * (chance < world.difficulty.mismoulded_pct / 100)
        return cls(
            pellet.model_copy(update={"water_pct": KEPT_WATER * pellet.water_pct}),
            SHAPE_MM * mass * (1 - 0.4 * flaw),
            tester.holder_n_mm * np.exp(HOLDER_SPREAD * holder),
            tester.lag_s * mass**0.5 * np.exp(LAG_SPREAD * lag) * (1 + flaw),
            flaw,
            0.3 + 0.6 * slips_at,
        )

    def sweep(self, ramp: Ramp, world: DmaWorld, rng: np.random.Generator) -> Sweep:
        rate_k_s, count = ramp.rate_k_min / 60, round((ramp.end_c - ramp.start_c) / STEP_K) + 2
        time_s = (np.arange(count) + rng.uniform(0, 0.3, count)) * STEP_K / rate_k_s
        heater_c = ramp.start_c + rate_k_s * time_s
        sample_c = heater_c + rate_k_s * self.lag_s * np.expm1(-time_s / max(self.lag_s, 1e-6))

        sample = self.shape_mm * self.polymer.modulus_mpa(time_s, sample_c, ramp.frequency_hz)
        rubbing = 0.04 * self.flaw * np.exp(-(((sample.real / sample.real[0] - self.slips_at) / 0.12) ** 2))
        holder = self.holder_n_mm * (1 + 1j * HOLDER_LOSS) * (1 - HOLDER_SOFTENING_PER_K * (heater_c - 45))
        stiffness = 1 / (1 / (sample * (1 + 1j * rubbing) + holder) + 1 / FRAME_N_MM)

        scale = world.noise_scale * world.tester.noise_scale
        phase_noise_rad = scale * np.radians(world.difficulty.phase_noise_deg)
        phase_rad = np.angle(stiffness) + phase_noise_rad * (
            rng.normal(size=count) + PHASE_WANDER * _wander(rng, heater_c)
        )
        magnitude = np.abs(stiffness) * np.exp(scale * STIFFNESS_NOISE * rng.normal(size=count))
        shown_c = heater_c + THERMOMETER_NOISE_K * rng.normal(size=count)
        columns = (shown_c, magnitude * np.cos(phase_rad), phase_rad)
        temperature_c, storage_n_mm, phase_rad = (column.astype(np.float32) for column in columns)
        return Sweep(temperature_c, storage_n_mm, phase_rad, ramp.frequency_hz)


def _wander(rng: np.random.Generator, temperature_c: Floats) -> Floats:
    knots_c = np.arange(temperature_c[0] - 30 * rng.random(), temperature_c[-1] + 30, 30)
    return np.interp(temperature_c, knots_c, rng.normal(size=len(knots_c)))
