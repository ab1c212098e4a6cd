"""A small convolutional network that names a spectrum's class, and tells how far off its axis is."""

from itertools import pairwise
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array

from algorithms.identify.domains import CLASSES, Domain

SMOOTHING_POINTS = (4, 14)
CHANNELS, TAPS, HIDDEN = (3, 24, 32, 40), (8, 6, 6), 224
ERROR_SCALE = 20.0
"""In the unit of the axis."""


class Output(NamedTuple):
    logits: Array
    axis_errors: Array
    """At the domain's two anchors."""
    log_spreads: Array


class Network(nnx.Module):
    def __init__(self, domain: Domain, rngs: nnx.Rngs) -> None:
        self.points, self.has_depth = domain.points, domain.name == "nir"
        self.filters = nnx.List(
            nnx.Linear(taps * before, after, rngs=rngs)
            for (before, after), taps in zip(pairwise(CHANNELS), TAPS, strict=True)
        )
        self.gather = nnx.Linear(domain.points // 2 ** len(TAPS) * CHANNELS[-1], HIDDEN, rngs=rngs)
        self.context = nnx.Linear(2, HIDDEN, rngs=rngs)
        self.norm = nnx.LayerNorm(HIDDEN, rngs=rngs)
        self.hidden = nnx.Linear(HIDDEN, HIDDEN, rngs=rngs)
        self.output = nnx.Linear(HIDDEN, len(CLASSES) + 4, rngs=rngs)

    def __call__(self, signals: Array, is_axis_trusted: Array) -> Output:
        """A signal is NaN where it was not measured."""
        x, depth = _features(signals)
        for layer, taps in zip(self.filters, TAPS, strict=True):
            x = nnx.relu(layer(_windows(x, taps)))
        context = jnp.stack([is_axis_trusted * 2.0 - 1, self.has_depth * (jnp.log(depth) + 4.5) / 1.5], axis=1)
        x = nnx.relu(self.norm(self.gather(x.reshape(len(x), -1))) + self.context(context))
        y = self.output(x + nnx.relu(self.hidden(x)))
        return Output(y[:, :-4], ERROR_SCALE * y[:, -4:-2], y[:, -2:] + np.log(ERROR_SCALE / 2))


def _features(signals: Array) -> tuple[Array, Array]:
    """Two widths of band without the baseline, scaled so that weak bands count beside strong ones; and their depth."""
    is_known = jnp.isfinite(signals)
    slopes, has_slope = jnp.diff(jnp.nan_to_num(signals), axis=1, prepend=0), is_known & jnp.roll(is_known, 1, axis=1)
    has_slope = has_slope.at[:, 0].set(False)
    # The slope is levelled first, so that a steep baseline leaves nothing at the ends.
    levelled = jnp.cumsum(_high_passed(slopes, has_slope, 2 * SMOOTHING_POINTS[-1]), axis=1)
    narrow, wide = (_high_passed(levelled, is_known, width) for width in SMOOTHING_POINTS)
    depths = [
        jnp.abs(each).sum(axis=1, keepdims=True) / is_known.sum(axis=1, keepdims=True).clip(1) + 1e-7
        for each in (narrow, wide)
    ]
    channels = [jnp.arcsinh(narrow / depths[0]), jnp.arcsinh(wide / depths[1]), is_known - 1.0]
    return jnp.stack(channels, axis=-1), depths[1][:, 0].clip(1e-4)


def _high_passed(values: Array, is_known: Array, width: float) -> Array:
    place = np.arange(values.shape[1])
    kernel = np.exp(-np.minimum(0.5 * ((place[:, None] - place) / width) ** 2, 30), dtype=np.float32)
    weights = is_known.astype(jnp.float32)
    return (values - (values * weights) @ kernel / (weights @ kernel + 1e-6)) * weights


def _windows(x: Array, taps: int) -> Array:
    """Every second window of `taps` points. As a product of matrices, a convolution trains far faster on a CPU."""
    count, points, channels = x.shape
    pairs = jnp.pad(x, ((0, 0), (taps // 2 - 1, taps // 2 - 1), (0, 0))).reshape(count, -1, 2 * channels)
    return jnp.concatenate([pairs[:, start : start + points // 2] for start in range(taps // 2)], axis=-1)
