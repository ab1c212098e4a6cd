"""Training the paper's network."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jax import Array

from algorithms.cache import Arrays, cached
from algorithms.granulate import cnn
from algorithms.granulate.cnn import CURVE, Classifier, Network, probabilities_of, weight_name
from algorithms.granulate.simulator import Mixtures
from algorithms.memory import release_memory

_MOST_STEPS_A_CALL = 25
"""Each call maps its scratch memory afresh, which for a single step costs as much as the arithmetic."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    one_cycle: bool
    batch_size: int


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
    inputs = [*training.identity(), *held_out.identity(), classes, schedule, seed]
    arrays = cached([Path(cnn.__file__), Path(__file__)], inputs, compute)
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
        predicted = probabilities_of(graph, state[0], held_out_spectra).argmax(axis=1)
        curve.append((np.mean(losses), np.mean(predicted == held_out.pair)))
    arrays = {weight_name(path): np.asarray(leaf) for path, leaf in jax.tree.leaves_with_path(state[0])}
    release_memory()
    return arrays | {CURVE: np.array(curve)}
