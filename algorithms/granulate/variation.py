"""How a material's spectrum varies from scan to scan and from lot to lot.

A covariance is kept as factors: rows whose outer products add up to it. Few scans miss most directions of
variation, so each material borrows from the others and from what any bed of pellets does.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from algorithms.granulate.library import Library
from algorithms.preprocessing import absorbance
from instruments.readings import Floats, SpectralAxis

BORROWED = 0.05
"""Of the covariance that all materials share."""
MOST_FACTORS = 60
NOISE_MARGIN = 2.0
"""On the variance, for the noise that a reference leaves in every scan."""
LEAST_NOISE = 5e-5

# Standard deviations of what any bed may do, however still the taught scans were.
GAIN = 0.02
SURFACE_REFLECTANCE = 0.002
BAND_DEPTH = 0.01
SMOOTH, SMOOTH_WIDTH_NM = 0.0005, 60.0

# And of what a mixture of equal parts may add, against the contrast between its two materials.
CROSSTALK = 0.04
SHARE_BETWEEN_SENSORS = 0.02


@dataclass(frozen=True, eq=False)
class Variation:
    """In the natural logarithm of reflectance."""

    mean: Floats
    factors: Floats
    noise_variance: Floats


def log_reflectance(reflectance: Floats) -> Floats:
    return absorbance(reflectance) * -float(np.log(10))


def describe(library: Library, scatter: float = 1.0) -> list[Variation]:
    """`scatter` weighs the variance within a lot: one for single scans, and less for means of many."""
    logs, axis = log_reflectance(library.spectra.reflectance.astype(float)), library.spectra.axis
    means, own_factors, noise_variances = library.means(logs), [], []
    for material, mean in enumerate(means):
        rows = library.rows_of(material)
        residuals, lot = logs[rows] - mean, library.lot[rows]
        of_lot = (same := lot == lot[:, None]) @ residuals / same.sum(axis=1, keepdims=True)
        weighed = of_lot + np.sqrt(scatter) * (residuals - of_lot)
        own_factors.append(_leading(weighed / np.sqrt(max(1, len(rows) - 1))))
        noise_variances.append(_noise_variance(residuals, axis))
    shared = _leading(np.concatenate(own_factors)) * np.sqrt(BORROWED / len(means))
    return [
        Variation(mean, np.concatenate([own, shared, np.sqrt(scatter) * _any_bed(mean, axis)]), noise_variance)
        for mean, own, noise_variance in zip(means, own_factors, noise_variances, strict=True)
    ]


def crosstalk(first: Floats, second: Floats, axis: SpectralAxis) -> Floats:
    """Factors for how a bed of two materials departs from the sum of their reflectances, as (pairs, factors, points).

    Light that passes through one pellet or bounces off it meets the other, which adds products of the two.
    """
    a, b = np.broadcast_arrays(*(values / values.max(axis=-1, keepdims=True) for values in (first, second)))
    slope = np.broadcast_to((axis.wavelength_nm - axis.wavelength_nm.mean()) / np.ptp(axis.wavelength_nm), a.shape)
    of_a, of_b = ([np.ones_like(base), base, base * base, base * base * base] for base in (a, b))
    products = [of_a[i] * of_b[j] / max(1, i + j - 1) for i in range(4) for j in range(4 - i)]
    terms, contrast = np.stack([*products, slope, slope * a, slope * b], axis=1), (first - second)[:, None]
    return np.hstack([terms * (CROSSTALK * contrast), SHARE_BETWEEN_SENSORS * _sensor_masks(axis) * contrast])


def _leading(factors: Floats) -> Floats:
    if len(factors) <= MOST_FACTORS:
        return factors
    variances, directions = np.linalg.eigh(factors.T @ factors)
    return (directions * np.sqrt(variances.clip(0))).T[-MOST_FACTORS:]


def _any_bed(mean: Floats, axis: SpectralAxis) -> Floats:
    wavelength_nm = axis.wavelength_nm
    centres_nm = np.arange(wavelength_nm.min(), wavelength_nm.max() + SMOOTH_WIDTH_NM, SMOOTH_WIDTH_NM)[:, None]
    bumps = SMOOTH * np.exp(-(((wavelength_nm - centres_nm) / SMOOTH_WIDTH_NM) ** 2))
    whole = [np.full_like(mean, GAIN), SURFACE_REFLECTANCE * np.exp(-mean), BAND_DEPTH * (mean - mean.max())]
    return np.concatenate([whole, GAIN / 4 * _sensor_masks(axis), bumps])


def _sensor_masks(axis: SpectralAxis) -> Floats:
    return np.eye(len(axis.sensors))[:, axis.sensor_index]


def _noise_variance(residuals: Floats, axis: SpectralAxis) -> Floats:
    """From second differences along each sensor, which leave little but the pixels' own noise."""
    parts = []
    for sensor in axis.sensors:
        roughness = (np.diff(residuals[:, axis.points_of(sensor)], 2) ** 2).mean(axis=0) / 6
        parts.append(uniform_filter1d(np.pad(roughness, 1, "edge"), 5))
    return NOISE_MARGIN * np.concatenate(parts).clip(0) + LEAST_NOISE**2
