"""One PLS model for each pair, chosen by the paper's grid search."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from algorithms.pls import pls_paths
from algorithms.preprocessing import savitzky_golay_taps
from instruments.readings import Floats, Ints

DERIVATIVES = (0, 1, 2)
WINDOW, POLYNOMIAL_ORDER = 3, 2
FEWEST_COMPONENTS, MOST_COMPONENTS = 2, 8
FOLDS = 10


@dataclass(frozen=True, eq=False)
class PairRegressors:
    """A row for each pair. The filter is folded into the coefficients, so they apply to the raw spectrum."""

    coefficients: Floats
    intercept: Floats
    derivative: Ints
    components: Ints
    cross_validated: Floats
    """The share predicted for each training mixture while its fold was left out."""

    @classmethod
    def search(cls, spectra: Iterable[Floats], shares: Floats, sensor_index: Ints) -> Self:
        """`spectra` gives (mixtures, points) for each pair, and `shares` is (pairs, mixtures)."""
        taps = [savitzky_golay_taps(sensor_index, WINDOW, POLYNOMIAL_ORDER, order) for order in DERIVATIVES]
        points, weights = taps[0][0], np.stack([weights for _, weights in taps])
        with jax.enable_x64(True):
            found = [_search(x, y, points, weights) for x, y in zip(spectra, shares, strict=True)]
        return cls(*(np.stack(column) for column in zip(*found, strict=True)))

    def predict(self, spectra: Floats, pair: Ints) -> Floats:
        """The share of each pair's first material. It may leave the range 0 to 1."""
        return np.einsum("ij,ij->i", spectra, self.coefficients[pair]) + self.intercept[pair]


@jax.jit
def _search(x: Array, y: Array, points: Array, weights: Array) -> tuple[Array, ...]:
    x = x.astype(jnp.float64)
    fold = jnp.arange(len(y)) * FOLDS // len(y)
    # One subset more than there are folds: it leaves nothing out, and is the final model.
    in_training = (fold != jnp.arange(FOLDS + 1)[:, None]).astype(x.dtype)

    def with_filter(taps: Array) -> tuple[Array, Array, Array]:
        filtered = (x[:, points] * taps).sum(axis=2)
        coefficients, intercepts = pls_paths(filtered, y, in_training, MOST_COMPONENTS)
        left_out = ((coefficients @ filtered.T + intercepts[..., None]) * (1 - in_training)).sum(axis=1)
        return coefficients[:, -1], intercepts[:, -1], left_out

    coefficients, intercepts, left_out = jax.vmap(with_filter)(weights)
    error = ((left_out - y) ** 2).mean(axis=2).at[:, : FEWEST_COMPONENTS - 1].set(jnp.inf)
    derivative, index = best = jnp.unravel_index(error.argmin(), error.shape)
    raw = jnp.zeros(x.shape[1]).at[points].add(coefficients[best][:, None] * weights[derivative])
    return raw, intercepts[best], derivative, index + 1, left_out[best]
