"""What every reader of spectra returns."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from instruments.errors import InputError
from instruments.readings import Floats

Unit = Literal["nm", "1/cm", ""]
Quantity = Literal["reflectance", "transmittance", "absorbance", "raman", "counts", ""]

MIN_POINTS = 3
MAX_VALUES = 200_000_000


class NoSpectra(InputError):
    """Nothing in the text looks like a spectrum."""


class Meaning(NamedTuple):
    """What a file says of its numbers."""

    unit: Unit = ""
    quantity: Quantity = ""
    is_percent: bool = False
    axis_factor: float = 1
    """From the file's axis to `unit`."""

    def of(self, values: Meaning) -> Meaning:
        """This axis, with those values. Over a Raman shift, counts are a Raman spectrum."""
        return self if self.quantity else self._replace(quantity=values.quantity, is_percent=values.is_percent)


@dataclass(frozen=True, eq=False)
class Acquisition:
    """What an instrument's own export tells of the measurement."""

    serial_number: str = ""
    integration_s: float | None = None
    averages: int | None = None
    counts: Floats | None = None
    """The sample's raw counts along the axis, where they are saved beside the result."""
    is_referenced: bool = False
    """The values were divided by a reference."""


@dataclass(frozen=True, eq=False)
class Measured:
    path: Path
    ids: list[str]
    labels: dict[str, list[str]]
    """A table's named columns, under their lower-case names. `id` is always among them."""
    axis: Floats
    """Ascending."""
    values: Floats
    """One spectrum a row, as the file has them, and NaN where a cell is blank."""
    lines: list[int]
    unit: Unit = ""
    """Empty if the file does not say, as is the next."""
    quantity: Quantity = ""
    is_percent: bool = False
    """The file says so. Otherwise it may hold either per cent or fractions."""
    acquisition: Acquisition = Acquisition()

    def with_ids(self, ids: list[str]) -> Measured:
        return replace(self, ids=ids, labels=self.labels | {"id": ids})


def numbered(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name}#{number}" for number in range(1, count + 1)]


def named_after(path: Path, count: int) -> list[str]:
    return numbered(path.name, count)


def scaled(axis: Floats, factor: float) -> Floats:
    """Without the dust that would make 1.001 µm differ from 1001 nm."""
    return axis if factor == 1 else np.array([float(f"{point * factor:.12g}") for point in axis.tolist()])


def measured(
    path: Path,
    line: int,
    axis: Floats,
    values: Floats,
    meaning: Meaning,
    labels: dict[str, list[str]] | None = None,
    acquisition: Acquisition | None = None,
) -> Measured:
    """From spectra in the file's own order of points. `line` is where they begin."""
    axis, acquisition = scaled(axis, meaning.axis_factor), acquisition or Acquisition()
    if not (np.abs(axis) < 1e100).all():
        raise InputError(f"{path}:{line}: point {np.argmin(np.abs(axis) < 1e100) + 1} has no position on the axis")
    steps = np.sign(np.diff(axis))
    if steps.max(initial=0) > 0 > steps.min(initial=0):
        turn = np.flatnonzero(steps == -steps[np.flatnonzero(steps)[0]])[0]
        cause = f"the axis turns back from {axis[turn]:g} to {axis[turn + 1]:g}, at point {turn + 2}"
        raise InputError(f"{path}:{line}: {cause}; it must rise or fall throughout")
    points, first, repeats = np.unique(axis, return_index=True, return_counts=True)
    if len(points) < MIN_POINTS:
        raise InputError(f"{path}:{line}: a spectrum needs {MIN_POINTS} points or more, and this has {len(points)}")

    def ordered(rows: Floats) -> Floats:
        """Pixels whose positions were rounded to the same number are averaged."""
        rows = np.where(np.abs(rows) < 1e300, rows, np.nan)
        result = np.ascontiguousarray(rows[..., first])
        for point in np.flatnonzero(repeats > 1):
            result[..., point] = rows[..., first[point] : first[point] + repeats[point]].mean(axis=-1)
        return result

    if np.isnan(values := ordered(values)).all():
        raise InputError(f"{path}:{line}: every value is blank")
    if acquisition.counts is not None:
        acquisition = replace(acquisition, counts=ordered(acquisition.counts))
    labels = {"id": named_after(path, len(values))} | (labels or {})
    return Measured(path, labels["id"], labels, points, values, [line] * len(values), *meaning[:3], acquisition)
