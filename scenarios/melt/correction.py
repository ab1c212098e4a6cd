"""From the raw readings of one scan to the spectra that the methods take."""

from collections.abc import Sequence

import numpy as np

from instruments.melt.layout import LASER_NM
from instruments.readings import DARKEST_REFLECTANCE, Floats, RawSpectrum
from scenarios.references import Reference

UNITS = {"nir": "nm", "raman": "1/cm"}
LEAST_RAMAN_COUNTS = 10
"""The mean above the dark in one exposure. It is a few times the read noise."""


def axis_of(sensor: str, wavelength_nm: Floats) -> Floats:
    return 1e7 / LASER_NM - 1e7 / wavelength_nm if sensor == "raman" else wavelength_nm


def corrected(sensor: str, reference: Reference, readings: Sequence[RawSpectrum]) -> tuple[Floats, str]:
    """Absorbance against the empty cell, or Raman counts a second; and `saturated`, `dark` or an empty string."""
    light = sum(map(reference.reflectance, readings), np.zeros(1)) / len(readings)
    if any(map(reference.is_saturated, readings)):
        return light, "saturated"
    if sensor == "raman":
        return light, "dark" * bool(light.mean() * readings[0].integration_s < LEAST_RAMAN_COUNTS)
    return (light, "dark") if light.min() < DARKEST_REFLECTANCE else (-np.log10(light), "")
