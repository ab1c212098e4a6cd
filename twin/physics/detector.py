"""A grating spectrometer with a line sensor, from photons to integer counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.polynomial import polyval

from instruments.polynomial import horner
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
    axis_error_nm: tuple[float, ...] = (0.0,)
    """The true wavelength less the reported one, at evenly spaced pixels from the first to the last."""

    @property
    def wavelength_nm(self) -> Floats:
        """As the device reports it."""
        return polyval(np.arange(self.pixel_count), self.wavelength_coefficients)

    @property
    def true_wavelength_nm(self) -> Floats:
        return self.wavelength_nm + polyval(np.arange(self.pixel_count), through(self.axis_error_nm, self.pixel_count))

    @property
    def counts_per_e(self) -> float:
        return self.full_scale_counts / self.full_well_e

    def with_well(self, full_well_e: float) -> Detector:
        """The dark current fills it as fast as before. A large sensor's would swamp a small well."""
        scale = full_well_e / self.full_well_e
        return replace(self, full_well_e=full_well_e, dark_current_e_s=self.dark_current_e_s * scale)


def through(values: Sequence[float], pixel_count: int) -> tuple[float, ...]:
    """The polynomial in the pixel's index that takes these values at evenly spaced pixels, first to last."""
    over_unit = np.linalg.solve(np.vander(np.linspace(0, 1, len(values)), increasing=True), values)
    return tuple((over_unit / (pixel_count - 1.0) ** np.arange(len(values))).tolist())


def line_shape(detector: Detector, grid_nm: Floats) -> tuple[Ints, Floats]:
    """For each pixel, the points of an even grid that it sees, and their weights with the response."""
    step_nm, centre_nm = grid_nm[1] - grid_nm[0], detector.true_wavelength_nm[:, None]
    fwhm_nm = max(detector.fwhm_nm, step_nm)  # a narrower line would fall between the points
    reach = int(np.ceil(1.6 * fwhm_nm / step_nm))
    points = np.rint((centre_nm - grid_nm[0]) / step_nm).astype(int) + np.arange(-reach, reach + 1)
    point_nm = grid_nm[0] + points * step_nm
    weights = np.exp2(-((2 * (point_nm - centre_nm) / fwhm_nm) ** 2))
    weights /= weights.sum(axis=1, keepdims=True)
    response_nm, response = np.transpose(detector.response)
    on_grid = (points >= 0) & (points < len(grid_nm))
    return points.clip(0, len(grid_nm) - 1), weights * on_grid * np.interp(point_nm, response_nm, response, 0, 0)


def collected_e_s(detector: Detector, shape: tuple[Ints, Floats], photons_s: Floats, throughput: float = 1) -> Floats:
    """By each pixel, through a `line_shape`, with the stray light."""
    points, weights = shape
    direct_e_s = np.vecdot(photons_s.take(points), weights) * throughput
    return direct_e_s + detector.stray_light / len(points) * direct_e_s.sum()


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
    counts_per_e, full_scale = detector.counts_per_e, detector.full_scale_counts
    linear = charge_e * counts_per_e
    np.minimum(linear, 2.0 * full_scale, out=linear)
    first_guess = horner(linear, detector.nonlinearity)
    first_guess *= linear
    counts = horner(first_guess, detector.nonlinearity)
    counts *= linear
    counts += offset_counts
    if counts.max() < full_scale:
        variance = linear.sum(axis=0) * counts_per_e + len(counts) * detector.read_noise_counts**2
    else:
        variance = ((linear * counts_per_e + detector.read_noise_counts**2) * (counts < full_scale)).sum(axis=0)
        np.minimum(counts, full_scale, out=counts)
    # With millions of electrons shot noise is Gaussian, so one draw serves the sum of all exposures.
    total = counts.sum(axis=0) + noise_scale * np.sqrt(variance) * rng.standard_normal(counts.shape[1])
    mean: Floats = np.rint(total / len(counts))
    np.maximum(mean, 0.0, out=mean)
    return np.minimum(mean, float(full_scale)).astype(np.uint16)
