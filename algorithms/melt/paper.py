"""The melt paper's method: each sensor alone or both fused, into one of three regressors."""

from functools import partial
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from algorithms.batching import in_batches
from algorithms.cache import Arrays
from algorithms.melt.estimation import BySensor, Calibration, Estimates, Estimator
from algorithms.melt.regressors import REGRESSORS, Network, apply
from algorithms.preprocessing import savitzky_golay_taps
from instruments.readings import Floats, Ints

RANGES = {"nir": (1100, 1300), "raman": (600, 1600)}
SMOOTHED_POINTS, COMPONENTS = 9, 5

# Assumed: the paper does not say how it corrects the baseline. This is the polynomial that settles under the bands.
BASELINE_ORDER = {"nir": 1, "raman": 2}
BASELINE_PASSES = 20
BATCH = 256


class _Preprocessing(NamedTuple):
    points: Ints
    polynomials: Floats
    neighbours: Ints
    smoothing: Floats


class PaperModel(Estimator):
    """By default the model that the paper recommends. It needs every sensor of its source, and has no interval."""

    def __init__(self, source: str = "mid", regressor: str = "ann", seed: int = 0) -> None:
        self.source = source
        self.regressor = regressor
        self.seed = seed

    def fit(self, calibration: Calibration) -> Self:
        self._prepare(calibration.axes)
        with jax.enable_x64():
            blocks = [
                in_batches(partial(_preprocessed, steps), BATCH, calibration.spectra[sensor].astype(float))
                for sensor, steps in zip(self.axes_, self._steps, strict=True)
            ]
            self.loadings_ = [_loadings(block) for block in blocks] if self.source == "mid" else []
            features = np.asarray(_fused(blocks, self.loadings_))
            self.network_ = REGRESSORS[self.regressor](
                features, calibration.share_pct, np.random.default_rng(self.seed)
            )
        return self._on_device()

    def to_arrays(self) -> Arrays:
        loadings = {f"loadings.{sensor}": each for sensor, each in zip(self.axes_, self.loadings_, strict=False)}
        return {name: np.asarray(array) for name, array in self.network_._asdict().items()} | loadings

    def restore(self, calibration: Calibration, arrays: Arrays) -> Self:
        self._prepare(calibration.axes)
        self.loadings_ = [arrays[f"loadings.{sensor}"] for sensor in self.axes_ if self.source == "mid"]
        self.network_ = Network(*(arrays[name] for name in Network._fields))
        return self._on_device()

    def _prepare(self, axes: BySensor) -> None:
        self.axes_ = {self.source: axes[self.source]} if self.source in RANGES else axes
        self._steps = [_preprocessing(sensor, axis) for sensor, axis in self.axes_.items()]

    def _on_device(self) -> Self:
        with jax.enable_x64():
            self._predict = partial(_predicted, *jax.device_put((self._steps, self.loadings_, self.network_)))
        return self

    def _estimate(self, spectra: BySensor) -> Estimates:
        with jax.enable_x64():
            return Estimates.bare(
                in_batches(self._predict, BATCH, *(spectra[name].astype(float) for name in self.axes_))
            )


def _preprocessing(sensor: str, axis: Floats) -> _Preprocessing:
    """On the paper's range or, where the spectra lie elsewhere, on all of them."""
    low, high = RANGES[sensor]
    points = np.flatnonzero((axis >= low) & (axis <= high))
    points = points if len(points) > 2 * SMOOTHED_POINTS else np.arange(len(axis))
    polynomials = np.linalg.qr(np.vander(np.linspace(-1, 1, len(points)), BASELINE_ORDER[sensor] + 1)).Q
    return _Preprocessing(points, polynomials, *savitzky_golay_taps(np.zeros(len(points), int), SMOOTHED_POINTS, 0, 0))


@jax.jit
def _preprocessed(steps: _Preprocessing, spectra: Array) -> Array:
    def fitted(values: Array) -> Array:
        return values @ steps.polynomials @ steps.polynomials.T

    spectra = spectra[:, steps.points]
    spectra -= fitted(
        jax.lax.fori_loop(0, BASELINE_PASSES, lambda _, under: jnp.minimum(under, fitted(under)), spectra)
    )
    spectra = (spectra - spectra.min(axis=1, keepdims=True)) / jnp.ptp(spectra, axis=1, keepdims=True)
    return (spectra[:, steps.neighbours] * steps.smoothing).sum(axis=2)


def _loadings(block: Floats) -> Floats:
    """Signs are fixed as in scikit-learn. LAPACK's vary with its version, and a seeded network would vary with them."""
    components = np.linalg.svd(block - block.mean(axis=0), full_matrices=False).Vh[:COMPONENTS]
    largest = np.take_along_axis(components, np.abs(components).argmax(axis=1, keepdims=True), axis=1)
    return (components * np.sign(largest)).T


def _fused(blocks: list[Array], loadings: list[Floats]) -> Array:
    """Scores are not centred, which only moves each regressor's bias."""
    return jnp.hstack([block @ each for block, each in zip(blocks, loadings, strict=True)] if loadings else blocks)


@jax.jit
def _predicted(steps: list[_Preprocessing], loadings: list[Floats], network: Network, *spectra: Array) -> Array:
    return apply(network, _fused(list(map(_preprocessed, steps, spectra, strict=True)), loadings))
