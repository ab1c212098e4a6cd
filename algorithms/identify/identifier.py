"""From a file's spectra to each one's class, through an axis that may be wrong."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax import nnx
from safetensors.numpy import load_file

from algorithms.identify.domains import FAMILIES, Domain, signal
from algorithms.identify.network import Network
from algorithms.weights import from_arrays
from instruments.readings import Floats

BATCH, ROWS_AT_ONCE = 128, 4096
SURVEYED = 256
"""So many spectra, spread over a file, tell the error of its axis."""
SURE = 0.6
LEAST_AGREEING, AGREEING_SHARE, AGREEING_WITHIN = 5, 0.6, 2.5
"""The last is in the domain's usual errors."""


@dataclass(frozen=True, eq=False)
class Named:
    probabilities: Floats
    """Of each class, one spectrum a row."""
    axis_errors: Floats
    """At the domain's anchors. Zero unless it is plainly more than usual."""


def weights_of(domain: Domain) -> Path:
    return Path(__file__).with_name(f"{domain.name}.safetensors")


class Identifier:
    def __init__(self, domain: Domain, kind: str) -> None:
        self._domain = domain
        self._kind = kind

    def evidence(self, axis: Floats, values: Floats) -> float:
        """How much like the ten families the spectra are, if they are of this kind."""
        probabilities = self._ask(axis, values[spread(len(values))], is_axis_trusted=False)[0]
        return float(probabilities[:, : len(FAMILIES)].max(axis=1).mean())

    def name(self, axis: Floats, values: Floats) -> Named:
        """One instrument has one axis, so spectra that agree on its error are all corrected alike."""
        domain = self._domain
        probabilities, errors, spreads = self._ask(axis, values[spread(len(values))], is_axis_trusted=False)
        is_sure = probabilities[:, : len(FAMILIES)].max(axis=1) > SURE
        if is_sure.sum() >= LEAST_AGREEING:
            common = _weighted_median(errors[is_sure], spreads[is_sure])
            tolerance = np.maximum(AGREEING_WITHIN * domain.usual_error, 2 * spreads[is_sure])
            if (np.abs(errors[is_sure] - common) <= tolerance).all(axis=1).mean() >= AGREEING_SHARE:
                common = self._refined(axis, values[spread(len(values))][is_sure], common)
                common *= np.abs(common).max() > domain.usual_error
                is_certain = (np.abs(common) > domain.usual_error + np.median(spreads[is_sure], axis=0)).any()
                return Named(
                    self._ask(domain.corrected(axis, common), values, True)[0],
                    np.tile(common * is_certain, (len(values), 1)),
                )
        return self._each_alone(axis, values)

    def _refined(self, axis: Floats, values: Floats, errors: Floats) -> Floats:
        """What is left after a first correction is smaller, and is told more exactly."""
        _, left, spreads = self._ask(self._domain.corrected(axis, errors), values, is_axis_trusted=False)
        return errors + _weighted_median(left, spreads)

    def _each_alone(self, axis: Floats, values: Floats) -> Named:
        """A spectrum's own axis is believed unless it plainly says otherwise."""
        trusting = self._ask(axis, values, is_axis_trusted=True)[0]
        doubting, errors, spreads = self._ask(axis, values, is_axis_trusted=False)
        is_off = (np.abs(errors) > 1.5 * self._domain.usual_error + spreads).any(axis=1, keepdims=True)
        is_off &= doubting[:, : len(FAMILIES)].max(axis=1, keepdims=True) > SURE
        return Named(np.where(is_off, doubting, trusting), errors * is_off)

    def _ask(self, axis: Floats, values: Floats, is_axis_trusted: bool) -> tuple[Floats, Floats, Floats]:
        weights, parts = _weights(self._domain), []
        for first in range(0, len(values), ROWS_AT_ONCE):
            signals = signal(self._domain.resampled(axis, values[first : first + ROWS_AT_ONCE]), self._kind)
            padded = np.pad(signals, ((0, -len(signals) % BATCH), (0, 0)))
            batches = np.split(padded, len(padded) // BATCH)
            answers = [_answers(*weights, batch, np.full(BATCH, is_axis_trusted)) for batch in batches]
            parts.append([np.concatenate(each)[: len(signals)] for each in zip(*answers, strict=True)])
        probabilities, errors, spreads = map(np.concatenate, zip(*parts, strict=True))
        return probabilities, errors, spreads


@cache
def _weights(domain: Domain) -> tuple[Any, Any]:
    return nnx.split(from_arrays(lambda: Network(domain, nnx.Rngs(0)), load_file(weights_of(domain))))


def _answer(graph: Any, state: Any, signals: jax.Array, is_axis_trusted: jax.Array) -> tuple[jax.Array, ...]:
    output = nnx.merge(graph, state)(signals, is_axis_trusted)
    return jax.nn.softmax(output.logits), output.axis_errors, jax.numpy.exp(output.log_spreads)


_answers = jax.jit(_answer, static_argnums=0)


def spread(count: int) -> Any:
    return np.linspace(0, count - 1, min(count, SURVEYED)).round().astype(int)


def _weighted_median(errors: Floats, spreads: Floats) -> Floats:
    return np.quantile(errors, 0.5, axis=0, weights=1 / spreads, method="inverted_cdf")
