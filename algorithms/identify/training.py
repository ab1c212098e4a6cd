"""Fitting a network to simulated spectra."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jax import Array
from scipy.optimize import minimize_scalar
from sklearn.metrics import log_loss

from algorithms.identify.domains import CLASSES, FAMILIES, Domain
from algorithms.identify.network import Network

BATCH = 256
PEAK_LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.05
AXIS_WEIGHT = 0.25


class Examples(NamedTuple):
    signals: Any
    is_axis_trusted: Any
    labels: Any
    axis_errors: Any


def train(domain: Domain, examples: Examples, steps: int, progress: Callable[[int, float], None]) -> Network:
    rng, (graph, weights) = np.random.default_rng(0), nnx.split(Network(domain, nnx.Rngs(0)))
    schedule = optax.cosine_onecycle_schedule(steps, PEAK_LEARNING_RATE, 0.1)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=WEIGHT_DECAY))

    def loss(weights: Any, batch: Examples) -> Array:
        output = nnx.merge(graph, weights)(batch.signals, batch.is_axis_trusted)
        # Laplace's likelihood, so that a spectrum with one band can say that it does not know the stretch.
        misfit = jnp.abs(output.axis_errors - batch.axis_errors) * jnp.exp(-output.log_spreads) + output.log_spreads
        has_axis = (batch.labels < len(FAMILIES)) & ~batch.is_axis_trusted
        naming = optax.softmax_cross_entropy_with_integer_labels(output.logits, batch.labels)
        return (naming + AXIS_WEIGHT * has_axis * misfit.mean(axis=1)).mean()

    @jax.jit
    def step(weights: Any, moments: Any, batch: Examples) -> tuple[Any, Any, Array]:
        value, gradient = jax.value_and_grad(loss)(weights, batch)
        updates, moments = optimiser.update(gradient, moments, weights)
        return optax.apply_updates(weights, updates), moments, value

    moments = optimiser.init(weights)
    for number in range(steps):
        rows = rng.integers(len(examples.labels), size=BATCH)
        weights, moments, value = step(weights, moments, Examples(*(column[rows] for column in examples)))
        progress(number, float(value))
    return nnx.merge(graph, weights)


def calibrated(network: Network, held_out: Examples) -> Network:
    """The temperature that fits examples which it was not trained on, folded into the last layer."""
    logits = network(jnp.asarray(held_out.signals), jnp.asarray(held_out.is_axis_trusted)).logits

    def misfit(sharpness: float) -> float:
        return log_loss(held_out.labels, np.asarray(jax.nn.softmax(sharpness * logits)), labels=range(len(CLASSES)))

    gains = np.ones(network.output.out_features, np.float32)
    gains[: len(CLASSES)] = minimize_scalar(misfit, bounds=(0.3, 2)).x
    assert network.output.bias is not None
    network.output.kernel[...] *= gains
    network.output.bias[...] *= gains
    return network
