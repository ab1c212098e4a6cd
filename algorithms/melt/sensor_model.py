"""What the default method knows of one sensor: its curve, how far to trust it, and what is outside the calibration."""

from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from algorithms.batching import in_batches
from algorithms.melt.blend_curve import Allowance, BlendCurve, blend_means, despiked, fit_curve, match
from algorithms.melt.sensor_errors import ErrorModel, bias_variance, error_model
from instruments.readings import Floats, Ints

BATCH = 64
MOST_FOLDS = 10
CLEARLY_WORSE = 4.0
SIGNATURE_BINS = 20
LEAST_SIGNATURE_SCATTER = 0.002
"""Or on a very quiet rig the drift of the lamp would pass for a grade."""

# What another grade may do to a spectrum that is still inside the calibration. All assumed.
GRADE_RESIDUAL = 0.15
"""Against the bands."""
GRADE_HAZE = np.array([0.03, 0.0045])
"""In absorbance, on the baseline's level and on its slope."""
AMPLITUDE_MARGIN = 4.0
SHARE_MARGIN = 0.1
"""Of the calibration's span."""


class Limits(NamedTuple):
    share_pct: Floats
    """The least and the greatest, as for the next."""
    log_amplitude: Floats
    residual: Floats
    haze: Floats


class SensorModel(NamedTuple):
    curve: BlendCurve
    steady_curve: BlendCurve
    """Noisier, but it does not follow ripple. Or the same curve, where that is no gain."""
    errors: ErrorModel
    taught_pct: Floats
    """The least and the greatest share of the calibration."""
    limits: Limits
    haze_trend: Floats
    envelope_trend: Floats
    whitening: Floats


class Reading(NamedTuple):
    share_pct: Array
    drift_pct: Array
    misfit: Array
    signature: Array


_Form = tuple[int, Allowance]
"""A curve's degree, and what it allows for."""
_RAMAN_FORM: _Form = (2, "bands")


class _Features(NamedTuple):
    share_pct: Array
    envelope: Array
    """The logarithm of the amplitude, then the level and slope of the logarithm of the light."""
    residual: Array
    binned_residual: Array


def fit_sensor(is_raman: bool, spectra: Floats, share_pct: Floats, blend: Ints) -> tuple[SensorModel, Floats]:
    """With the error of each scan when its blend was left out."""
    if is_raman:
        spectra = in_batches(partial(_all_despiked, fit_curve(spectra, share_pct, blend, *_RAMAN_FORM)), BATCH, spectra)
    errors_of = cache(partial(_left_out_errors, spectra, share_pct, blend))

    def bias_of(form: _Form) -> float:
        return bias_variance(errors_of(form), share_pct, blend)

    def best_form(allowance: Allowance) -> _Form:
        """Droplets shorten the path most at middle blends, which can bend an absorbance curve once more."""
        return min((2, 3), key=lambda degree: bias_of((degree, allowance))), allowance

    form, steady_form = (_RAMAN_FORM, _RAMAN_FORM) if is_raman else (best_form("nothing"), best_form("ripple"))
    if bias_of(steady_form) > CLEARLY_WORSE * np.mean(errors_of(form) ** 2):
        steady_form = form
    curve, steady_curve = (fit_curve(spectra, share_pct, blend, *each) for each in (form, steady_form))
    errors = error_model(errors_of(form), errors_of(steady_form), share_pct, blend, curve.grid_pct)

    found = in_batches(partial(_all_features, curve, is_raman), BATCH, spectra)
    envelope, span_pct = np.asarray(found.envelope), np.array([share_pct.min(), share_pct.max()])
    range_pct = span_pct + SHARE_MARGIN * np.ptp(span_pct) * np.array([-1, 1])
    trend_terms = _trend_terms(found.share_pct, range_pct)
    haze_terms = _haze_terms(trend_terms, envelope)
    envelope_trend, haze_trend = np.linalg.pinv(trend_terms) @ envelope, np.linalg.pinv(haze_terms) @ envelope[:, 1:]
    signatures = np.hstack([envelope - trend_terms @ envelope_trend, found.binned_residual])
    limits = Limits(
        range_pct,
        np.quantile(envelope[:, 0], [0, 1]) + np.log(AMPLITUDE_MARGIN) * np.array([-1, 1]),
        np.hypot(GRADE_RESIDUAL, 1.5 * np.quantile(found.residual, 0.99)),
        # Fluorescence is free to differ between grades, so a Raman baseline has no limit.
        np.hypot(np.inf if is_raman else GRADE_HAZE, 4 * (envelope[:, 1:] - haze_terms @ haze_trend).std(axis=0)),
    )
    whitening = _whitening(blend_means(signatures, blend)[1])
    model = SensorModel(curve, steady_curve, errors, span_pct, limits, haze_trend, envelope_trend, whitening)
    return model, errors_of(form)


