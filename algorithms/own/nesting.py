"""A whole nested cross-validation of one kernel, in one compiled call.

The inner folds are the outer ones that remain, so leaving out folds i and j serves both as j inside i and as i inside
j. Ten folds take 56 fits and not 111.
"""

from itertools import combinations
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.linalg import cho_solve

from algorithms.own.kernels import basis
from algorithms.pls import pls_paths
from instruments.readings import Floats, Ints

SHRINKAGES = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5)
"""Added to each variance within the classes, as a share of their sum."""
SHARPNESSES = np.geomspace(1e-3, 4, 13, dtype=np.float32)
COMPONENTS = 20
_NEVER = -1e9


class Nesting(NamedTuple):
    """A trial is an outer fold left out; the last trial leaves none out, and chooses the final model."""

    fold: Ints
    in_fold: Floats
    """Folds by rows. A padding row is in none."""
    subsets: Floats
    """Fits by folds. The last is the fit to all."""
    fit_for: Ints
    """Trials by rows: the fit that has seen neither that trial's fold nor that row's."""
    weight: Floats
    """Trials by rows: what a row counts for in that trial's choice."""

    @classmethod
    def of(cls, fold: Ints, strata: Ints, padded_rows: int) -> Self:
        """Every stratum weighs the same."""
        count, padding = int(fold.max()) + 1, (0, padded_rows - len(fold))
        left_out = [*combinations(range(count + 1), 2), (count, count)]
        subsets, index = np.ones((len(left_out), count + 1)), np.zeros((count + 1, count + 1), int)
        for number, (first, second) in enumerate(left_out):
            subsets[number, [first, second]] = 0
            index[first, second] = index[second, first] = number
        np.fill_diagonal(index, index[count])
        in_fold = fold == np.arange(count + 1)[:, None]
        weight = np.array([kept / np.maximum(np.bincount(strata, kept), 1)[strata] for kept in ~in_fold])
        weight /= weight.sum(axis=1, keepdims=True)
        fold = np.pad(fold, padding)
        members, weight = (np.pad(each.astype(float), ((0, 0), padding)) for each in (in_fold[:count], weight))
        return cls(fold, members, subsets[:, :count], index[:, fold], weight)


class Outcome(NamedTuple):
    loss: Array
    """In each trial, at the setting that it chose."""
    held_out: Array
    """Each row's answer, from a fit and a setting that never saw its fold."""
    setting: Array
    """The final model's index, and then its weights on the landmarks and its intercepts."""
    weights: Array
    intercepts: Array


@jax.jit
def discriminants(kernel: Array, among_landmarks: Array, targets: Array, nesting: Nesting) -> Outcome:
    """Shrunken linear discriminants with equal priors. `targets` has a column for each class."""
    x = kernel @ (axes := basis(among_landmarks))
    of_fold = nesting.in_fold[:, :, None] * x
    counts = nesting.subsets @ (nesting.in_fold @ targets)
    sums = jnp.tensordot(nesting.subsets, jnp.einsum("frd,rc->fdc", of_fold, targets), 1)
    means = sums / jnp.maximum(counts, 1)[:, None]
    scatter = jnp.tensordot(nesting.subsets, jnp.einsum("frd,re->fde", of_fold, x), 1) - sums @ means.mT
    scatter /= counts.sum(axis=1)[:, None, None]
    size = jnp.trace(scatter, axis1=1, axis2=2)[:, None, None] + 1e-6
    rows = jnp.arange(len(x))
    # Platt's targets stop a small, cleanly split set from claiming certainty.
    of_class = (targets @ targets.sum(axis=0))[:, None]
    hedged = ((targets * of_class + 1 / targets.shape[1]) / (of_class + 1)).astype(jnp.float32)

    def shrunk_by(shrinkage: Array) -> tuple[Array, ...]:
        root = jax.lax.linalg.cholesky(scatter + shrinkage * size * jnp.eye(x.shape[1]), symmetrize_input=False)
        weights = cho_solve((root, True), means)
        intercepts = jnp.where(counts > 0, -(weights * means).sum(axis=1) / 2, _NEVER)
        scores = jnp.einsum("rd,sdc->rsc", x, weights)[rows, nesting.fit_for] + intercepts[nesting.fit_for]
        scores = (scores - scores.max(axis=2, keepdims=True)).astype(jnp.float32)

        def brier(sharpness: Array) -> Array:
            odds = jnp.exp(sharpness * scores)
            return (((odds / odds.sum(axis=2, keepdims=True) - hedged) ** 2).sum(axis=2) * nesting.weight).sum(axis=1)

        losses = jax.lax.map(brier, SHARPNESSES)
        sharpness = jnp.asarray(SHARPNESSES)[losses.argmin(axis=0)]
        held_out = jax.nn.softmax(sharpness[nesting.fold, None] * scores[nesting.fold, rows])
        return losses.min(axis=0), held_out, sharpness[-1] * weights[-1], sharpness[-1] * intercepts[-1]

    return _best(*jax.lax.map(shrunk_by, jnp.array(SHRINKAGES)), axes=axes, fold=nesting.fold)


@jax.jit
def least_squares(kernel: Array, among_landmarks: Array, targets: Array, nesting: Nesting) -> Outcome:
    """Partial least squares. `targets` has one column."""
    x = kernel @ (axes := basis(among_landmarks))
    in_training = jnp.dot(nesting.subsets, nesting.in_fold)
    weights, intercepts = pls_paths(x, targets[:, 0], in_training, COMPONENTS, autoscale=False)
    rows = jnp.arange(len(x))
    answers = (weights @ x.T + intercepts[..., None])[:, nesting.fit_for, rows]
    losses = ((answers - targets[:, 0]) ** 2 * nesting.weight).sum(axis=2)
    held_out = answers[:, nesting.fold, rows, None]
    return _best(losses, held_out, weights[:, -1, :, None], intercepts[:, -1, None], axes=axes, fold=nesting.fold)


def _best(*by_setting: Array, axes: Array, fold: Ints) -> Outcome:
    losses, held_out, weights, intercepts = by_setting
    losses = jnp.where(jnp.isnan(losses), jnp.inf, losses)
    chosen = losses.argmin(axis=0)
    final = chosen[-1]
    own = held_out[chosen[fold], jnp.arange(len(fold))]
    return Outcome(losses.min(axis=0), own, final, axes @ weights[final], intercepts[final])
