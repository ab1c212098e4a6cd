"""Spectra as one mixing law sees them, and the pairs that fit them roughly, in closed form.

From the coordinates on, the spectra lie along the last axis: sums over the others then run on whole vectors.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from algorithms.granulate.mixing_laws import mixing_values
from algorithms.granulate.search_tables import LawTables

SHORTLIST = 4
"""For each law."""
MOST_MINOR_SHARE = 0.6
"""A little past half, so that equal parts lie inside the range of both orders."""


class Sighting(NamedTuple):
    tables: LawTables
    whitened: Array
    """The offset from each major material, as (dimensions, majors, spectra)."""
    estimate: Array
    """The rough share, as (minors, majors, spectra)."""
    outside: Array
    """The squared length outside the basis."""

    @classmethod
    def of(cls, tables: LawTables, law: int, logs: Array) -> Sighting:
        scaled = (mixing_values(law, logs) - tables.origin) / tables.noise
        inside = product(scaled, tables.basis)
        outside = ((scaled - product(inside, tables.transposed_basis)) ** 2).sum(axis=1)
        with_one = jnp.pad(inside.T, ((0, 1), (0, 0)), constant_values=1)

        def mapped(table: Array) -> Array:
            return product(table.reshape(-1, len(with_one)), with_one).reshape(*table.shape[:2], -1)

        return cls(tables, mapped(tables.whitening), mapped(tables.rough_gauge), outside)

    def offsets_from(self, majors: Array) -> Array:
        return _at(self.whitened, majors)

    def shortlist(self, allowed: Array) -> tuple[Array, Array]:
        """Majors and minors, as (spectra, candidates). The best pairs are among those of the best majors."""
        precisions = self.tables.rough_precision[..., None]
        alone = sum(precision * row**2 for precision, row in zip(precisions, self.whitened, strict=True))
        share = self.estimate.clip(0, MOST_MINOR_SHARE)
        explained = share * (2 * self.estimate - share) * self.tables.rough_length[..., None]
        explained = jnp.where(allowed.T[..., None], explained, -jnp.inf)
        best, majors = jax.lax.top_k((explained.max(axis=0) - alone).T, min(SHORTLIST, len(allowed)))
        explained = _at(explained, majors)
        merit = best[..., None] + (explained - explained.max(axis=2, keepdims=True, initial=0))
        rank, minors = jnp.divmod(jax.lax.top_k(merit.reshape(len(merit), -1), SHORTLIST)[1], len(allowed))
        return jnp.take_along_axis(majors, rank, axis=1), minors


def _at(values: Array, majors: Array) -> Array:
    """From (values, majors, spectra) to (spectra, candidates, values)."""
    return jnp.moveaxis(values[:, majors, jnp.arange(len(majors))[:, None]], 0, 2)


def product(left: Array, right: Array) -> Array:
    """In full single precision: whitening magnifies the rounding that a GPU allows itself by default."""
    return jnp.matmul(left, right, precision="highest")
