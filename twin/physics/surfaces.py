"""Reflectance of the surfaces that are not samples."""

import numpy as np

from instruments.readings import Floats


def steel_reflectance(wavelength_nm: Floats) -> Floats:
    """Austenitic stainless steel at normal incidence, from n and k of Karlsson and Ribbing (1982)."""
    return np.interp(
        wavelength_nm,
        [300, 400, 500, 600, 800, 1000, 1300, 1600, 2000],
        [0.469, 0.570, 0.623, 0.658, 0.687, 0.699, 0.728, 0.752, 0.776],
    )


def ptfe_reflectance(wavelength_nm: Floats) -> Floats:
    """Sintered PTFE, from the Spectralon of the USGS Spectral Library."""
    return np.interp(
        wavelength_nm,
        [350, 600, 1000, 1400, 1700, 1900, 2000],
        [0.985, 0.990, 0.990, 0.987, 0.986, 0.981, 0.967],
    )
