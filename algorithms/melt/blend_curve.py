"""One sensor's spectrum as a function of the blend, and the share that best explains a spectrum.

A spectrum is an amplitude times a point on a curve, plus a smooth baseline, plus nuisance. Amplitude and baseline are
free, so turbidity, laser power and fluorescence do not move the estimate. The nuisance is weighed by its covariance.
"""

from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.linalg import cho_factor, cho_solve, toeplitz
from scipy.ndimage import grey_opening, uniform_filter1d

from instruments.readings import Floats, Ints

BASELINE_ORDER, CURVE_DEGREE = 4, 2
STRENGTH_RATIOS = np.geomspace(1 / 12, 12, 101)
GRID_POINTS = 201
REACH, MOST_OVERSHOOT_PCT = 0.5, 6.0
"""How far beyond the calibration a share is sought: this part of its span, and no further than that past 0 or 100."""

# A few blends show only a few of the ways in which spectra can differ, so what they show is generalised and inflated.
STATIONARY_WEIGHT = 30.0
"""On differences that are as smooth as those between the blends, but may lie anywhere on the axis."""
WHITE_WEIGHT = 15.0
BAND_SPREAD, BAND_POINTS, WIDEST_BAND_POINTS = 0.04, 6, 80
"""Another grade may have any one band higher or lower. Allowing for that spreads the estimate over many bands."""

SPIKE_REACH, SPIKE_SIGMAS, SPIKE_OF_BAND = 3, 5.0, 0.1


class BlendCurve(NamedTuple):
    white_reflectance: Floats
    """Zero, or what turns absorbance into the reflectance whose Kubelka-Munk function is used."""
    baselines: Floats
    """Orthonormal polynomials, one a column, from the constant up."""
    terms: Floats
    """The curve's coefficients, one spectrum a row."""
    filters: Floats
    """The same through the inverse of the covariance."""
    grid_pct: Floats
    powers: Floats
    """What multiplies the terms at each share of the grid."""
    lengths: Floats


class Match(NamedTuple):
    share_pct: Array
    amplitude: Array
    fitted: Array
    """Without its baseline, as is the residual."""
    residual: Array


def fit_curve(
    spectra: Floats, share_pct: Floats, blend: Ints, white_reflectance: float, has_separate_bands: bool
) -> BlendCurve:
    points = spectra.shape[1]
    baselines = np.linalg.qr(np.vander(np.linspace(-1, 1, points), BASELINE_ORDER + 1, increasing=True)).Q
    bands = _kubelka_munk(spectra, white_reflectance) if white_reflectance else spectra
    bands = bands - bands @ baselines @ baselines.T
    bands /= (bands @ (bands / np.linalg.norm(bands, axis=1, keepdims=True)).mean(axis=0))[:, None]

    # So scaled, a sum of two spectra is linear in the first one's share of the signal, whichever is the stronger.
    signal_shares = _signal_share(share_pct, STRENGTH_RATIOS[:, None])
    signal_shares -= signal_shares.mean(axis=1, keepdims=True)
    ratio = STRENGTH_RATIOS[np.argmax(((signal_shares @ bands) ** 2).sum(axis=1) / (signal_shares**2).sum(axis=1))]
    low_pct, high_pct = share_pct.min(), share_pct.max()
    low, high = _signal_share(np.array([low_pct, high_pct]), ratio)

    def powers_at(pct: Floats) -> Floats:
        return np.vander((2 * _signal_share(pct, ratio) - low - high) / (high - low), CURVE_DEGREE + 1)

    terms = np.linalg.pinv(powers_at(share_pct)) @ bands
    covariance = _nuisance(bands - powers_at(share_pct) @ terms, blend, terms[-2:]) + baselines @ baselines.T
    if has_separate_bands:
        covariance += _band_variation(powers_at(np.array([low_pct, high_pct])) @ terms * (high_pct - low_pct) / 100)
    filters = cho_solve(cho_factor(covariance, check_finite=False), terms.T).T
    filters -= filters @ baselines @ baselines.T
    reach_pct = REACH * (high_pct - low_pct)
    ends_pct = np.clip([low_pct - reach_pct, high_pct + reach_pct], -MOST_OVERSHOOT_PCT, 100 + MOST_OVERSHOOT_PCT)
    grid_pct = np.linspace(ends_pct[0], ends_pct[1], GRID_POINTS)
    powers = powers_at(grid_pct)
    lengths = np.sqrt(((powers @ (terms @ filters.T)) * powers).sum(axis=1))
    return BlendCurve(np.array(white_reflectance), baselines, terms, filters, grid_pct, powers, lengths)


