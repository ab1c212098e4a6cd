"""The 1D convolutional network of the paper's Table 1."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jax import Array

from algorithms.batching import in_batches
from algorithms.cache import Arrays, cached
from algorithms.granulate.simulator import Mixtures
from algorithms.memory import release_memory
from instruments.readings import Floats

FILTER_SIZE = 10
CHANNELS = (1, 32, 64, 128, 256)
HIDDEN_UNITS = 256
SHORT_SPECTRUM = 200
"""The paper pools by two throughout for its NIR sensor, which has fewer points than this."""
_MOST_STEPS_A_CALL = 25
"""Each call maps its scratch memory afresh, which for a single step costs as much as the arithmetic."""
_CURVE = "learning_curve"


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    one_cycle: bool
    batch_size: int


class Network(nnx.Module):
    """Zero-padded, as four unpadded filters of ten would leave nothing of the NIR spectrum."""

    def __init__(self, points: int, classes: int, rngs: nnx.Rngs) -> None:
        self.pools = (2, 2, 2, 2) if points < SHORT_SPECTRUM else (2, 3, 3, 3)
        glorot = nnx.initializers.glorot_uniform()  # Keras's default
        self.filters = nnx.List(
            nnx.Conv(before, after, FILTER_SIZE, kernel_init=glorot, rngs=rngs) for before, after in pairwise(CHANNELS)
        )
        flattened = points // int(np.prod(self.pools)) * CHANNELS[-1]
        self.hidden = nnx.Linear(flattened, HIDDEN_UNITS, kernel_init=glorot, rngs=rngs)
        self.output = nnx.Linear(HIDDEN_UNITS, classes, kernel_init=glorot, rngs=rngs)

    def __call__(self, spectra: Array, dropout_key: Array | None = None) -> Array:
        x = spectra[..., None]
        for layer, pool in zip(self.filters, self.pools, strict=True):
            x = nnx.relu(_max_pool(convolve(layer, x), pool))
        x = _dropout(x.reshape(len(x), -1), 0.4, dropout_key, 0)
        return self.output(_dropout(nnx.relu(self.hidden(x)), 0.2, dropout_key, 1))


def convolve(layer: nnx.Conv, x: Array) -> Array:
    """`layer(x)` as one matrix product, which XLA trains three times as fast on a CPU."""
    assert layer.bias is not None
    batch, points, channels = x.shape
    padded = jnp.pad(x, ((0, 0), ((FILTER_SIZE - 1) // 2, FILTER_SIZE // 2), (0, 0)))
    windows = jnp.concatenate([padded[:, tap : tap + points] for tap in range(FILTER_SIZE)], axis=2)
    product = windows.reshape(batch * points, -1) @ layer.kernel[...].reshape(FILTER_SIZE * channels, -1)
    return product.reshape(batch, points, -1) + layer.bias[...]


def _max_pool(x: Array, size: int) -> Array:
    windows = x[:, : x.shape[1] // size * size].reshape(len(x), -1, size, x.shape[2])
    return reduce(jnp.maximum, (windows[:, :, index] for index in range(size)))


def _dropout(x: Array, rate: float, key: Array | None, layer: int) -> Array:
    if key is None:
        return x
    return jnp.where(jax.random.bernoulli(jax.random.fold_in(key, layer), 1 - rate, x.shape), x / (1 - rate), 0)


class Classifier:
    """A trained network. `learning_curve` has a row an epoch: training loss and held-out accuracy."""

    def __init__(self, arrays: Arrays, points: int, classes: int) -> None:
        self.arrays = arrays
        self.learning_curve = arrays[_CURVE]
        self._graph, shapes = nnx.split(nnx.eval_shape(lambda: Network(points, classes, nnx.Rngs(0))))
        self._weights = jax.tree.map_with_path(lambda path, _: jnp.asarray(arrays[_name(path)]), shapes)

    def probabilities(self, spectra: Floats) -> Floats:
        return _probabilities(self._graph, self._weights, spectra)


def train(
    training: Mixtures,
    held_out: Mixtures,
    classes: int,
    schedule: Schedule,
    seed: int,
    progress: Callable[[float], None],
) -> Classifier:
    """Adam on the cross-entropy. `held_out` only draws the learning curve."""
    compute = partial(_train, training, held_out, classes, schedule, seed, progress)
    arrays = cached(Path(__file__), [*training.identity(), *held_out.identity(), classes, schedule, seed], compute)
    return Classifier(arrays, training.points, classes)


def _train(
    training: Mixtures,
    held_out: Mixtures,
    classes: int,
    schedule: Schedule,
    seed: int,
    progress: Callable[[float], None],
) -> Arrays:
    release_memory()
    labels, held_out_spectra = training.pair.astype(np.int32), held_out.exposed()
    graph, weights = nnx.split(Network(training.points, classes, nnx.Rngs(seed)))
    batches = math.ceil(len(labels) / schedule.batch_size)
    calls = math.ceil(batches / _MOST_STEPS_A_CALL)
    steps_a_call = math.ceil(batches / calls)
    steps = schedule.epochs * calls * steps_a_call
    rate: Any = schedule.learning_rate
    if schedule.one_cycle:
        rate = optax.warmup_cosine_decay_schedule(rate / 25, rate, steps // 10, steps)
    optimiser = optax.adam(rate, eps=1e-7)  # Keras's epsilon

    def loss(weights: Any, x: Array, y: Array, key: Array) -> Array:
        return optax.softmax_cross_entropy_with_integer_labels(nnx.merge(graph, weights)(x, key), y).mean()

    def step(state: Any, batch: tuple[Array, Array]) -> tuple[Any, Array]:
        weights, moments, key = state
        key, dropout_key = jax.random.split(key)
        value, gradient = jax.value_and_grad(loss)(weights, *batch, dropout_key)
        updates, moments = optimiser.update(gradient, moments)
        return (optax.apply_updates(weights, updates), moments, key), value

    rng, state, curve = (
        np.random.default_rng(seed),
        (weights, optimiser.init(weights), jax.random.key(seed)),
        [],
    )
    shape = (steps_a_call, schedule.batch_size)
    batch = (
        jax.ShapeDtypeStruct((*shape, training.points), jnp.float32),
        jax.ShapeDtypeStruct(shape, jnp.int32),
    )
    take_steps = jax.jit(partial(jax.lax.scan, step)).lower(state, batch).compile()
    for epoch in range(schedule.epochs):
        losses = []
        for rows in np.resize(rng.permutation(len(labels)), (calls, *shape)):
            spectra = training.exposed(rows.ravel()).reshape(*rows.shape, -1)
            release_memory()
            state, values = take_steps(state, (spectra, labels[rows]))
            losses.append(float(np.mean(np.asarray(values))))
            progress((epoch + len(losses) / calls) / schedule.epochs)
        predicted = _probabilities(graph, state[0], held_out_spectra).argmax(axis=1)
        curve.append((np.mean(losses), np.mean(predicted == held_out.pair)))
    arrays = {_name(path): np.asarray(leaf) for path, leaf in jax.tree.leaves_with_path(state[0])}
    release_memory()
    return arrays | {_CURVE: np.array(curve)}


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path[:-1], simple=True, separator=".")


@partial(jax.jit, static_argnums=0)
def _softmax(graph: Any, weights: Any, spectra: Array) -> Array:
    return jax.nn.softmax(nnx.merge(graph, weights)(spectra))


def _probabilities(graph: Any, weights: Any, spectra: Floats) -> Floats:
    return np.asarray(in_batches(partial(_softmax, graph, weights), 64, spectra.astype(np.float32, copy=False)))
