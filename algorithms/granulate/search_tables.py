"""The stored pair tables, laid out on the device for a fast search."""

from typing import Any, NamedTuple

import jax
import numpy as np

from algorithms.granulate.mixing_laws import LAWS
from algorithms.granulate.pair_tables import PairTables
from instruments.readings import Floats, Ints


class LawTables(NamedTuple):
    """From `whitening` on, the major material is the second axis."""

    origin: Any
    noise: Any
    basis: Any
    transposed_basis: Any
    """XLA would otherwise copy it at every call."""
    whitening: Any
    """Of the offset from each major's mean. It applies to the coordinates and a one, as `rough_gauge` does."""
    rough_precision: Any
    """Along each whitened direction."""
    rough_gauge: Any
    rough_length: Any


class SearchTables(NamedTuple):
    pairs: PairTables
    laws: list[LawTables]
    allowed: Any
    """By major and minor material."""

    @classmethod
    def of(cls, tables: PairTables, pairs: Ints) -> SearchTables:
        """Whitened coordinates are turned until the rough covariance is diagonal, so that both passes can use them."""
        _, scales, turn = np.linalg.svd(tables.rough_whitening @ np.linalg.inv(tables.whitening.astype(float)))
        tables = tables._replace(
            whitening=turn @ tables.whitening,
            steps=tables.steps @ turn.mT,
            rotation=tables.rotation @ turn.mT[:, :, None],
        )

        def from_each_major(matrices: Floats) -> Floats:
            return np.concatenate([matrices, -matrices @ tables.means[..., None].astype(float)], axis=3)

        by_major = (
            from_each_major(tables.whitening),
            scales**2,
            from_each_major(tables.rough_gauge),
            tables.rough_length,
        )
        bases = tables.basis, tables.basis.mT
        columns = tables.origin, tables.noise, *bases, *(table.swapaxes(1, 2) for table in by_major)
        laws = [LawTables(*(column[law] for column in columns)) for law in LAWS]
        allowed = np.zeros(tables.rough_length.shape[1:], bool)
        allowed[tuple(pairs.T)] = True
        single = jax.tree.map(lambda table: np.ascontiguousarray(table, np.float32), (tables, laws))
        return cls(*jax.device_put((*single, allowed | allowed.T)))
