"""Finding the likeliest pair: every pair roughly, in closed form, and then a shortlist exactly."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from algorithms.granulate.mixing_laws import ABSORBANCE, BED_EXPONENT, LAWS, REFLECTANCE, mixing_values
from algorithms.granulate.pair_tables import PairTables
from algorithms.preprocessing import LEAST_REFLECTANCE

SHORTLIST = 4
"""For each law."""
OUTSIDE_DIMENSIONS = 8
"""The residual outside the basis counts as this many, since its pixels are far from independent."""
TAIL_DEGREES = 20
"""Of Student's distribution. One glint can widen a whole scan's scatter."""
MOST_MINOR_SHARE = 0.6
"""A little past half, so that equal parts lie inside the range of both orders."""
OTHER_ORDER_COST = 30.0
"""On a share that was cut off there, so that the same pair in its other order wins."""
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


class Verdict(NamedTuple):
    fit: Fit
    pair_probability: Array
    major_probability: Array
    third_score: Array
    """How many standard deviations above zero the likeliest third material's share lies."""


@jax.jit
def best_pair(tables: PairTables, allowed: Array, reflectance: Array) -> Verdict:
    fits = []
    for law in LAWS:
        inside, outside, brightness = _coordinates(tables, law, reflectance)
        fits.append(_fit(tables, law, inside, outside, brightness, *_shortlist(tables, law, allowed, inside)))
    fit = _side_by_side(fits)
    fit = fit._replace(cost=jnp.where(allowed[fit.major, fit.minor], fit.cost, jnp.inf))
    best, weights = _least_costly(fit), jax.nn.softmax(-fit.cost / 2, axis=1)
    has_major, has_minor = ((fit.major == m[:, None]) | (fit.minor == m[:, None]) for m in (best.major, best.minor))
    return Verdict(
        best._replace(whitened=best.whitened[:, :0], variance=best.variance[:, :0]),
        (weights * (has_major & has_minor)).sum(axis=1),
        (weights * has_major).sum(axis=1),
        _third_score(tables, best),
    )


@jax.jit
def given_pair(tables: PairTables, reflectance: Array, first: Array, second: Array) -> Fit:
    orders = jnp.stack([first, second], axis=1), jnp.stack([second, first], axis=1)
    fits = [_fit(tables, law, *_coordinates(tables, law, reflectance), *orders) for law in LAWS]
    return _least_costly(_side_by_side(fits))


def _side_by_side(fits: list[Fit]) -> Fit:
    return Fit(*(jnp.concatenate(columns, axis=1) for columns in zip(*fits, strict=True)))


def _least_costly(fit: Fit) -> Fit:
    chosen = jnp.arange(len(fit.cost)), fit.cost.argmin(axis=1)
    return Fit(*(column[chosen] for column in fit))


def _coordinates(tables: PairTables, law: int, reflectance: Array) -> tuple[Array, Array, Array]:
    """In the basis; the squared length outside it; and the mean logarithm of reflectance."""
    logs = jnp.log(jnp.maximum(reflectance, LEAST_REFLECTANCE))
    scaled = (mixing_values(law, logs) - tables.origin[law]) / tables.noise[law]
    inside = _product("bp,pi->bi", scaled, tables.basis[law])
    return inside, ((scaled - _product("bi,pi->bp", inside, tables.basis[law])) ** 2).sum(axis=1), logs.mean(axis=1)


def _from_each_major(matrices: Array, means: Array, inside: Array) -> Array:
    """matrices[major] @ (inside - means[major]), as one large product."""
    return _product("bi,mji->bmj", inside, matrices) - (matrices * means[:, None]).sum(axis=2)


def _shortlist(tables: PairTables, law: int, allowed: Array, inside: Array) -> tuple[Array, Array]:
    alone = (_from_each_major(tables.rough_whitening[law], tables.means[law], inside) ** 2).sum(axis=2, keepdims=True)
    estimate = _from_each_major(tables.rough_gauge[law], tables.means[law], inside)
    share = estimate.clip(0, MOST_MINOR_SHARE)
    left = jnp.where(allowed, alone - share * (2 * estimate - share) * tables.rough_length[law], jnp.inf)
    return jnp.divmod(jax.lax.top_k(-left.reshape(len(inside), -1), SHORTLIST)[1], len(allowed))


def _weights(law: int, share: Array) -> tuple[Array, Array]:
    """w1 and w2. Summed scans scale as squares. With counted pellets, both reach a half at equal parts."""
    return ((1 - share) ** 2, share**2) if law == ABSORBANCE else (1 - share, share * (share + 0.05) / 0.55)


