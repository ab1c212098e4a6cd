"""Finding the likeliest pair: every pair roughly, in closed form, and then a shortlist exactly."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from algorithms.granulate.mixing_laws import ABSORBANCE, REFLECTANCE
from algorithms.granulate.pair_tables import PairTables
from algorithms.preprocessing import LEAST_REFLECTANCE

SHORTLIST = 4
"""For each law."""
OUTSIDE_DIMENSIONS = 8
"""The residual outside the basis counts as this many, since its pixels are far from independent."""
MOST_MINOR_SHARE = 0.6
"""A little past half, so that equal parts lie inside the range of both orders."""
REWEIGHTINGS = 2


class Fit(NamedTuple):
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


@jax.jit
def best_pair(tables: PairTables, allowed: Array, reflectance: Array) -> tuple[Fit, Array, Array]:
    """The best fit, and the posterior probabilities of its pair and of its major material."""
    fits = []
    for law in (ABSORBANCE, REFLECTANCE):
        inside, outside = _coordinates(tables, law, reflectance)
        fits.append(_fit(tables, law, inside, outside, *_shortlist(tables, law, allowed, inside)))
    fit = Fit(*(jnp.concatenate(columns, axis=1) for columns in zip(*fits, strict=True)))
    fit = fit._replace(cost=jnp.where(allowed[fit.major, fit.minor], fit.cost, jnp.inf))
    best = _least_costly(fit)
    weights = jax.nn.softmax(-fit.cost / 2 / jnp.maximum(best.distance, 1)[:, None], axis=1)
    has_major, has_minor = ((fit.major == m[:, None]) | (fit.minor == m[:, None]) for m in (best.major, best.minor))
    return best, (weights * (has_major & has_minor)).sum(axis=1), (weights * has_major).sum(axis=1)


@jax.jit
def given_pair(tables: PairTables, reflectance: Array, first: Array, second: Array) -> Fit:
    orders = jnp.stack([first, second], axis=1), jnp.stack([second, first], axis=1)
    fits = [_fit(tables, law, *_coordinates(tables, law, reflectance), *orders) for law in (ABSORBANCE, REFLECTANCE)]
    return _least_costly(Fit(*(jnp.concatenate(columns, axis=1) for columns in zip(*fits, strict=True))))


def _least_costly(fit: Fit) -> Fit:
    index = fit.cost.argmin(axis=1, keepdims=True)
    return Fit(*(jnp.take_along_axis(column, index, axis=1)[:, 0] for column in fit))


def _coordinates(tables: PairTables, law: int, reflectance: Array) -> tuple[Array, Array]:
    values = reflectance if law == REFLECTANCE else jnp.log(jnp.maximum(reflectance, LEAST_REFLECTANCE))
    scaled = (values - tables.origin[law]) / tables.noise[law]
    inside = _product("bp,pi->bi", scaled, tables.basis[law])
    return inside, ((scaled - _product("bi,pi->bp", inside, tables.basis[law])) ** 2).sum(axis=1)


def _from_each_major(matrices: Array, means: Array, inside: Array) -> Array:
    """matrices[major] @ (inside - means[major]), as one large product."""
    return _product("bi,mji->bmj", inside, matrices) - _product("mi,mji->mj", means, matrices)


def _shortlist(tables: PairTables, law: int, allowed: Array, inside: Array) -> tuple[Array, Array]:
    alone = (_from_each_major(tables.rough_whitening[law], tables.means[law], inside) ** 2).sum(axis=2, keepdims=True)
    estimate = _from_each_major(tables.rough_gauge[law], tables.means[law], inside)
    share = estimate.clip(0, MOST_MINOR_SHARE)
    left = jnp.where(allowed, alone - share * (2 * estimate - share) * tables.rough_length[law], jnp.inf)
    return jnp.divmod(jax.lax.top_k(-left.reshape(len(inside), -1), SHORTLIST)[1], len(allowed))


def _weights(law: int, share: Array) -> tuple[Array, Array]:
    """w1 and w2. Scans that are summed scale as squares; pellets that are counted scale nearly in proportion."""
    return ((1 - share) ** 2, share**2) if law == ABSORBANCE else (1 - share, 1.8 * share * (share + 0.05))


def _fit(tables: PairTables, law: int, inside: Array, outside: Array, major: Array, minor: Array) -> Fit:
    whitened = _from_each_major(tables.whitening[law], tables.means[law], inside)
    whitened = jnp.take_along_axis(whitened, major[..., None], axis=1)
    rotated = (tables.rotation[law, major, minor] * whitened[:, :, None]).sum(axis=3)
    step, spread = tables.step[law, major, minor], tables.spread[law, major, minor]
    alone = (whitened**2).sum(axis=2)
    rest, rest_count = jnp.maximum(alone - (rotated**2).sum(axis=2), 0), inside.shape[1] - rotated.shape[2]

    share = jnp.full(major.shape, 0.1)
    for _ in range(REWEIGHTINGS + 1):
        own, other = _weights(law, share)
        variance = own[..., None] + other[..., None] * spread
        share = ((rotated * step / variance).sum(axis=2) / (step**2 / variance).sum(axis=2)).clip(0, MOST_MINOR_SHARE)
    own, other = _weights(law, share)
    variance = own[..., None] + other[..., None] * spread
    outside_alone = outside[:, None] / tables.outside_major[law, major]
    outside_variance = own + other * tables.outside_minor[law, major, minor] / tables.outside_major[law, major]

    squared = ((rotated - share[..., None] * step) ** 2 / variance).sum(axis=2) + rest / variance[..., -1]
    squared += OUTSIDE_DIMENSIONS * outside_alone / outside_variance
    volume = jnp.log(variance).sum(axis=2) + rest_count * jnp.log(variance[..., -1])
    volume += OUTSIDE_DIMENSIONS * jnp.log(outside_variance)
    return Fit(
        major,
        minor,
        jnp.full(major.shape, law),
        share,
        squared + volume + tables.log_volume[law, major],
        alone + OUTSIDE_DIMENSIONS * outside_alone - squared - volume,
        squared / (inside.shape[1] + OUTSIDE_DIMENSIONS),
        jax.lax.rsqrt((step**2).sum(axis=2)),
    )


def _product(subscripts: str, left: Array, right: Array) -> Array:
    """In full single precision: whitening magnifies the rounding that a GPU allows itself by default."""
    return jnp.einsum(subscripts, left, right, precision="highest")
