"""A linear gauge for a small share of each material in each other, with its error."""

from typing import NamedTuple

import numpy as np

from algorithms.granulate.library import Library
from algorithms.granulate.mixing_laws import REFLECTANCE, Subspace, mixing_values
from algorithms.granulate.pair_tables import FOLDS
from algorithms.granulate.variation import describe, log_reflectance
from instruments.readings import Floats

SCATTER = 0.05
"""The gauge is read as a mean of dozens of scans, so it minds what differs between lots far more."""
MINOR_WEIGHT = 0.0007
"""w2. More would hold the gauge's slope nearer to one, and let its zero wander more."""
GAUGE_DIMENSIONS = 80
"""A gauge is one dot product however many it is worked out in."""


class Gauges(NamedTuple):
    """By main material and then by residue. Shares are of the area."""

    weights: Floats
    intercept: Floats
    lasting_error: Floats
    scan_error: Floats

    def read(self, reflectance: Floats, main: int, residue: int) -> Floats:
        return _gauged(reflectance) @ self.weights[main, residue] + self.intercept[main, residue]


def residue_gauges(library: Library) -> Gauges:
    """The errors come from reading held-out lots, whose true residue is zero."""
    fold, values, count = library.folds(FOLDS), _gauged(library.spectra.reflectance), len(library.names)
    squared_means, variances, sizes, folds = np.zeros((4, count, count))
    for left_out in (fold == index for index in np.unique(fold)):
        weights, intercept, _ = _least_squares(library[~left_out])
        for main in np.unique(library.material[left_out]):
            readings = values[left_out & (library.material == main)] @ weights[main].T + intercept[main]
            squared_means[main] += readings.mean(axis=0) ** 2
            variances[main] += readings.var(axis=0) * len(readings)
            sizes[main] += len(readings)
            folds[main] += 1
    scan_variance = variances / np.maximum(sizes - folds, 1)
    measured = np.maximum(squared_means / folds - scan_variance * folds / sizes, 0)

    # A handful of lots gives a rough figure for each pair, so it is averaged with the model's, scaled to agree.
    weights, intercept, modelled = _least_squares(library)
    modelled *= (measured / modelled)[~np.eye(count, dtype=bool)].mean()
    return Gauges(weights.astype(np.float32), intercept, np.sqrt((measured + modelled) / 2), np.sqrt(scan_variance))


def _gauged(reflectance: Floats) -> Floats:
    return mixing_values(REFLECTANCE, log_reflectance(reflectance))


def _least_squares(library: Library) -> tuple[Floats, Floats, Floats]:
    """Weights, intercepts, and the variance that the model expects."""
    space = Subspace.of(REFLECTANCE, describe(library, SCATTER), library.spectra.axis, GAUGE_DIMENSIONS)
    weights, variances = [], []
    for main, own in enumerate(space.covariances):
        steps, minors, _ = space.minors_of(main)
        inside = np.linalg.solve(own + MINOR_WEIGHT * minors, steps[..., None])[..., 0]
        inside /= (inside * steps).sum(axis=1, keepdims=True)
        weights.append(inside @ space.basis.T / space.noise)
        variances.append((inside @ own * inside).sum(axis=1))
    return (
        np.array(weights),
        -np.einsum("mrp,mp->mr", weights, mixing_values(REFLECTANCE, space.logs)),
        np.array(variances),
    )
