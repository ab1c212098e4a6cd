"""Melts as power-law fluids, pinned by their melt flow index."""

import math
from dataclasses import dataclass

FLOW_INDEX = 0.45  # assumed, for every melt
GAS_CONSTANT_KJ_MOL_K = 8.314e-3
ZERO_C_IN_K = 273.15
FREEZING_WIDTH_K = 4.0  # assumed
MOST_FREEZING = 12.0

# The tester of ISO 1133.
_DIE_RADIUS_M, _DIE_LENGTH_M, _PISTON_RADIUS_M = 2.095e-3 / 2, 8e-3, 9.55e-3 / 2
_STANDARD_GRAVITY_M_S2 = 9.80665


@dataclass(frozen=True)
class Rheology:
    mfi_g_10min: float
    test_c: float
    test_load_kg: float
    density_g_cm3: float
    flow_energy_kj_mol: float
    solid_below_c: float

    def consistency_pa_sn(self, temperature_c: float) -> float:
        """K, where stress = K x shear rate ** FLOW_INDEX. It soars as the melt freezes."""
        piston_pa = self.test_load_kg * _STANDARD_GRAVITY_M_S2 / (math.pi * _PISTON_RADIUS_M**2)
        flow_m3_s = self.mfi_g_10min / 600 / self.density_g_cm3 * 1e-6
        tested = piston_pa / pipe_pressure_pa(1, flow_m3_s, _DIE_RADIUS_M, _DIE_LENGTH_M)
        coldness = 1 / (temperature_c + ZERO_C_IN_K) - 1 / (self.test_c + ZERO_C_IN_K)
        freezing = min(max(self.solid_below_c - temperature_c, 0) / FREEZING_WIDTH_K, MOST_FREEZING)
        return tested * math.exp(FLOW_INDEX * self.flow_energy_kj_mol / GAS_CONSTANT_KJ_MOL_K * coldness + freezing)


def pipe_pressure_pa(consistency_pa_sn: float, flow_m3_s: float, radius_m: float, length_m: float) -> float:
    wall_rate_s = (3 + 1 / FLOW_INDEX) * flow_m3_s / (math.pi * radius_m**3)
    return 2 * length_m / radius_m * consistency_pa_sn * wall_rate_s**FLOW_INDEX


def slit_pressure_pa(
    consistency_pa_sn: float, flow_m3_s: float, width_m: float, height_m: float, length_m: float
) -> float:
    wall_rate_s = 2 * (2 + 1 / FLOW_INDEX) * flow_m3_s / (width_m * height_m**2)
    return 2 * length_m / height_m * consistency_pa_sn * wall_rate_s**FLOW_INDEX
