"""The paper's validator: rebuild a spectrum from its two components, and see what is left."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from algorithms.batching import in_batches
from instruments.readings import Bools, Floats, Ints


def squared_residuals(spectra: Floats, first: Floats, second: Floats, sensor_index: Ints) -> Floats:
    """What is left of each normalised spectrum after a fit with two weights that are not negative.

    The paper does not say how it normalises. Here each sensor is centred, which removes the integration time,
    and the whole is scaled to unit variance.
    """
    sensors = np.eye(sensor_index.max() + 1, dtype=np.float32)[sensor_index]
    return np.asarray(in_batches(lambda *rows: _squared_residuals(*rows, sensors), 512, spectra, first, second))


@jax.jit
def _squared_residuals(spectra: Array, first: Array, second: Array, sensors: Array) -> Array:
    def dot(left: Array, right: Array) -> Array:
        return (left * right).sum(axis=1, keepdims=True)

    x, a, b = (rows - rows @ sensors / sensors.sum(axis=0) @ sensors.T for rows in (spectra, first, second))
    x /= jnp.maximum(x.std(axis=1, keepdims=True), 1e-12)
    on_a, overlap = dot(x, a) / dot(a, a), dot(b, a) / dot(a, a)
    across = b - overlap * a
    weight_b = dot(x, across) / dot(across, across)
    weight_a = on_a - weight_b * overlap
    only_a, only_b = jnp.maximum(on_a, 0) * a, jnp.maximum(dot(x, b) / dot(b, b), 0) * b
    on_edge = jnp.where(dot(x, only_a) > dot(x, only_b), only_a, only_b)
    fitted = jnp.where((weight_a >= 0) & (weight_b >= 0), weight_a * a + weight_b * b, on_edge)
    return dot(x - fitted, x - fitted)[:, 0]


def best_threshold(residuals: Floats, is_wrong: Bools) -> float:
    """The paper sets its threshold by trial. This is the one that finds wrong pairs with the best F1 score."""
    order = np.argsort(-residuals)
    f1 = 2 * np.cumsum(is_wrong[order]) / (np.arange(1, len(order) + 1) + is_wrong.sum())
    return float(residuals[order][f1.argmax()] * (1 - 1e-6) if is_wrong.any() else residuals.max())