def _fit(
    tables: PairTables, law: int, inside: Array, outside: Array, brightness: Array, major: Array, minor: Array
) -> Fit:
    whitened = _from_each_major(tables.whitening[law], tables.means[law], inside)
    whitened = whitened[jnp.arange(len(major))[:, None], major]
    rotated = (tables.rotation[law, major, minor] * whitened[:, :, None]).sum(axis=3)
    step, spread = tables.step[law, major, minor], tables.spread[law, major, minor]
    alone = (whitened**2).sum(axis=2)
    rest, rest_count = jnp.maximum(alone - (rotated**2).sum(axis=2), 0), inside.shape[1] - rotated.shape[2]

    share = jnp.full(major.shape, 0.1)
    for _ in range(REWEIGHTINGS):
        own, other = _weights(law, share)
        gauge = step / (own[..., None] + other[..., None] * spread)
        share = ((gauge * rotated).sum(axis=2) / (gauge * step).sum(axis=2)).clip(0, MOST_MINOR_SHARE)
    own, other = _weights(law, share)
    variance = own[..., None] + other[..., None] * spread
    outside_alone = OUTSIDE_DIMENSIONS * outside[:, None] / tables.outside_major[law, major]
    outside_variance = own + other * tables.outside_minor[law, major, minor] / tables.outside_major[law, major]

    squared = ((rotated - share[..., None] * step) ** 2 / variance).sum(axis=2) + rest / variance[..., -1]
    squared += outside_alone / outside_variance
    volume = jnp.log(variance).sum(axis=2) + rest_count * jnp.log(variance[..., -1])
    volume += OUTSIDE_DIMENSIONS * jnp.log(outside_variance)
    dimensions = inside.shape[1] + OUTSIDE_DIMENSIONS
    cost, cost_alone = (
        (TAIL_DEGREES + dimensions) * jnp.log1p(s / TAIL_DEGREES) for s in (squared, alone + outside_alone)
    )
    # Both laws' densities are taken in absorbance, so that they can be compared.
    units = tables.log_volume[ABSORBANCE, major]
    if law == REFLECTANCE:
        units += 2 * dimensions * BED_EXPONENT * (tables.brightness[law, major] - brightness[:, None])
    return Fit(
        major=major,
        minor=minor,
        law=jnp.full(major.shape, law),
        share=share,
        cost=cost + volume + units + OTHER_ORDER_COST * (share >= MOST_MINOR_SHARE),
        gain=cost_alone - cost - volume,
        distance=squared / dimensions,
        error_near_zero=jax.lax.rsqrt((step**2).sum(axis=2)),
        whitened=whitened,
        variance=variance,
    )


def _third_score(tables: PairTables, fit: Fit) -> Array:
    """A matched filter for each other material. It finds a third one long before the distance shows it."""
    steps, rows = tables.steps[fit.law, fit.major], jnp.arange(len(fit.major))
    residual = fit.whitened - fit.share[:, None] * steps[rows, fit.minor]
    vectors = jnp.concatenate([steps, residual[:, None]], axis=1)
    rotated = _product("bmi,bri->bmr", vectors, tables.rotation[fit.law, fit.major, fit.minor])
    usual = 1 / fit.variance[:, -1:]
    excess = (1 / fit.variance - usual)[:, None]

    def inner(whole: Array, turned: Array) -> Array:
        """Of each vector with another, under the mixture's covariance."""
        return usual * (vectors * whole).sum(axis=2) + (excess * rotated * turned).sum(axis=2)

    with_pair = inner(vectors[rows, fit.minor, None], rotated[rows, fit.minor, None])
    along = with_pair / with_pair[rows, fit.minor, None]
    across = inner(vectors, rotated) - along * with_pair
    score = (inner(vectors[:, -1:], rotated[:, -1:]) - along * with_pair[:, -1:]) * jax.lax.rsqrt(across)
    materials = jnp.arange(steps.shape[1])
    is_third = (materials != fit.major[:, None]) & (materials != fit.minor[:, None]) & (across[:, :-1] > 1)
    return jnp.where(is_third, score[:, :-1], 0).max(axis=1)


def _product(subscripts: str, left: Array, right: Array) -> Array:
    """In full single precision: whitening magnifies the rounding that a GPU allows itself by default."""
    return jnp.einsum(subscripts, left, right, precision="highest")
