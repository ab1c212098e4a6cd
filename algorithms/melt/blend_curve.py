"""One sensor's spectrum as a function of the blend, and the share that best explains a spectrum.

A spectrum is an amplitude times a point on a curve, plus a smooth baseline, plus nuisance. Amplitude and baseline are
free, so turbidity, laser power and fluorescence do not move the estimate. The nuisance is weighed by its covariance.
"""

from typing import Literal, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.linalg import cho_factor, cho_solve, toeplitz
from scipy.ndimage import grey_opening, uniform_filter1d

from instruments.readings import Floats, Ints

BASELINE_ORDER, MOST_DEGREE = 4, 3
STRENGTH_RATIOS = np.geomspace(1 / 12, 12, 101)
GRID_POINTS = 201
REACH, MOST_OVERSHOOT_PCT = 0.5, 6.0
"""How far beyond the calibration a share is sought: this part of its span, and no further than that past 0 or 100."""

# A few blends show only a few of the ways in which spectra can differ, so what they show is generalised and inflated.
STATIONARY_WEIGHT = 30.0
"""On differences that are as smooth as those between the blends, but may lie anywhere on the axis."""
WHITE_WEIGHT = 15.0

Allowance = Literal["nothing", "bands", "ripple"]
"""What else a curve is made to withstand, though the calibration does not show it."""
BAND_SPREAD, BAND_POINTS, WIDEST_BAND_POINTS = 0.05, 6, 80
"""Another grade may have any one band higher or lower. Allowing for that spreads the estimate over many bands."""
RIPPLE_WEIGHT, RIPPLE_POINTS = 3000.0, 18
"""A probe's transmission may ripple as it ages. Allowing for that leaves only the sharp features, and their noise."""

SPIKE_REACH, SPIKE_SIGMAS, SPIKE_OF_BAND = 3, 5.0, 0.1


class BlendCurve(NamedTuple):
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


def fit_curve(spectra: Floats, share_pct: Floats, blend: Ints, degree: int, allowance: Allowance) -> BlendCurve:
    baselines = np.linalg.qr(np.vander(np.linspace(-1, 1, spectra.shape[1]), BASELINE_ORDER + 1, increasing=True)).Q
    bands = spectra - spectra @ baselines @ baselines.T
    bands /= (bands @ (bands / np.linalg.norm(bands, axis=1, keepdims=True)).mean(axis=0))[:, None]

    # So scaled, a sum of two spectra is linear in the first one's share of the signal, whichever is the stronger.
    signal_shares = _signal_share(share_pct, STRENGTH_RATIOS[:, None])
    signal_shares -= signal_shares.mean(axis=1, keepdims=True)
    ratio = STRENGTH_RATIOS[np.argmax(((signal_shares @ bands) ** 2).sum(axis=1) / (signal_shares**2).sum(axis=1))]
    low_pct, high_pct = share_pct.min(), share_pct.max()
    low, high = _signal_share(np.array([low_pct, high_pct]), ratio)

    def powers_at(pct: Floats) -> Floats:
        """Those above `degree` are zero, so that every curve has one shape and compiles once."""
        along = (2 * _signal_share(pct, ratio) - low - high) / (high - low)
        return np.vander(along, MOST_DEGREE + 1, increasing=True) * (np.arange(MOST_DEGREE + 1) <= degree)

    terms = np.linalg.pinv(powers_at(share_pct)) @ bands
    between, within = blend_means(bands - powers_at(share_pct) @ terms, blend)
    white = max(float(np.mean(np.diff(within, axis=1) ** 2)) / 2, 1e-12)
    covariance = (
        within.T @ within / len(within) + WHITE_WEIGHT * white * np.eye(len(baselines)) + baselines @ baselines.T
    )
    covariance += STATIONARY_WEIGHT * _stationary(between, terms[:2]) / max(len(between) - degree - 1, 1)
    if allowance == "bands":
        covariance += _band_variation(powers_at(np.array([low_pct, high_pct])) @ terms * (high_pct - low_pct) / 100)
    elif allowance == "ripple":
        covariance += RIPPLE_WEIGHT * white * _nearness(len(baselines), RIPPLE_POINTS)
    filters = cho_solve(cho_factor(covariance, check_finite=False), terms.T).T
    filters -= filters @ baselines @ baselines.T
    reach_pct = REACH * (high_pct - low_pct)
    ends_pct = np.clip([low_pct - reach_pct, high_pct + reach_pct], -MOST_OVERSHOOT_PCT, 100 + MOST_OVERSHOOT_PCT)
    grid_pct = np.linspace(ends_pct[0], ends_pct[1], GRID_POINTS)
    powers = powers_at(grid_pct)
    lengths = np.sqrt(((powers @ (terms @ filters.T)) * powers).sum(axis=1))
    return BlendCurve(baselines, terms, filters, grid_pct, powers, lengths)


def match(curve: BlendCurve, spectrum: Array) -> Match:
    bands = spectrum - curve.baselines @ (spectrum @ curve.baselines)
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


def _signal_share(share_pct: Floats, strength_ratio: Floats | float) -> Floats:
    return strength_ratio * share_pct / (strength_ratio * share_pct + 100 - share_pct)


def _band_variation(ends: Floats) -> Floats:
    """The covariance of the middle blend if each band may rise or fall by itself."""
    smooth = uniform_filter1d(ends, 3)
    bands = smooth - uniform_filter1d(grey_opening(smooth, (1, WIDEST_BAND_POINTS)), WIDEST_BAND_POINTS // 2)
    return BAND_SPREAD**2 * (bands / 2).T @ (bands / 2) * _nearness(ends.shape[1], BAND_POINTS)


def _stationary(between: Floats, signal: Floats) -> Floats:
    """What looks like the signal is a wrong label or a true change of blend. Generalised, it would hide the signal."""
    plane, points = np.linalg.qr(signal.T).Q, between.shape[1]
    power = np.abs(np.fft.rfft(between - between @ plane @ plane.T, 2 * points)) ** 2
    return toeplitz(np.fft.irfft(power.sum(axis=0))[:points] / points)


def _nearness(points: int, reach_points: float) -> Floats:
    return toeplitz(np.exp(-0.5 * (np.arange(points) / reach_points) ** 2))
