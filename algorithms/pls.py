"""Partial least squares with one target."""

import jax
import jax.numpy as jnp
from jax import Array

_EXHAUSTED = 1e-24
"""A score with less of the first one's squared length than this is rounding error."""


def unit_factor(length: Array, first_length: Array) -> tuple[Array, Array]:
    """What scales a score of this squared length to one, or to zero if the data are exhausted; and the longest yet."""
    first_length = jnp.maximum(first_length, length)
    return jnp.where(length > _EXHAUSTED * first_length, jax.lax.rsqrt(length), 0), first_length


def pls_paths(x: Array, y: Array, in_training: Array, components: int, autoscale: bool = True) -> tuple[Array, Array]:
    """Fit PLS to several subsets of the rows at once, for every number of components.

    `x` is (rows, features), `y` is (rows,) and `in_training` is (subsets, rows), of zeros and ones. Returns
    coefficients (components, subsets, features) and intercepts (components, subsets), in the data's units.
    `x` is never deflated or copied for a subset, so a whole cross-validation costs two products a component.
    """
    origin = x.mean(axis=0)
    x = x - origin
    count = in_training.sum(axis=1, keepdims=True)
    mean, y_mean = in_training @ x / count, in_training @ y[:, None] / count
    variance = in_training @ x**2 / count - mean**2
    precision = jnp.where(variance > 0, 1 / variance, 0) if autoscale else 1

    def add_component(state: tuple[Array, ...], index: Array) -> tuple[tuple[Array, ...], Array]:
        residual, scores, directions, coefficients, first_length = state
        direction = residual @ x * precision
        score = (direction @ x.T - (direction * mean).sum(axis=1, keepdims=True)) * in_training
        overlap = (scores * score).sum(axis=2, keepdims=True)
        score -= (overlap * scores).sum(axis=0)
        direction -= (overlap * directions).sum(axis=0)
        unit, first_length = unit_factor((score**2).sum(axis=1, keepdims=True), first_length)
        score, direction = score * unit, direction * unit
        loading = (score * residual).sum(axis=1, keepdims=True)
        coefficients += loading * direction
        state = (
            residual - loading * score,
            scores.at[index].set(score),
            directions.at[index].set(direction),
            coefficients,
            first_length,
        )
        return state, coefficients

    start: tuple[Array, ...] = (
        (y - y_mean) * in_training,
        jnp.zeros((components, *in_training.shape), x.dtype),
        jnp.zeros((components, *mean.shape), x.dtype),
        jnp.zeros_like(mean),
        jnp.zeros_like(y_mean),
    )
    _, coefficients = jax.lax.scan(add_component, start, jnp.arange(components))
    return coefficients, y_mean[:, 0] - (coefficients * (mean + origin)).sum(axis=2)
