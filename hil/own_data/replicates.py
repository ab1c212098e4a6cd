"""Which rows are one physical sample, and so must be tested together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from algorithms.cache import digest
from algorithms.own.search import LEAST_GROUPS
from algorithms.own.suspects import nearest_other
from hil.own_data.sources import Source
from instruments.errors import InputError
from instruments.readings import Floats, Ints

USUAL_COLUMNS = ("group", "sample", "sample_id", "specimen", "item", "lot", "batch")
LEAST_SHARE, TIMES_CHANCE = 0.3, 2.5
"""Rows are replicates if the row most like each is this often of its own set, and this much more often than chance."""
_COUNTER = re.compile(r"[-_ .#(]+[a-z]{0,4}\d{1,3}\)?(\.\w+)?$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Grouping:
    group: Ints
    names: Sequence[str]
    """Each row's sample."""
    basis: str
    warnings: list[str]


def grouping(source: Source, column: str | None, targets: NDArray[Any], rows: Floats, shapes: Floats) -> Grouping:
    strata, warnings = strata_of(targets), []
    names: Sequence[str]
    if column:
        basis, names = f"the column '{column}'", source.column(column, "--group")
        if "" in names:
            raise InputError(f"{source.place(names.index(''))}: the cell under '{column}' is empty")
        if hint := next(_signs_of_replicates(source, _numbered(names), targets, shapes), None):
            warnings.append(
                f"rows that share {hint[0]} look like replicates, and --group {column} lets them leak across folds; "
                "if they are one sample, the figure is too good"
            )
    elif hint := next(_usual_columns(source, strata), None) or next(
        _signs_of_replicates(source, np.arange(len(rows)), targets, shapes), None
    ):
        basis, names = hint
        warnings.append(
            f"no --group was given and replicates would leak across folds, so rows that share {basis} are tested "
            "together; name the column of the physical sample with --group"
        )
    else:
        basis, names = "nothing", source.ids
        warnings.append(
            "no --group was given, so each row counts as a sample of its own; if some are replicates, they leak "
            "across folds and the figure is too good"
        )
    stated = np.arange(len(rows)) if basis == "nothing" else _numbered(names)
    group = _joined(stated, _numbered(list(map(digest, rows))))
    if lost := stated.max() - group.max():
        warnings.append(f"{lost} samples repeat the measurements of others exactly, and are tested with them")
    return Grouping(group, names, basis, warnings)


def strata_of(targets: NDArray[Any]) -> Ints:
    """The classes, or one stratum for numbers."""
    return _numbered(targets) if targets.dtype.kind == "U" else np.zeros(len(targets), int)


def groups_in_each(strata: Ints, group: Ints) -> Ints:
    return np.bincount(np.unique(np.column_stack([strata, group]), axis=0)[:, 0])


def _usual_columns(source: Source, strata: Ints) -> Iterator[tuple[str, Sequence[str]]]:
    for name in USUAL_COLUMNS:
        if name in source.labels and _can_group(cells := source.column(name, "--group"), strata):
            yield f"the column '{name}'", cells


def _signs_of_replicates(
    source: Source, group: Ints, targets: NDArray[Any], shapes: Floats
) -> Iterator[tuple[str, Sequence[str]]]:
    """Ways of grouping that bring together rows which are now apart, have one target, and are unusually alike."""
    candidates = {f"the column '{name}'": cells for name, cells in source.labels.items()}
    candidates["an id but for its last number"] = [_COUNTER.sub("", name) for name in source.ids]
    strata, level, nearest = strata_of(targets), _numbered(targets), nearest_other(shapes, group)[0]
    for basis, cells in candidates.items():
        if _can_group(cells, strata) and (groups_in_each(other := _numbered(cells), level) == 1).mean() > 0.9:
            chance = (_sizes(other) - _sizes(other, group)) / np.maximum(_sizes(strata) - _sizes(strata, group), 1)
            if (other[nearest] == other).mean() > max(LEAST_SHARE, min(TIMES_CHANCE * chance.mean(), 0.9)):
                yield basis, cells


def _can_group(cells: Sequence[str], strata: Ints) -> bool:
    if "" in cells or not LEAST_GROUPS <= len(set(cells)) < len(cells):
        return False
    return bool((groups_in_each(strata, _numbered(cells)) > 1).mean() > 0.5)


def _numbered(values: Sequence[str] | NDArray[Any]) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _sizes(*keys: Ints) -> Ints:
    """For each row, how many rows have all the same keys."""
    _, index, counts = np.unique(np.column_stack(keys), axis=0, return_inverse=True, return_counts=True)
    return counts[index]


def _joined(first: Ints, second: Ints) -> Ints:
    """Rows that either grouping puts together."""
    count = len(first)
    links = sparse.coo_array((np.ones(count), (first, count + second)), (2 * count, 2 * count))
    return _numbered(connected_components(links, directed=False)[1][first])
