"""The exact likelihood of candidate pairs, and the test for a third material."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from algorithms.granulate.mixing_laws import ABSORBANCE, BED_EXPONENT, LAWS, REFLECTANCE
from algorithms.granulate.pair_tables import PairTables
from algorithms.granulate.sighting import MOST_MINOR_SHARE, Sighting, product

OUTSIDE_DIMENSIONS = 8
"""The residual outside the basis counts as this many, since its pixels are far from independent."""
TAIL_DEGREES = 20
"""Of Student's distribution. One glint can widen a whole scan's scatter."""
OTHER_ORDER_COST = 30.0
"""On a share that was cut off at its most, so that the same pair in its other order wins."""
REWEIGHTINGS = 3


class Fit(NamedTuple):
    """A row for each spectrum, and until the best is chosen a column for each candidate."""

    major: Array
    minor: Array
    law: Array
    share: Array
    """Of the minor material, in the law's own terms."""
    cost: Array
    """Twice the negative log-likelihood, up to a constant."""
    gain: Array
    """How much lower the cost is than for the major material alone."""
    distance: Array
    """Squared, for each dimension: near one for a spectrum that the pair explains."""
    error_near_zero: Array
    whitened: Array
    """The spectrum's offset from the major's mean."""
    variance: Array
    """Along the pair's own directions."""

    def least_costly(self) -> Fit:
        chosen = jnp.arange(len(self.cost)), self.cost.argmin(axis=1)
        return Fit(*(column[chosen] for column in self))


def fit_pairs(
    tables: PairTables, sightings: Sequence[Sighting], candidates: Sequence[tuple[Array, Array]], brightness: Array
) -> Fit:
    """A sighting, and equally many majors and minors, for each law. `brightness` is the mean of the logarithms."""
    major, minor = (jnp.hstack(by_law) for by_law in zip(*candidates, strict=True))
    laws = np.repeat(LAWS, major.shape[1] // len(LAWS))
    law = jnp.broadcast_to(laws, major.shape)
    whitened = jnp.hstack([sightings[index].offsets_from(candidates[index][0]) for index in LAWS])
    outside = jnp.column_stack([sightings[index].outside for index in laws])
    rotated = product(tables.rotation[law, major, minor], whitened[..., None])[..., 0]
    step, spread = tables.step[law, major, minor], tables.spread[law, major, minor]
    alone = (whitened**2).sum(axis=2)
    rest, rest_count = jnp.maximum(alone - (rotated**2).sum(axis=2), 0), whitened.shape[2] - rotated.shape[2]

    share = jnp.full(major.shape, 0.1)
    for _ in range(REWEIGHTINGS):
        own, other = _weights(law, share)
        gauge = step / (own[..., None] + other[..., None] * spread)
        share = ((gauge * rotated).sum(axis=2) / (gauge * step).sum(axis=2)).clip(0, MOST_MINOR_SHARE)
    own, other = _weights(law, share)
    variance = own[..., None] + other[..., None] * spread
    outside_alone = OUTSIDE_DIMENSIONS * outside / tables.outside_major[law, major]
    outside_variance = own + other * tables.outside_minor[law, major, minor] / tables.outside_major[law, major]

    squared = ((rotated - share[..., None] * step) ** 2 / variance).sum(axis=2) + rest / variance[..., -1]
    squared += outside_alone / outside_variance
    volume = jnp.log(variance).sum(axis=2) + rest_count * jnp.log(variance[..., -1])
    volume += OUTSIDE_DIMENSIONS * jnp.log(outside_variance)
    dimensions = whitened.shape[2] + OUTSIDE_DIMENSIONS
    cost, cost_alone = (
        (TAIL_DEGREES + dimensions) * jnp.log1p(s / TAIL_DEGREES) for s in (squared, alone + outside_alone)
    )
    # Both laws' densities are taken in absorbance, so that they can be compared.
    stretch = 2 * dimensions * BED_EXPONENT * (tables.brightness[law, major] - brightness[:, None])
    units = tables.log_volume[ABSORBANCE, major] + jnp.where(law == REFLECTANCE, stretch, 0)
    return Fit(
        major=major,
        minor=minor,
        law=law,
        share=share,
        cost=cost + volume + units + OTHER_ORDER_COST * (share >= MOST_MINOR_SHARE),
        gain=cost_alone - cost - volume,
        distance=squared / dimensions,
        error_near_zero=jax.lax.rsqrt((step**2).sum(axis=2)),
        whitened=whitened,
        variance=variance,
    )


def third_score(tables: PairTables, fit: Fit) -> Array:
    """How many standard deviations above zero the likeliest third material's share lies.

    A matched filter for each other material finds a third one long before the distance shows it.
    """
    steps, rows = tables.steps[fit.law, fit.major], jnp.arange(len(fit.major))
    step = tables.steps[fit.law, fit.major, fit.minor]
    residual = fit.whitened - fit.share[:, None] * step
    rotation = tables.rotation[fit.law, fit.major, fit.minor]
    probes = jnp.hstack([rotation, step[:, None], residual[:, None]])
    seen = product(jnp.hstack([steps, residual[:, None]]), probes.mT)
    rotated, with_step, with_residual = seen[..., :-2], seen[..., -2], seen[..., -1]
    usual = 1 / fit.variance[:, -1:]
    excess = (1 / fit.variance - usual)[:, None]

    def inner(plain: Array, turned: Array) -> Array:
        """Of each step and the residual with another vector, under the mixture's covariance."""
        return usual * plain + sum(jnp.unstack(excess * rotated * turned, axis=2))

    lengths = jnp.column_stack([(tables.steps**2).sum(axis=3)[fit.law, fit.major], with_residual[:, -1]])
    with_pair = inner(with_step, rotated[rows, fit.minor, None])
    along = with_pair / with_pair[rows, fit.minor, None]
    across = (inner(lengths, rotated) - along * with_pair)[:, :-1]
    score = (inner(with_residual, rotated[:, -1:]) - along * with_pair[:, -1:])[:, :-1] * jax.lax.rsqrt(across)
    materials = jnp.arange(steps.shape[1])
    is_third = (materials != fit.major[:, None]) & (materials != fit.minor[:, None]) & (across > 1)
    return jnp.where(is_third, score, 0).max(axis=1)


def _weights(law: Array, share: Array) -> tuple[Array, Array]:
    """w1 and w2. Summed scans scale as squares. With counted pellets, both reach a half at equal parts."""
    is_summed = law == ABSORBANCE
    own = jnp.where(is_summed, (1 - share) ** 2, 1 - share)
    return own, jnp.where(is_summed, share**2, share * (share + 0.05) / 0.55)
