"""From a table to the rows, targets and groups that a model is fitted to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.cache import digest
from algorithms.own.search import LEAST_GROUPS
from algorithms.own.treatments import Stretches, shapes
from hil.own_data.axes import measured_in, resampled, shared_part, spans
from hil.own_data.manifest import About
from hil.own_data.model import rows_of, stretch_lengths
from hil.own_data.replicates import Grouping, grouping, groups_in_each, strata_of
from hil.own_data.sources import Source, read_source
from hil.own_data.targets import Task, target_cells, targets_of, task_of
from instruments.errors import InputError
from instruments.readings import Floats, Ints
from scenarios.procedure import Progress

MAX_ROWS, MAX_VALUES = 20_000, 40_000_000
LEAST_POINTS = 2
LARGEST_VALUE = 1e30


@dataclass(frozen=True, eq=False)
class Lesson:
    source: Source
    """Its rows that are used."""
    about: About
    axis: Floats
    stretches: Stretches | None
    rows: Floats
    shapes: Floats
    targets: NDArray[Any]
    grouping: Grouping
    untested: list[str]
    """Classes of one sample."""
    left_out: int
    warnings: list[str]


def read_lesson(
    table: Path,
    target: str,
    group: str | None,
    task: Task | None,
    axis_range: tuple[float, float] | None,
    backbone: str | Path | None,
    progress: Progress,
) -> Lesson:
    progress("reading", 0)
    whole, warnings = read_source(table), list[str]()
    cells = np.array(target_cells(whole, target))
    if not len(used := np.flatnonzero(cells != "")):
        raise InputError(f"{table}: every cell under '{target}' is empty")
    if blank := len(cells) - len(used):
        warnings.append(f"left out {blank} of {len(cells)} rows, which have nothing under '{target}'")
    if len(used) > MAX_ROWS or len(used) * whole.curves[:1].size > MAX_VALUES:
        raise InputError(f"{table}: it is past the limit of {MAX_ROWS} rows or {MAX_VALUES} values to train on")
    if group:
        whole.column(group, "--group")

    axis: Floats = np.empty(0)
    more = dict[str, Any]()
    if whole.sort != "photographs":
        kept, axis, rows = _without_blanks(whole.only(used), axis_range, warnings)
        used = used[kept]
    elif axis_range:
        raise InputError(f"--range: {table} lists photographs, which have no axis")
    source, names = whole.only(used), cells[used].tolist()
    targets = targets_of(source, target, names, task or task_of(names))
    if source.sort == "photographs":
        from hil.own_data.photographs import Viewer  # Flax alone takes a second

        viewer = Viewer(backbone)
        rows = viewer.remembered_features(source.photographs, progress)
        more = {"backbone": viewer.source, "backbone_sha256": viewer.sha256}

    stretches = stretch_lengths(axis, source.sort)
    alike = shapes(rows, stretches)
    grouped = grouping(source, group, targets, rows, alike)
    classes = np.unique(targets).tolist() if targets.dtype.kind == "U" else []
    if untested := _untested(source, classes, strata_of(targets), grouped):
        warnings.append(f"these classes have one sample, so the figure leaves them out: {', '.join(untested)}")
    about = About(
        sort=source.sort,
        target=target,
        classes=classes,
        unit=source.unit,
        quantity=source.quantity,
        is_percent=source.is_percent,
        data=f"{len(rows)} {source.sort} of {grouped.group.max() + 1} samples, from {table.name}",
        data_sha256=digest(axis, rows, targets),
        target_range=None if classes else (targets.min(), targets.max()),
        **more,
    )
    left_out, warnings = len(cells) - len(used), grouped.warnings + warnings
    return Lesson(source, about, axis, stretches, rows, alike, targets, grouped, untested, left_out, warnings)


def _without_blanks(
    source: Source, axis_range: tuple[float, float] | None, warnings: list[str]
) -> tuple[Ints, Floats, Floats]:
    low, high = sorted(axis_range or (-np.inf, np.inf))
    if (is_within := (low <= source.axis) & (source.axis <= high)).sum() < LEAST_POINTS:
        raise InputError(f"--range {low:g} {high:g}: the axis of {source.path} is {spans(source.axis, source.unit)}")
    axis, curves = source.axis[is_within], source.curves[..., is_within]
    curves = np.where(np.abs(curves) < LARGEST_VALUE, curves, np.nan)
    filled, is_missing = resampled(axis, curves, axis)
    is_kept, is_shared = shared_part(measured_in(curves), is_missing)
    if is_shared.sum() < LEAST_POINTS:
        raise InputError(f"{source.path}: no stretch of the axis is filled in all its rows")
    if len(short := np.flatnonzero(~is_kept)):
        warnings.append(f"left out {len(short)} rows that are mostly blank, the first at {source.place(short.item(0))}")
    if is_shared.mean() < 0.98:
        warnings.append(f"some rows have blanks, so the model uses only {spans(axis[is_shared], source.unit)}")
    return np.flatnonzero(is_kept), axis[is_shared], rows_of(filled[is_kept][..., is_shared], source.sort)


def _untested(source: Source, classes: list[str], strata: Ints, grouped: Grouping) -> list[str]:
    if (count := grouped.group.max() + 1) < LEAST_GROUPS:
        raise InputError(f"{source.path}: it takes {LEAST_GROUPS} different samples to test a model, and has {count}")
    alone = np.flatnonzero(groups_in_each(strata, grouped.group) < 2).tolist()
    if alone and len(classes) - len(alone) < 2:
        place = source.place(int(np.argmax(strata == alone[0])))
        raise InputError(f"{place}: the class '{classes[alone[0]]}' needs two or more samples to be tested")
    return [classes[index] for index in alone]
