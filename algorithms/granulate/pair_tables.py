"""Everything about each pair that does not depend on the spectrum, worked out once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from algorithms.granulate.library import Library
from algorithms.granulate.mixing_laws import ABSORBANCE, REFLECTANCE, Subspace
from algorithms.granulate.variation import describe
from instruments.readings import Floats, Ints

FOLDS = 5
PAIR_DIMENSIONS = 24
"""The directions in which the minor material's variation counts for itself. The rest share one variance."""
SHORTLIST_WEIGHT = 0.05
"""Of the mean minor material's covariance, in the rough first pass."""
RESIDUE_WEIGHT = 0.002
"""w2 for the residue gauge: about that of a 2 % residue."""


class PairTables(NamedTuple):
    """Arrays lead with the law. Then come the major material, and then the minor."""

    origin: Any
    noise: Any
    basis: Any
    means: Any
    whitening: Any
    """By the major's covariance."""
    log_volume: Any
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


class Gauges(NamedTuple):
    """For residue, under the reflectance law, by major and then minor material."""

    weights: Floats
    """On the scaled coordinates' offset from the major's mean."""
    lasting_error: Floats
    scan_error: Floats


def calibrated_subspaces(library: Library) -> tuple[list[Subspace], Floats]:
    """Both laws, widened until held-out scans lie as far off as they should, and those scans' distances.

    A lot is held out whole. Scans that took part in an estimate fit it far better than new ones will.
    """
    axis, fold, held_out = library.spectra.axis, library.folds(FOLDS), []
    for left_out in (fold == index for index in np.unique(fold)):
        variations, scans = describe(library[~left_out]), library.spectra.reflectance[left_out]
        laws = (Subspace.of(law, variations, axis) for law in (ABSORBANCE, REFLECTANCE))
        held_out.append([space.distances(scans, library.material[left_out]) for space in laws])
    distances = np.concatenate(held_out, axis=2)  # law, inside or outside, scan
    widening = distances.mean(axis=2)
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
    tables = PairTables(*(np.stack(column).astype(np.float32) for column in zip(*by_law, strict=True)))
    # The two laws' volumes are in different units, so both use their mean.
    return tables._replace(log_volume=np.stack([tables.log_volume.mean(axis=0)] * len(spaces)))


def _minors_of(space: Subspace, major: int) -> tuple[Floats, Floats, Floats]:
    """For each minor material, the step to its mean, its B, and its length outside the basis."""
    added, outside = zip(*(space.crosstalk_of(major, minor) for minor in range(len(space.means))), strict=True)
    steps = space.means - space.means[major]
    steps[major, 0] = 1  # no pair, and never used, but it keeps the arithmetic finite
    return steps, space.covariances + added, space.outside + outside


def _tables_of_major(space: Subspace, major: int) -> tuple[Floats, ...]:
    steps, minors, outside_minor = _minors_of(space, major)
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
        space.outside[major],
        rough,
        rough_steps @ rough / rough_length[:, None],
        rough_length,
        rotation,
        np.einsum("mij,mj->mi", rotation, steps),
        spread,
        outside_minor,
    )


def residue_gauges(space: Subspace, library: Library) -> Gauges:
    """Generalised least squares for a small share of each material in each other."""
    inside, gauges = space.coordinates(library.spectra.reflectance)[0], []
    for major, own in enumerate(space.covariances):
        steps, minors, _ = _minors_of(space, major)
        weights = np.linalg.solve(own + RESIDUE_WEIGHT * minors, steps[..., None])[..., 0]
        weights /= (weights * steps).sum(axis=1, keepdims=True)
        rows = library.rows_of(major)
        per_scan = _variance_within(inside[rows] @ weights.T, library.lot[rows])
        total = np.einsum("mi,ij,mj->m", weights, own, weights)
        gauges.append((weights, np.sqrt(np.maximum(total - per_scan, total / 4)), np.sqrt(per_scan)))
    return Gauges(*map(np.stack, zip(*gauges, strict=True)))


def _variance_within(values: Floats, lot: Ints) -> Floats:
    lots = np.unique(lot)
    squares = sum(values[lot == each].var(axis=0) * (lot == each).sum() for each in lots)
    return squares / max(1, len(values) - len(lots))
