"""One PLS model for each pair, chosen by the paper's grid search."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from algorithms.batching import on_threads
from algorithms.pls import unit_factor
from algorithms.preprocessing import savitzky_golay_taps
from instruments.readings import Floats, Ints

DERIVATIVES = (0, 1, 2)
WINDOW, POLYNOMIAL_ORDER = 3, 2
FEWEST_COMPONENTS, MOST_COMPONENTS = 2, 8
FOLDS = 10
_REACH = WINDOW - 1
"""At a sensor's end the whole window lies on one side."""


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
    def search(cls, spectra_of: Callable[[int], Floats], shares: Floats, sensor_index: Ints) -> Self:
        """`spectra_of` gives a pair's (mixtures, points), and `shares` is (pairs, mixtures)."""
        diagonals = _filter_diagonals(sensor_index)

        def of_pair(pair: int) -> Any:
            with jax.enable_x64(True):
                return [np.asarray(part) for part in _search(spectra_of(pair), shares[pair], diagonals)]

        return cls(*map(np.stack, zip(*on_threads(of_pair, range(len(shares))), strict=True)))

    def predict(self, spectra: Floats, pair: Ints) -> Floats:
        """The share of each pair's first material. It may leave the range 0 to 1."""
        return np.einsum("ij,ij->i", spectra, self.coefficients[pair]) + self.intercept[pair]


def _filter_diagonals(sensor_index: Ints) -> Floats:
    """Of each filter's matrix, and of its transpose: (2, diagonals, derivatives, 1, points)."""
    diagonals = np.zeros((2, 2 * _REACH + 1, len(DERIVATIVES), 1, len(sensor_index)))
    rows = np.arange(len(sensor_index))[:, None]
    for derivative in DERIVATIVES:
        columns, weights = savitzky_golay_taps(sensor_index, WINDOW, POLYNOMIAL_ORDER, derivative)
        diagonals[0, _REACH + columns - rows, derivative, 0, rows] = weights
        diagonals[1, _REACH + rows - columns, derivative, 0, columns] = weights
    return diagonals


def _banded(diagonals: Array, x: Array) -> Array:
    padded = jnp.pad(x, [(0, 0)] * (x.ndim - 1) + [(_REACH, _REACH)])
    return jnp.asarray(sum(row * padded[..., shift : shift + x.shape[-1]] for shift, row in enumerate(diagonals)))


@jax.jit
def _search(x: Array, y: Array, diagonals: Array) -> tuple[Array, ...]:
    """The models of `pls_paths`, for (derivatives, subsets) at once, in a third of its time.

    The directions are filtered instead of the spectra, so that all the models share two products a component.
    Scores run over the left-out rows too, so the residuals there are the errors of cross-validation.
    """
    (filters, transposed), origin = diagonals, x[0].astype(jnp.float64)
    x, rows = x - origin, np.arange(len(y))
    fold = rows * FOLDS // len(y)
    # One subset more than there are folds: it leaves nothing out, and is the final model.
    in_training = (fold != np.arange(FOLDS + 1)[:, None]).astype(float)
    averaging = in_training / in_training.sum(axis=1, keepdims=True)
    mean = averaging @ x
    variance = jnp.stack([averaging @ _banded(filters[:, order], x) ** 2 for order in DERIVATIVES])
    variance -= _banded(filters, mean) ** 2
    precision = jnp.where(variance > 0, 1 / variance, 0)

    def times(vectors: Array, matrix: Array) -> Array:
        return (vectors.reshape(-1, len(matrix)) @ matrix).reshape(*vectors.shape[:2], -1)

    def inner(left: Array, right: Array) -> Array:
        return (left * (right * in_training)).sum(axis=-1, keepdims=True)

    def add_component(state: tuple[Array, ...], index: Array) -> tuple[tuple[Array, ...], Any]:
        residual, scores, directions, coefficients, first_length = state
        direction = _banded(transposed, precision * _banded(filters, times(residual * in_training, x)))
        score = times(direction, x.T)
        score -= (score * averaging).sum(axis=2, keepdims=True)
        overlap = inner(scores, score)
        score -= sum(overlap * scores)
        direction = direction[:, -1] - sum(overlap[:, :, -1] * directions)
        unit, first_length = unit_factor(inner(score, score), first_length)
        score, direction = score * unit, direction * unit[:, -1]
        loading = inner(score, residual)
        residual, coefficients = residual - loading * score, coefficients + loading[:, -1] * direction
        state = residual, scores.at[index].set(score), directions.at[index].set(direction), coefficients, first_length
        return state, (coefficients, residual[:, fold, rows])

    models, final = (len(DERIVATIVES), FOLDS + 1), (len(DERIVATIVES), x.shape[1])
    start: tuple[Array, ...] = (
        jnp.broadcast_to(y - averaging @ y[:, None], (*models, len(y))),
        jnp.zeros((MOST_COMPONENTS, *models, len(y))),
        jnp.zeros((MOST_COMPONENTS, *final)),
        jnp.zeros(final),
        jnp.zeros((*models, 1)),
    )
    _, paths = jax.lax.scan(add_component, start, jnp.arange(MOST_COMPONENTS))
    coefficients, errors = paths
    loss = (errors**2).mean(axis=2).at[: FEWEST_COMPONENTS - 1].set(jnp.inf).T
    derivative, index = jnp.unravel_index(loss.argmin(), loss.shape)
    best = coefficients[index, derivative]
    return best, y.mean() - best @ (mean[-1] + origin), derivative, index + 1, y - errors[index, derivative]
