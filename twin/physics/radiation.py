"""Thermal light."""

import numpy as np

from instruments.readings import Floats

SECOND_RADIATION_CONSTANT_NM_K = 1.438777e7


def planck_photons(wavelength_nm: Floats, temperature_k: float) -> Floats:
    """A black body's photons for each nm, in arbitrary units that do not depend on the temperature."""
    per_um = 1000 / wavelength_nm
    return np.square(np.square(per_um)) / np.expm1(SECOND_RADIATION_CONSTANT_NM_K / 1000 / temperature_k * per_um)