def match(curve: BlendCurve, spectrum: Array) -> Match:
    bands = jnp.where(curve.white_reflectance > 0, _kubelka_munk(spectrum, curve.white_reflectance), spectrum)
    bands -= curve.baselines @ (bands @ curve.baselines)
    agreement = curve.powers @ (curve.filters @ bands) / curve.lengths
    best = jnp.clip(jnp.argmax(agreement), 1, GRID_POINTS - 2)
    before, at, after = agreement[best - 1], agreement[best], agreement[best + 1]
    offset = jnp.clip((before - after) / jnp.minimum(2 * (before + after - 2 * at), -1e-300), -1, 1)

    def there(values: Floats) -> Array:
        near = jnp.asarray(values)
        return near[best] + offset * (near[best + 1] - near[best - 1]) / 2

    amplitude = at / there(curve.lengths)
    fitted = amplitude * there(curve.powers) @ curve.terms
    return Match(there(curve.grid_pct), amplitude, fitted, bands - fitted)


def despiked(curve: BlendCurve, spectrum: Array) -> Array:
    """A cosmic ray is as narrow as the sharpest band, so it is sought in what the curve leaves unexplained."""
    found = match(curve, spectrum)
    padded = jnp.pad(found.residual, SPIKE_REACH, "reflect")
    excess = found.residual - (padded[: -2 * SPIKE_REACH] + padded[2 * SPIKE_REACH :]) / 2
    sigma = jnp.abs(excess).mean() * np.sqrt(np.pi / 2)
    return spectrum - excess * (excess > SPIKE_SIGMAS * sigma + SPIKE_OF_BAND * jnp.abs(found.fitted))


def blend_means(values: Floats, blend: Ints) -> tuple[Floats, Floats]:
    """Each blend's mean, and each row less that of its blend."""
    index = np.unique(blend, return_inverse=True)[1]
    members = np.eye(index.max() + 1)[index].T
    means = (members / members.sum(axis=1, keepdims=True)) @ values
    return means, values - means[index]


def _kubelka_munk(absorbance: Any, white_reflectance: Any) -> Any:
    """For NumPy and JAX alike, and up to a factor."""
    return 10**absorbance * (1 - white_reflectance * 10**-absorbance) ** 2


def _signal_share(share_pct: Floats, strength_ratio: Floats) -> Floats:
    return strength_ratio * share_pct / (strength_ratio * share_pct + 100 - share_pct)


def _band_variation(ends: Floats) -> Floats:
    """The covariance of the middle blend if each band may rise or fall by itself."""
    smooth = uniform_filter1d(ends, 3)
    bands = smooth - uniform_filter1d(grey_opening(smooth, (1, WIDEST_BAND_POINTS)), WIDEST_BAND_POINTS // 2)
    nearness = toeplitz(np.exp(-0.5 * (np.arange(ends.shape[1]) / BAND_POINTS) ** 2))
    return BAND_SPREAD**2 * (bands / 2).T @ (bands / 2) * nearness


def _nuisance(residuals: Floats, blend: Ints, signal: Floats) -> Floats:
    between, within = blend_means(residuals, blend)
    between /= np.sqrt(max(len(between) - CURVE_DEGREE - 1, 1))
    points = residuals.shape[1]
    # What looks like the signal is a wrong label or a true change of blend. Generalised, it would hide the signal.
    plane = np.linalg.qr(signal.T).Q
    unlike_signal = between - between @ plane @ plane.T
    by_lag = np.fft.irfft((np.abs(np.fft.rfft(unlike_signal, 2 * points)) ** 2).sum(axis=0))[:points] / points
    white = max(np.mean(np.diff(within, axis=1) ** 2) / 2, 1e-9 / points)
    return (
        within.T @ within / len(within) + STATIONARY_WEIGHT * toeplitz(by_lag) + WHITE_WEIGHT * white * np.eye(points)
    )
