"""The 1D convolutional network of the paper's Table 1."""

from functools import partial, reduce
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array

from algorithms.batching import in_batches
from algorithms.cache import Arrays
from instruments.readings import Floats

FILTER_SIZE = 10
CHANNELS = (1, 32, 64, 128, 256)
HIDDEN_UNITS = 256
SHORT_SPECTRUM = 200
"""The paper pools by two throughout for its NIR sensor, which has fewer points than this."""
CURVE = "learning_curve"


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
        self.learning_curve = arrays[CURVE]
        self._graph, shapes = nnx.split(nnx.eval_shape(lambda: Network(points, classes, nnx.Rngs(0))))
        self._weights = jax.tree.map_with_path(lambda path, _: jnp.asarray(arrays[weight_name(path)]), shapes)

    def probabilities(self, spectra: Floats) -> Floats:
        return probabilities_of(self._graph, self._weights, spectra)


def weight_name(path: Any) -> str:
    return jax.tree_util.keystr(path[:-1], simple=True, separator=".")


@partial(jax.jit, static_argnums=0)
def _softmax(graph: Any, weights: Any, spectra: Array) -> Array:
    return jax.nn.softmax(nnx.merge(graph, weights)(spectra))


def probabilities_of(graph: Any, weights: Any, spectra: Floats) -> Floats:
    return np.asarray(in_batches(partial(_softmax, graph, weights), 64, spectra.astype(np.float32, copy=False)))
