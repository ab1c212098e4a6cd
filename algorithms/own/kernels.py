"""Rows as coordinates among a few landmark rows, so that a fit's cost does not depend on the length of the axis."""

import jax
import jax.numpy as jnp
from jax import Array

DIMENSIONS = 128
_LEAST_EIGENVALUE = 1e-12
"""Of the largest."""


@jax.jit
def compared(rows: Array, landmarks: Array, gamma: Array) -> tuple[Array, Array]:
    """The kernel and the squared distances. A `gamma` of zero is the linear kernel, and any other a Gaussian one."""
    products = rows @ landmarks.T
    squared = jnp.maximum((rows**2).sum(axis=1)[:, None] + (landmarks**2).sum(axis=1) - 2 * products, 0)
    return jnp.where(gamma > 0, jnp.exp(-gamma * squared), products), squared


def basis(among_landmarks: Array) -> Array:
    """Nyström's: a kernel times this gives coordinates whose products are that kernel again."""
    values, vectors = jnp.linalg.eigh(among_landmarks, symmetrize_input=False)
    values, vectors = values[-DIMENSIONS:], vectors[:, -DIMENSIONS:]
    return vectors * jnp.where(values > _LEAST_EIGENVALUE * values[-1], jax.lax.rsqrt(values), 0)
