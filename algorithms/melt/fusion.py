"""The default method: each sensor's estimate, weighted by how good it is at that share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from threadpoolctl import threadpool_limits

from algorithms.batching import in_batches
from algorithms.cache import Arrays
from algorithms.melt.blend_curve import BlendCurve
from algorithms.melt.estimation import Z_95, BySensor, Calibration, Estimates, Estimator, Opinion
from algorithms.melt.sensor_errors import ErrorModel
from algorithms.melt.sensor_model import BATCH, Limits, Reading, SensorModel, fit_sensor, read

GRADE_SPREAD = 0.045
"""Assumed: the standard deviation, between grades, of one component's signal against the other's."""
LEAST_BY_GRADE = 0.006
"""Of the calibration's span. Even a pure grade may hold a little of something like the other component."""
EXTRAPOLATION_ERROR = 0.35
"""Assumed: the standard deviation that each wt % beyond the outermost calibration blend adds."""
MOST_DISAGREEMENT = 4.5
"""In standard deviations. Beyond it one sensor is wrong, and nothing says which."""
MOST_CORRELATION = 0.8

_NAMES: Any = SensorModel._make(SensorModel._fields)._replace(
    curve=BlendCurve._make(BlendCurve._fields),
    steady_curve=BlendCurve._make(f"steady_{name}" for name in BlendCurve._fields),
    errors=ErrorModel._make(ErrorModel._fields),
    limits=Limits._make(f"{name}_limit" for name in Limits._fields),
)
"""A sensor's model with each array's name in its place."""


class CurveFusion(Estimator):
    """A sensor that has failed, or whose spectrum is outside the calibration, is left out of that scan."""

    def fit(self, calibration: Calibration) -> Self:
        self.axes_, share_pct, blend = calibration.axes, calibration.share_pct, calibration.blend
        # NumPy's and SciPy's pools of threads fight over these small matrices, and take four times as long.
        with jax.enable_x64(), threadpool_limits(1, "blas"):
            fits = [
                fit_sensor(sensor == "raman", calibration.spectra[sensor].astype(float), share_pct, blend)
                for sensor in self.axes_
            ]
        self.models_ = [model for model, _ in fits]
        # Errors go together where the declared shares are wrong. Opposite ones are luck, which will not last.
        correlation = np.atleast_2d(np.corrcoef([errors for _, errors in fits])).clip(0, MOST_CORRELATION)
        self.correlation_ = np.maximum(correlation, np.eye(len(fits)))
        return self._on_device()

    def to_arrays(self) -> Arrays:
        arrays = {"correlation": self.correlation_}
        for sensor, model in zip(self.axes_, self.models_, strict=True):
            named = zip(jax.tree.leaves(_NAMES), jax.tree.leaves(model), strict=True)
            arrays |= {f"{sensor}.{name}": np.asarray(array) for name, array in named}
        return arrays

    def restore(self, calibration: Calibration, arrays: Arrays) -> Self:
        self.axes_, self.correlation_ = calibration.axes, arrays["correlation"]
        self.models_ = [jax.tree.map(lambda name, of=sensor: arrays[f"{of}.{name}"], _NAMES) for sensor in self.axes_]
        return self._on_device()

    def _on_device(self) -> Self:
        with jax.enable_x64():
            self._fused = partial(_fused, tuple(self.axes_), *jax.device_put((self.models_, self.correlation_)))
        return self

    def _estimate(self, spectra: BySensor) -> Estimates:
        with jax.enable_x64():
            fused, opinions = in_batches(self._fused, BATCH, *(spectra[sensor].astype(float) for sensor in self.axes_))
        by_sensor = {sensor: Opinion(*each) for sensor, each in zip(self.axes_, opinions, strict=True)}
        return replace(Estimates(*fused), opinions=by_sensor)


@partial(jax.jit, static_argnums=0)
def _fused(sensors: Sequence[str], models: Sequence[SensorModel], correlation: Array, *spectra: Array) -> Any:
    def of_scan(*rows: Array) -> Any:
        readings = [read(model, name == "raman", row) for name, model, row in zip(sensors, models, rows, strict=True)]
        return _weighed(readings, models, correlation)

    return jax.vmap(of_scan)(*spectra)


def _weighed(readings: Sequence[Reading], models: Sequence[SensorModel], correlation: Array) -> Any:
    """The fields of one scan's Estimates, and of each sensor's Opinion."""
    is_used = jnp.array([reading.misfit <= 1 for reading in readings])
    shares_pct = jnp.where(is_used, jnp.array([reading.share_pct for reading in readings]), 0)
    errors: ErrorModel = jax.tree.map(lambda *each: jnp.stack(each), *(model.errors for model in models))
    rough_weights = is_used / (1 + errors.drift_ratio) / errors.noise_variance.mean(axis=1)
    rough_pct = rough_weights @ shares_pct / rough_weights.sum()
    noise = jnp.array([jnp.interp(rough_pct, model.curve.grid_pct, model.errors.noise_variance) for model in models])
    least_by_grade = LEAST_BY_GRADE * jnp.ptp(models[0].limits.share_pct)
    by_grade = jnp.maximum(GRADE_SPREAD * rough_pct * (100 - rough_pct) / 100, least_by_grade)

    def best(variances: Array) -> tuple[Array, Array]:
        """With two sensors, the best weight of each is the other's variance less their covariance."""
        covariance = correlation * jnp.sqrt(jnp.outer(variances, variances)) + by_grade**2 * jnp.eye(len(readings))
        weights = jnp.where(is_used.all(), jnp.maximum(jnp.diag(covariance)[::-1] - covariance[0, -1], 1e-12), is_used)
        return weights / weights.sum(), covariance

    weights, covariance = best(noise * (1 + errors.drift_ratio))
    steady_weights, steady_covariance = best(noise * errors.steady_ratio)
    apart_variance = covariance[0, 0] + covariance[-1, -1] - 2 * covariance[0, -1]
    disagreement = jnp.where(is_used.sum() > 1, (shares_pct[0] - shares_pct[-1]) ** 2 / apart_variance, 0)
    is_used &= disagreement <= MOST_DISAGREEMENT**2
    widening = jnp.maximum(1, disagreement / Z_95**2)
    low_pct, high_pct = models[0].taught_pct
    by_extrapolation = EXTRAPOLATION_ERROR * (rough_pct - jnp.clip(rough_pct, low_pct, high_pct))
    fused = (
        jnp.clip(weights @ shares_pct, 0, 100),
        Z_95 * jnp.sqrt(weights @ covariance @ weights * widening + by_extrapolation**2),
        steady_weights @ steady_covariance @ steady_weights * widening + by_extrapolation**2,
    )
    drift, drift_noise = noise * errors.drift_ratio, noise * errors.drift_noise_ratio
    opinions = [
        (
            each.share_pct,
            each.misfit,
            is_used[i],
            each.signature,
            noise[i],
            each.drift_pct,
            drift[i],
            drift_noise[i],
            steady_weights[i],
        )
        for i, each in enumerate(readings)
    ]
    return [jnp.where(is_used.any(), value, jnp.nan) for value in fused], opinions
