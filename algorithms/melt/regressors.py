"""The melt paper's three regressors. Each is a network with one hidden layer, or with none.

The paper used MATLAB and gives few settings, so the rest follow MATLAB's defaults. Call these with 64-bit JAX.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.linalg import cho_solve, solve_triangular

from algorithms.pls import pls_paths
from instruments.readings import Floats

FOLDS = 10
MOST_LATENT_VARIABLES, MOST_ELM_NODES = 15, 150
GOOD_ENOUGH = 1.1
"""Cross-validation takes the smallest model whose error is within this factor of the least."""
ANN_NODES = 9
ANN_TRAINING_SHARE, ANN_VALIDATION_SHARE = 0.7, 0.15
ANN_PATIENCE, ANN_MOST_EPOCHS = 6, 100


class Network(NamedTuple):
    hidden_weights: Floats
    hidden_biases: Floats
    weights: Floats
    bias: Floats
    size: Floats
    """Hidden nodes, or latent variables."""


def apply(network: Network, x: Array | Floats) -> Array:
    hidden = jnp.tanh(x @ network.hidden_weights + network.hidden_biases) if network.hidden_biases.size else x
    return jnp.asarray(hidden @ network.weights + network.bias)


def fit_pls(x: Floats, y: Floats, rng: np.random.Generator) -> Network:
    subsets = np.vstack([_folds(len(y), rng), np.ones(len(y))])
    coefficients, intercepts = map(np.asarray, _pls_paths(x, y, subsets, min(MOST_LATENT_VARIABLES, x.shape[1])))
    errors = (coefficients @ x.T + intercepts[..., None] - y) * (1 - subsets)
    best = _smallest_good((errors**2).sum(axis=(1, 2)))
    return Network(np.empty((0, 0)), np.empty(0), coefficients[best, -1], intercepts[best, -1], np.array(best + 1.0))


def fit_elm(x: Floats, y: Floats, rng: np.random.Generator) -> Network:
    """Random sigmoid nodes, and least squares after them. A sigmoid is a tanh of half its argument, moved."""
    most = min(MOST_ELM_NODES, len(y) // 2)
    drawn = rng.uniform(-1, 1, (x.shape[1], most)) / 2, rng.uniform(0, 1, most) / 2
    hidden_weights, hidden_biases = _on_raw_inputs(x, *drawn)
    hidden = np.column_stack([np.ones(len(y)), np.tanh(x @ hidden_weights + hidden_biases)])
    nodes = max(_smallest_good(np.asarray(_nested_errors(hidden, y, _folds(len(y), rng)))), 1)
    solution = np.linalg.lstsq(hidden[:, : nodes + 1], y)[0]
    return Network(hidden_weights[:, :nodes], hidden_biases[:nodes], solution[1:], solution[0], np.array(float(nodes)))


def fit_ann(x: Floats, y: Floats, rng: np.random.Generator) -> Network:
    """Levenberg-Marquardt from a Nguyen-Widrow start, stopped early on a random share of the scans."""
    scale, offset = _onto_unit_range(x)
    y_scale, y_offset = _onto_unit_range(y)
    inputs, targets = np.column_stack([x * scale + offset, np.ones(len(y))]), y * y_scale + y_offset
    ends = np.cumsum([ANN_TRAINING_SHARE, ANN_VALIDATION_SHARE]) * len(y)
    training, validation, _ = np.split(rng.permutation(len(y)), ends.astype(int))

    reach = 0.7 * ANN_NODES ** (1 / x.shape[1])
    directions = rng.normal(size=(x.shape[1], ANN_NODES))
    first = reach * np.vstack([directions / np.linalg.norm(directions, axis=0), np.linspace(-1, 1, ANN_NODES)])
    start = first, rng.uniform(-1, 1, ANN_NODES + 1)
    layers = _trained(start, (inputs[training], targets[training]), (inputs[validation], targets[validation]))
    first, second = map(np.asarray, layers)
    bias = (second[-1] - y_offset) / y_scale
    return Network(*_on_raw_inputs(x, first[:-1], first[-1]), second[:-1] / y_scale, bias, np.array(float(ANN_NODES)))


REGRESSORS: dict[str, Callable[[Floats, Floats, np.random.Generator], Network]] = {
    "pls": fit_pls,
    "ann": fit_ann,
    "elm": fit_elm,
}

_pls_paths = jax.jit(partial(pls_paths, autoscale=False), static_argnums=3)
_Pair = tuple[Array, Array]


@jax.jit
def _nested_errors(hidden: Array, y: Array, in_training: Array) -> Array:
    """Cross-validated squared error with the first 1, 2, ... columns. One QR of a fold serves them all."""

    def of_fold(used: Array) -> Array:
        factor = jnp.linalg.qr(jnp.column_stack([hidden, y]) * used[:, None], mode="r")
        orthogonal = solve_triangular(factor[:-1, :-1], hidden.T, trans="T")
        return (jnp.cumsum(orthogonal * factor[:-1, -1:], axis=0) - y) ** 2 @ (1 - used)

    return jnp.nan_to_num(jax.lax.map(of_fold, in_training).sum(axis=0), nan=jnp.inf)


@jax.jit
def _trained(start: _Pair, training: _Pair, validation: _Pair) -> _Pair:
    inputs, targets = training
    overlap = inputs @ inputs.T

    def hidden_of(layers: _Pair, x: Array) -> Array:
        return jnp.column_stack([jnp.tanh(x @ layers[0]), jnp.ones(len(x))])

    def loss(layers: _Pair, x: Array, y: Array) -> Array:
        return ((hidden_of(layers, x) @ layers[1] - y) ** 2).sum()

    def step(layers: _Pair, damping: Array) -> _Pair:
        hidden = hidden_of(layers, inputs)
        slopes, residual = (1 - hidden[:, :-1] ** 2) * layers[1][:-1], targets - hidden @ layers[1]

        def solved(matrix: Array, right: Array) -> Array:
            return cho_solve((jnp.linalg.cholesky(matrix + damping * jnp.eye(len(matrix))), True), right)

        # The same step, solved among the weights or among the scans, whichever are fewer.
        if layers[0].size < len(inputs):
            jacobian = jnp.hstack([(inputs[:, :, None] * slopes[:, None]).reshape(len(inputs), -1), hidden])
            move = solved(jacobian.T @ jacobian, residual @ jacobian)
            return layers[0] + move[: layers[0].size].reshape(layers[0].shape), layers[1] + move[layers[0].size :]
        pull = solved(overlap * (slopes @ slopes.T) + hidden @ hidden.T, residual)
        return layers[0] + inputs.T @ (slopes * pull[:, None]), layers[1] + pull @ hidden

    # The present and the best layers, the damping, the epochs, and those since the best.
    State = tuple[_Pair, _Pair, Array, Array, Array]

    def attempt(state: State) -> State:
        layers, best, damping, epochs, stale = state
        tried = step(layers, damping)
        helps = loss(tried, *training) < loss(layers, *training)
        is_best = helps & (loss(tried, *validation) < loss(best, *validation))
        layers = jax.tree.map(partial(jnp.where, helps), tried, layers)
        best = jax.tree.map(partial(jnp.where, is_best), tried, best)
        return layers, best, damping * jnp.where(helps, 0.1, 10), epochs + helps, jnp.where(is_best, 0, stale + helps)

    def goes_on(state: State) -> Array:
        return (state[2] < 1e10) & (state[3] < ANN_MOST_EPOCHS) & (state[4] < ANN_PATIENCE)

    return jax.lax.while_loop(goes_on, attempt, (start, start, jnp.array(1e-3), jnp.array(0), jnp.array(0)))[1]


def _folds(count: int, rng: np.random.Generator) -> Floats:
    """Scans are dealt at random, as the paper's large models suggest, so each blend is on both sides."""
    return (rng.permutation(count) % FOLDS != np.arange(FOLDS)[:, None]).astype(float)


def _smallest_good(squared_errors: Floats) -> int:
    return int(np.argmax(squared_errors <= GOOD_ENOUGH**2 * squared_errors.min()))


def _onto_unit_range(values: Floats) -> tuple[Floats, Floats]:
    """One scale for all columns. Each on its own would blow up those that hold only noise or one cosmic ray."""
    scale = np.full(values.shape[1:], 2 / np.ptp(values, axis=0).max())
    return scale, -scale * (values.min(axis=0) + values.max(axis=0)) / 2


def _on_raw_inputs(x: Floats, weights: Floats, biases: Floats) -> tuple[Floats, Floats]:
    scale, offset = _onto_unit_range(x)
    return scale[:, None] * weights, offset @ weights + biases
