"""The spectra of several files or blocks, on one axis."""

import logging
from collections.abc import Sequence

import numpy as np

from instruments.errors import InputError
from instruments.files.headings import one_meaning
from instruments.files.measured import MAX_VALUES, MIN_POINTS, Meaning, Measured
from instruments.readings import Floats

FRACTIONS_BELOW = 1.5
"""Of a file's median."""


def joined(parts: Sequence[Measured]) -> Measured:
    """On the first one's points, over the range that all cover. Unit and quantity are kept if all state them."""
    if len(parts) == 1:
        return parts[0]
    _require_alike(parts)
    first, axis = parts[0], _common_axis(parts)
    if (count := sum(len(part.ids) for part in parts)) * len(axis) > MAX_VALUES:
        raise InputError(f"{parts[-1].path}: together the files are past the limit of {MAX_VALUES:,} values")
    values, start = np.empty((count, len(axis))), 0
    for part in parts:
        if np.array_equal(part.axis, axis):
            values[start : start + len(part.ids)] = part.values
        else:
            for row, spectrum in enumerate(part.values, start):
                values[row] = np.interp(axis, part.axis, spectrum)
        start += len(part.ids)
    labels = {
        name: [cell for part in parts for cell in part.labels.get(name, [""] * len(part.ids))]
        for name in dict.fromkeys(name for part in parts for name in part.labels)
    }
    said = one_meaning([Meaning("", part.quantity, part.is_percent) for part in parts], str(first.path), "")
    unit, lines = first.unit if all(part.unit for part in parts) else "", [n for part in parts for n in part.lines]
    return Measured(first.path, labels["id"], labels, axis, values, lines, unit, said.quantity, said.is_percent)


def _require_alike(parts: Sequence[Measured]) -> None:
    for key in ("unit", "quantity"):
        stating = {getattr(part, key): part.path for part in reversed(parts) if getattr(part, key)}
        if len(stating) > 1:
            (one, here), (other, there) = list(stating.items())[:2]
            elsewhere = "another of its spectra" if here == there else there
            raise InputError(f"{here}: the {key} is ambiguous: it is {one} here, and {other} in {elsewhere}")
    if percent := next((part for part in parts if part.is_percent), None):
        for part in parts:
            known = part.values[:100][np.isfinite(part.values[:100])]
            if not part.is_percent and len(known) and np.median(known) < FRACTIONS_BELOW:
                raise InputError(f"{part.path}: its values look like fractions, but {percent.path} is in per cent")


def _common_axis(parts: Sequence[Measured]) -> Floats:
    first = parts[0]
    latest, earliest = max(parts, key=lambda part: part.axis[0]), min(parts, key=lambda part: part.axis[-1])
    axis = first.axis[(first.axis >= latest.axis[0]) & (first.axis <= earliest.axis[-1])]
    if len(axis) < MIN_POINTS:
        other = first if latest is earliest else earliest
        cause = f"its axis ({_span(latest.axis)}) has too little in common with that of {other.path}"
        raise InputError(f"{latest.path}: {cause} ({_span(other.axis)})")
    if moved := sum(not np.array_equal(part.axis, axis) for part in parts):
        logging.getLogger("polytwin").warning(
            "the axes differ, so %d of %d were resampled onto the points of %s from %s",
            *(moved, len(parts), first.path, _span(axis)),
        )
    return axis


def _span(axis: Floats) -> str:
    return f"{axis[0]:g} to {axis[-1]:g}"
