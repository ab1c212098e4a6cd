"""Everything about each pair that does not depend on the spectrum, worked out once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from algorithms.granulate.library import Library
from algorithms.granulate.mixing_laws import LAWS, Subspace
from algorithms.granulate.variation import describe
from instruments.readings import Floats

FOLDS = 5
LEAST_WIDENING = (1.0, 0.3)
"""Inside and outside the basis. Very still scans must not shrink away the room for drift and rounding."""
PAIR_DIMENSIONS = 16
"""The directions in which the minor material's variation counts for itself. The rest share one variance."""
SHORTLIST_WEIGHT = 0.05
"""Of the mean minor material's covariance, in the rough first pass."""


class PairTables(NamedTuple):
    """Arrays lead with the law. Then come the major material, and then the minor."""

    origin: Any
    noise: Any
    basis: Any
    means: Any
    whitening: Any
    """By the major's covariance."""
    log_volume: Any
    brightness: Any
    """The mean logarithm of reflectance."""
    steps: Any
    """From the major's mean to each other material's, whitened."""
    outside_major: Any
    rough_whitening: Any
    rough_gauge: Any
    """Applied to the offset from the major's mean, it gives the first pass's share."""
    rough_length: Any
    rotation: Any
    """From the major's whitened coordinates to those in which the minor's covariance is diagonal too."""
    step: Any
    """From the major's mean to the minor's, in those coordinates."""
    spread: Any
    """The minor's variances there. The last serves all the remaining directions as well."""
    outside_minor: Any


def calibrated_subspaces(library: Library) -> tuple[list[Subspace], Floats]:
    """Both laws, widened until held-out scans lie as far off as they should, and those scans' distances.

    A lot is held out whole. Scans that took part in an estimate fit it far better than new ones will.
    """
    axis, fold, held_out = library.spectra.axis, library.folds(FOLDS), []
    for left_out in (fold == index for index in np.unique(fold)):
        variations, scans = describe(library[~left_out]), library.spectra.reflectance[left_out]
        laws = (Subspace.of(law, variations, axis) for law in LAWS)
        held_out.append([space.distances(scans, library.material[left_out]) for space in laws])
    distances = np.concatenate(held_out, axis=2)  # law, inside or outside, scan
    widening = np.maximum(distances.mean(axis=2), LEAST_WIDENING)
    variations, spaces = describe(library), []
    for law, (inside, outside) in enumerate(widening):
        space = Subspace.of(law, variations, axis)
        spaces.append(replace(space, covariances=space.covariances * inside, outside=space.outside * outside))
    return spaces, distances / widening[..., None]


def pair_tables(spaces: Sequence[Subspace]) -> PairTables:
    by_law = []
    for space in spaces:
        by_major = zip(*(_tables_of_major(space, major) for major in range(len(space.means))), strict=True)
        by_law.append((space.origin, space.noise, space.basis, space.means, *map(np.stack, by_major)))
    return PairTables(*(np.stack(column).astype(np.float32) for column in zip(*by_law, strict=True)))


def _tables_of_major(space: Subspace, major: int) -> tuple[Floats, ...]:
    steps, minors, outside_minor = space.minors_of(major)
    own = space.covariances[major]
    whitening, rough = (
        np.linalg.inv(np.linalg.cholesky(c)) for c in (own, own + SHORTLIST_WEIGHT * minors.mean(axis=0))
    )
    rough_steps = steps @ rough.T
    rough_length = (rough_steps**2).sum(axis=1)

    kept = min(PAIR_DIMENSIONS, len(own) - 1) - 1
    spreads, directions = np.linalg.eigh(whitening @ minors @ whitening.T)
    leading, steps = directions[:, :, -kept:], steps @ whitening.T
    remainder = steps - np.einsum("mij,mj->mi", leading, np.einsum("mij,mi->mj", leading, steps))
    remainder /= np.linalg.norm(remainder, axis=1, keepdims=True)
    rotation = np.concatenate([leading.transpose(0, 2, 1), remainder[:, None]], axis=1)
    spread = np.column_stack([spreads[:, -kept:], spreads[:, :-kept].mean(axis=1)])
    return (
        whitening,
        np.linalg.slogdet(own)[1],
        space.logs[major].mean(),
        steps,
        space.outside[major],
        rough,
        rough_steps @ rough / rough_length[:, None],
        rough_length,
        rotation,
        np.einsum("mij,mj->mi", rotation, steps),
        spread,
        outside_minor,
    )
