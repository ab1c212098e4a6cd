"""Each grade's usual fingerprint, and the ways in which its pellets vary."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular

from algorithms.dma.fingerprint import FLOOR, SHIFTS_K, STEP_K, Fingerprints
from instruments.readings import Floats

SHIFT_SPREAD_K = 0.9
WARPS_K = ((0.3, 1000.0), (0.6, 60.0), (0.15, 8.0))
"""How far features move, and over what span they move together."""
GAIN_SPREAD, GAIN_SPAN_K = 0.015, 35.0
HOLDER_SPREAD, HOLDER_SPAN_K = 0.01, 100.0
NOISE = (0.004, 0.003)
"""Of the two channels. It is set high, so that hundreds of points of noise do not drown a small real difference."""
PHASE_WANDER_RAD, WANDER_SPAN_K = 0.0015, 15.0
RUBBING_RAD, RUBBING_SPAN = 0.03, 0.12
"""A loose sample has extra loss, over some stretch of its softening."""
MASS_SPREAD = 0.14
BORROWED_PELLETS = 30
"""What the rest of a group counts for in a grade's scatter."""


class References(NamedTuple):
    """By grade."""

    means: Floats
    whiteners: Floats
    shifts_k: Floats


def fit_references(
    prints: Fingerprints, groups: NDArray[np.str_], grades: NDArray[np.str_], at_c: Floats
) -> References:
    """A few dozen pellets cannot show every way of varying, so their scatter is added to one that is expected."""
    names, of_sweep = np.unique(grades, return_inverse=True)
    every, shift = np.arange(len(grades)), np.full(len(grades), np.flatnonzero(SHIFTS_K == 0)[0])
    members = of_sweep == np.arange(len(names))[:, None]
    centres: list[Callable[..., Floats]] = [np.median, np.mean]
    for centre in centres:
        means = np.array([centre(prints.shifted[own, shift[own]], axis=0) for own in members])
        for mean, own in zip(means, members, strict=True):
            shift[own] = np.square(prints.shifted[own] - mean)[..., :-1].sum(axis=2).argmin(axis=1)
    aligned = prints.shifted[every, shift].astype(float)
    means = np.array([aligned[own].mean(axis=0) for own in members])
    residuals, whiteners = aligned - means[of_sweep], []
    for mean, own in zip(means, members, strict=True):
        kin = groups == groups[own][0]
        weights = np.where(own[kin], 1, min(1, BORROWED_PELLETS / kin.sum()))
        scatter = (residuals[kin].T * weights) @ residuals[kin] / weights.sum()
        root = cholesky(scatter + _expected_scatter(mean, float(np.median(prints.holder_n_mm)), at_c), lower=True)
        whiteners.append(solve_triangular(root, np.eye(len(root)), lower=True).T)
    shifts_k = [SHIFTS_K[shift[own]].mean() for own in members]
    return References(*(np.array(part, np.float32) for part in (means, whiteners, shifts_k)))


@jax.jit
def departures(references: References, shifted: Array) -> Array:
    """By sweep and grade: the whitened residual at the best shift, and then that shift. Its square is a distance."""

    def from_one(reference: References) -> Array:
        late = (jnp.asarray(SHIFTS_K) - reference.shifts_k) / SHIFT_SPREAD_K
        # Bad mouldings give lateness a long tail.
        late = jnp.where(late > 0, 2 * jnp.sqrt(jnp.log1p(late**2 / 2)), late)
        whitened = (shifted - reference.means) @ reference.whiteners
        best = (jnp.square(whitened).sum(axis=2) + late**2).argmin(axis=1)
        return jnp.c_[whitened[jnp.arange(len(best)), best], late[best]]

    return jax.lax.map(from_one, references).swapaxes(0, 1)


def _expected_scatter(mean: Floats, holder_n_mm: float, at_c: Floats) -> Floats:
    def together(span: float, along: Floats = at_c) -> Floats:
        return np.exp(-0.5 * (np.subtract.outer(along, along) / span) ** 2)

    def outer(spread: Floats) -> Floats:
        return np.outer(spread, spread)

    log_level, phase = mean[:-1].reshape(2, -1)
    level = np.exp(log_level)
    own, holder = 1 - FLOOR / np.maximum(level, FLOOR), holder_n_mm / np.exp(mean[-1]) / level
    slopes = np.gradient([log_level, phase], STEP_K, axis=1).ravel()
    scatter = np.diag(np.r_[np.outer(NOISE, (0.5 + own + holder) / 2).ravel(), MASS_SPREAD] ** 2)
    scatter[:-1, :-1] += outer(slopes) * np.tile(sum(by_k**2 * together(span_k) for by_k, span_k in WARPS_K), (2, 2))
    levels, phases = slice(len(at_c)), slice(len(at_c), -1)
    scatter[levels, levels] += outer(GAIN_SPREAD * own) * together(GAIN_SPAN_K)
    scatter[levels, levels] += outer(HOLDER_SPREAD * holder) * together(HOLDER_SPAN_K)
    scatter[phases, phases] += outer(GAIN_SPREAD * phase) * together(GAIN_SPAN_K)
    scatter[phases, phases] += outer(PHASE_WANDER_RAD * (own + holder)) * together(WANDER_SPAN_K)
    scatter[phases, phases] += outer(RUBBING_RAD * np.minimum(5 * level, 1)) * together(RUBBING_SPAN, level)
    return scatter
