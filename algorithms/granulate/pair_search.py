"""Finding the likeliest pair: every pair roughly, in closed form, and then a shortlist exactly."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from algorithms.granulate.mixing_laws import LAWS
from algorithms.granulate.pair_fit import Fit, fit_pairs, third_score
from algorithms.granulate.search_tables import SearchTables
from algorithms.granulate.sighting import Sighting
from algorithms.preprocessing import LEAST_REFLECTANCE

_CHUNK = 112
"""Spectra whose scratch arrays fit a core's cache. The rows of a power of two would collide there."""
BATCH = 5 * _CHUNK
"""Enough that handing a call to XLA's threads costs little beside it."""


class Verdict(NamedTuple):
    """The columns of `best_pair`. Most are the best fit's."""

    major: Any
    minor: Any
    law: Any
    share: Any
    gain: Any
    distance: Any
    error_near_zero: Any
    pair_probability: Any
    major_probability: Any
    third_score: Any


@jax.jit
def best_pair(tables: SearchTables, reflectance: Array) -> Array:
    """A verdict a row, in one array, since fetching ten would take longer than the search for one spectrum."""
    chunks = reflectance.reshape(-1, math.gcd(len(reflectance), _CHUNK), reflectance.shape[1])
    return jax.lax.map(partial(_verdicts, tables), chunks).reshape(len(reflectance), -1)


def _verdicts(tables: SearchTables, reflectance: Array) -> Array:
    fit = _fit(tables, reflectance, lambda sighting: sighting.shortlist(tables.allowed))
    fit = fit._replace(cost=jnp.where(tables.allowed[fit.major, fit.minor], fit.cost, jnp.inf))
    best, weights = fit.least_costly(), jax.nn.softmax(-fit.cost / 2, axis=1)
    has_major, has_minor = ((fit.major == m[:, None]) | (fit.minor == m[:, None]) for m in (best.major, best.minor))
    verdict = Verdict(
        **{name: column for name, column in best._asdict().items() if name in Verdict._fields},
        pair_probability=(weights * (has_major & has_minor)).sum(axis=1),
        major_probability=(weights * has_major).sum(axis=1),
        third_score=third_score(tables.pairs, best),
    )
    return jnp.column_stack(verdict)


@jax.jit
def given_pair(tables: SearchTables, reflectance: Array, first: Array, second: Array) -> Fit:
    orders = jnp.column_stack([first, second]), jnp.column_stack([second, first])
    return _fit(tables, reflectance, lambda sighting: orders).least_costly()


def _fit(tables: SearchTables, reflectance: Array, candidates: Callable[[Sighting], tuple[Array, Array]]) -> Fit:
    logs = jnp.log(jnp.maximum(reflectance, LEAST_REFLECTANCE))
    sightings = [Sighting.of(tables.laws[law], law, logs) for law in LAWS]
    return fit_pairs(tables.pairs, sightings, [candidates(sighting) for sighting in sightings], logs.mean(axis=1))