def read(model: SensorModel, is_raman: bool, spectrum: Array) -> Reading:
    spectrum = despiked(model.curve, spectrum) if is_raman else spectrum
    found, limits = _features(model.curve, is_raman, spectrum), model.limits
    trend_terms = _trend_terms(found.share_pct, limits.share_pct)
    haze = jnp.abs(found.envelope[1:] - _haze_terms(trend_terms, found.envelope) @ model.haze_trend) / limits.haze
    is_in_range = _is_within(found.share_pct, limits.share_pct) & _is_within(found.envelope[0], limits.log_amplitude)
    misfit = jnp.maximum(found.residual / limits.residual, haze.max())
    signature = jnp.concatenate([found.envelope - trend_terms @ model.envelope_trend, found.binned_residual])
    drift_pct = found.share_pct - match(model.steady_curve, spectrum).share_pct
    return Reading(
        found.share_pct, drift_pct, jnp.where(is_in_range, misfit, jnp.fmax(misfit, 2)), signature @ model.whitening
    )


def _features(curve: BlendCurve, is_raman: bool, spectrum: Array) -> _Features:
    found, points = match(curve, spectrum), len(spectrum)
    log_light = jnp.log10(jnp.maximum(spectrum, 1e-3 * spectrum.mean())) if is_raman else spectrum
    envelope = jnp.append(jnp.log(found.amplitude), log_light @ curve.baselines[:, :2] / np.sqrt(points))
    size = jnp.linalg.norm(found.fitted)
    binned = jax.ops.segment_sum(found.residual, np.arange(points) * SIGNATURE_BINS // points, SIGNATURE_BINS)
    return _Features(found.share_pct, envelope, jnp.linalg.norm(found.residual) / size, binned / size)


_all_despiked = jax.jit(jax.vmap(despiked, (None, 0)))
_all_features = jax.jit(jax.vmap(_features, (None, None, 0)), static_argnums=1)
_all_shares_pct = jax.jit(jax.vmap(lambda curve, spectrum: match(curve, spectrum).share_pct, (None, 0)))


def _left_out_errors(spectra: Floats, share_pct: Floats, blend: Ints, form: _Form) -> Floats:
    fold, found_pct = np.unique(blend, return_inverse=True)[1] % MOST_FOLDS, np.zeros(len(blend))
    for number in np.unique(fold):
        kept = fold != number
        curve = fit_curve(spectra[kept], share_pct[kept], blend[kept], *form)
        found_pct[~kept] = in_batches(partial(_all_shares_pct, curve), BATCH, spectra[~kept])
    return found_pct - share_pct


def _trend_terms(share_pct: Any, range_pct: Floats) -> Any:
    """For NumPy and JAX alike, as is the next."""
    return ((2 * share_pct[..., None] - range_pct.sum()) / (range_pct[1] - range_pct[0])) ** np.arange(4)


def _haze_terms(trend_terms: Any, envelope: Any) -> Any:
    """Droplets raise the baseline only as they shorten the path, so the amplitude tells how much is theirs."""
    return trend_terms[..., np.array([0, 1, 2, 0, 1])] * envelope[..., :1] ** np.array([0, 0, 0, 1, 1])


def _is_within(value: Array, span: Floats) -> Array:
    return (value >= span[0]) & (value <= span[1])


def _whitening(scatter: Floats) -> Floats:
    """Shrunk, so that no direction counts for more because it happened to be quiet."""
    covariance = np.cov(scatter.T) + LEAST_SIGNATURE_SCATTER**2 * np.eye(scatter.shape[1])
    scale = np.sqrt(np.diag(covariance))
    variances, directions = np.linalg.eigh(covariance / np.outer(scale, scale))
    return directions / np.sqrt(variances + 0.1) / scale[:, None]
