"""A grating spectrometer with a line sensor, from photons to integer counts."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval

from instruments.readings import Floats, Ints

COSMIC_RAY_E = 20_000.0  # assumed median


@dataclass(frozen=True)
class Detector:
    wavelength_coefficients: tuple[float, ...]
    """Wavelength in nm, as a polynomial in the pixel's index."""
    pixel_count: int
    fwhm_nm: float
    response: tuple[tuple[float, float], ...]
    """Wavelength in nm, and the product of fibre, grating and quantum efficiency there."""
    full_well_e: float
    read_noise_counts: float
    dark_current_e_s: float
    """At 25 degrees Celsius."""
    dark_doubling_k: float
    offset_counts: float
    stray_light: float
    """The fraction of the mean pixel's light that reaches every pixel."""
    nonlinearity: tuple[float, ...]
    """Counts over linear counts, as a polynomial in the counts above the offset."""
    pixel_gain_spread: float
    pixel_dark_spread: float
    odd_pixel_gain: float = 1.0
    odd_pixel_offset_counts: float = 0.0
    full_scale_counts: int = 65535
    min_integration_s: float = 0.001
    max_integration_s: float = 60.0
    cosmic_rays_s: float = 0.0

    @property
    def wavelength_nm(self) -> Floats:
        return polyval(np.arange(self.pixel_count), self.wavelength_coefficients)


def line_shape(detector: Detector, grid_nm: Floats) -> tuple[Ints, Floats]:
    """For each pixel, the points of an even grid that it sees, and their weights with the response."""
    step_nm, centre_nm = grid_nm[1] - grid_nm[0], detector.wavelength_nm[:, None]
    reach = int(np.ceil(1.6 * detector.fwhm_nm / step_nm))
    points = np.rint((centre_nm - grid_nm[0]) / step_nm).astype(int) + np.arange(-reach, reach + 1)
    point_nm = grid_nm[0] + points * step_nm
    weights = np.exp2(-((2 * (point_nm - centre_nm) / detector.fwhm_nm) ** 2))
    weights /= weights.sum(axis=1, keepdims=True)
    response_nm, response = np.transpose(detector.response)
    on_grid = (points >= 0) & (points < len(grid_nm))
    return points.clip(0, len(grid_nm) - 1), weights * on_grid * np.interp(point_nm, response_nm, response)


def dark_current_e_s(detector: Detector, temperature_c: float) -> float:
    return detector.dark_current_e_s * 2 ** ((temperature_c - 25) / detector.dark_doubling_k)


def add_cosmic_rays(detector: Detector, charge_e: Floats, integration_s: float, rng: np.random.Generator) -> None:
    """Each hit leaves its charge in a few neighbouring pixels of one exposure, which is a row."""
    for _ in range(rng.poisson(detector.cosmic_rays_s * integration_s * len(charge_e))):
        exposure, first, width = rng.integers((0, 0, 1), (*charge_e.shape, 4))
        charge_e[exposure, first : first + width] += COSMIC_RAY_E * rng.lognormal() / width


def digitise(
    detector: Detector, charge_e: Floats, offset_counts: Floats, noise_scale: float, rng: np.random.Generator
) -> Ints:
    """The device's mean over exposures, given each one's expected charge as a row.

    Each exposure clips by itself, so a mean below full scale can hide a saturated one.
    """
    counts_per_e = detector.full_scale_counts / detector.full_well_e
    linear = np.minimum(charge_e * counts_per_e, 2 * detector.full_scale_counts)
    first_guess = linear * polyval(linear, detector.nonlinearity)
    counts = linear * polyval(first_guess, detector.nonlinearity) + offset_counts
    variance = (linear * counts_per_e + detector.read_noise_counts**2) * (counts < detector.full_scale_counts)
    # With millions of electrons shot noise is Gaussian, so one draw serves the mean of all exposures.
    noise = np.sqrt(variance.sum(axis=0)) / len(counts) * rng.standard_normal(counts.shape[1])
    mean = np.minimum(counts, detector.full_scale_counts).mean(axis=0) + noise_scale * noise
    return np.rint(mean).clip(0, detector.full_scale_counts).astype(np.uint16)
