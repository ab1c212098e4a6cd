"""Fitting the network to labelled views."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jax import Array
from sklearn.linear_model import LogisticRegression

from algorithms.conveyor.network import Network
from instruments.readings import Floats, Picture

Tree = Any

BATCH = 64
PEAK_LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.05


def train(
    pictures: Picture, pet_share: Floats, steps: int, seed: int, progress: Callable[[int, float], None]
) -> Network:
    """`pet_share` is the chance that an item with each picture's finish is PET."""
    rng, network = np.random.default_rng(seed), Network(nnx.Rngs(seed))
    graph, weights, statistics = nnx.graphdef(network), nnx.state(network, nnx.Param), nnx.state(network, nnx.BatchStat)
    optimiser = optax.adamw(optax.cosine_onecycle_schedule(steps, PEAK_LEARNING_RATE, 0.15), weight_decay=WEIGHT_DECAY)

    def loss(weights: Tree, statistics: Tree, batch: Array, targets: Array) -> tuple[Array, Tree]:
        model = nnx.merge(graph, weights, statistics, copy=True)
        log_odds, _ = model(batch, is_training=True)
        return optax.sigmoid_binary_cross_entropy(log_odds, targets).mean(), nnx.state(model, nnx.BatchStat)

    @jax.jit
    def step(state: Tree, batch: Array, targets: Array, colour_gain: Array) -> tuple[Tree, Array]:
        weights, statistics, moments = state
        batch = jnp.minimum(batch * colour_gain, 255)
        (value, statistics), gradient = jax.value_and_grad(loss, has_aux=True)(weights, statistics, batch, targets)
        updates, moments = optimiser.update(gradient, moments, weights)
        return (optax.apply_updates(weights, updates), statistics, moments), value

    state = weights, statistics, optimiser.init(weights)
    for number in range(steps):
        rows, (down, along) = rng.integers(len(pictures), size=BATCH), rng.choice((-1, 1), 2)
        gain = np.exp(rng.normal(0, 0.08, (BATCH, 1, 1, 1)) + rng.normal(0, 0.03, (BATCH, 1, 1, 3)))
        state, value = step(state, pictures[rows, ::down, ::along], pet_share[rows], gain.astype(np.float32))
        progress(number, float(value))
    return nnx.merge(graph, *state[:2])


def calibrated(network: Network, pictures: Picture, pet_share: Floats) -> Network:
    """Platt's scaling of the mean log-odds over each held-out item's views, folded into the last layer."""
    log_odds = np.concatenate([np.asarray(network(jnp.asarray(views))[0]).mean(keepdims=True) for views in pictures])
    line = LogisticRegression(alpha=1e-4).fit(
        np.tile(log_odds, 2)[:, None], np.repeat((1, 0), len(log_odds)), np.r_[pet_share, 1 - pet_share]
    )
    output, slope = network.output, line.coef_.item()
    assert output.bias is not None
    output.kernel[...], output.bias[...] = slope * output.kernel[...], slope * output.bias[...] + line.intercept_.item()
    return network
