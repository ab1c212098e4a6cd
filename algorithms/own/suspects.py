"""Samples whose label the other samples speak against."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import euclidean_distances

from instruments.readings import Floats, Ints

FAR_TIMES = 10
"""The usual distance from a sample to the nearest other one of its class."""
SURE_ODDS = 10
STRAY_DEVIATIONS = 4
LEAST_SAMPLES = 10
"""Fewer do not show what error is usual."""
MOST_COMPARED = 1000


class Suspect(NamedTuple):
    rows: Ints
    strength: float
    """In units of the limit, so 1 or more."""
    is_far: bool = False


def among_classes(shapes: Floats, labels: Ints, group: Ints, held_out: Floats) -> list[Suspect]:
    """Those that are surely taken for another class, or are unlike the rest of their own. The strongest come first."""
    sample, averaging = _samples(group, labels)
    means, probabilities, label = averaging @ shapes, averaging @ held_out, np.round(averaging @ labels).astype(int)
    nearest = np.full(len(label), np.nan)
    for own in (np.flatnonzero(label == each) for each in np.unique(label)):
        if len(own) > 1:
            nearest[own] = nearest_other(means[own], np.arange(len(own)))[1]
    far = np.nan_to_num(nearest / max(FAR_TIMES * float(np.nanmedian(nearest)), 1e-12))
    odds = probabilities.max(axis=1) / np.maximum(probabilities[np.arange(len(label)), label], 1e-12)
    sure = np.where(np.isnan(nearest), 0, np.log(odds) / np.log(SURE_ODDS))
    # Odds grow without bound and say little beyond the limit, so distance ranks first.
    limited = np.minimum(sure, 1 + sure / 100)
    return _ranked(sample, np.maximum(far, limited), far)


def among_numbers(numbers: Floats, group: Ints, held_out: Floats) -> list[Suspect]:
    """Those whose error is far beyond the usual one."""
    sample, averaging = _samples(group, np.unique(numbers, return_inverse=True)[1])
    errors = np.abs(averaging @ (held_out - numbers))
    if len(errors) < LEAST_SAMPLES:
        return []
    deviation = max(1.4826 * float(np.median(errors)), 1e-3 * float(numbers.std()))
    return _ranked(sample, errors / deviation / STRAY_DEVIATIONS, np.zeros(len(errors)))


def nearest_other(rows: Floats, group: Ints) -> tuple[Ints, Floats]:
    """For each row the nearest one of another group, and how far it is. A long table is compared with a part."""
    among = np.random.default_rng(0).permutation(len(rows))[:MOST_COMPARED]
    index, distance = np.zeros(len(rows), int), np.zeros(len(rows))
    for start in range(0, len(rows), MOST_COMPARED):
        part = slice(start, start + MOST_COMPARED)
        apart = euclidean_distances(rows[part], rows[among])
        apart[group[part, None] == group[among]] = np.inf
        index[part], distance[part] = among[apart.argmin(axis=1)], apart.min(axis=1)
    return index, distance


def _samples(group: Ints, labels: Ints) -> tuple[Ints, sparse.csr_array]:
    """A sample is the rows of one group that have one label. The matrix takes each one's mean."""
    sample = np.unique(group * (labels.max() + 1) + labels, return_inverse=True)[1]
    return sample, sparse.csr_array((1 / np.bincount(sample)[sample], (sample, np.arange(len(sample)))))


def _ranked(sample: Ints, strength: Floats, far: Floats) -> list[Suspect]:
    order = np.argsort(-strength, kind="stable")[: (strength >= 1).sum()]
    return [Suspect(np.flatnonzero(sample == each), float(strength[each]), bool(far[each] >= 1)) for each in order]
