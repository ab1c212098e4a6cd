"""A user's file as rows: spectra, DMA sweeps or photographs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from algorithms.dma.traces import usable
from instruments.errors import InputError, blaming, known_name
from instruments.files.dma_export import read_sweep
from instruments.files.file_table import FILE_COLUMN, lists_files, read_file_table
from instruments.files.measured import NoSpectra, Quantity
from instruments.files.pictures import SUFFIXES
from instruments.files.spectra import read_spectra
from instruments.readings import Floats, Ints, Sweep

Sort = Literal["spectra", "sweeps", "photographs"]
"""A wide table of traces counts as spectra: it is one curve on one axis."""

SWEEP_LIMITS_C = (-273, 1000)


@dataclass(frozen=True, eq=False)
class Source:
    path: Path
    sort: Sort
    ids: list[str]
    labels: dict[str, list[str]]
    lines: list[int]
    axis: Floats = field(default_factory=lambda: np.empty(0))
    curves: Floats = field(default_factory=lambda: np.empty((0, 0, 0)))
    """Rows by channels by points, with NaN for a blank."""
    photographs: Sequence[Path] = ()
    unit: str = ""
    quantity: Quantity = ""
    is_percent: bool = False
    """The file says so."""

    def place(self, row: int) -> str:
        return f"{self.path}:{self.lines[row]}"

    def column(self, typed: str, option: str) -> list[str]:
        """With one spelling for cells that differ only in letter case."""
        with blaming(f"{self.path}: {option}"):
            cells = self.labels[known_name(typed, self.labels, "column")]
        spellings = {cell.casefold(): cell for cell in sorted(set(cells), reverse=True)}
        return [spellings[cell.casefold()] for cell in cells]

    def only(self, rows: Ints) -> Source:
        kept = rows.tolist()
        return replace(
            self,
            ids=[self.ids[row] for row in kept],
            labels={name: [cells[row] for row in kept] for name, cells in self.labels.items()},
            lines=[self.lines[row] for row in kept],
            curves=self.curves[rows] if len(self.curves) else self.curves,
            photographs=[self.photographs[row] for row in kept] if self.photographs else (),
        )


def read_source(path: Path, expected: Sort | None = None, quantity: Quantity = "") -> Source:
    if path.suffix.casefold() in SUFFIXES:
        return Source(path, "photographs", [str(path)], {}, [1], photographs=[path])
    if lists_files(path):
        table = read_file_table(path)
        files, listed = table.files(), Source(path, "photographs", table.ids, table.columns, table.lines)
        if files[0].suffix.casefold() in SUFFIXES:
            return replace(listed, photographs=files)
        if expected == "sweeps" or _is_sweep(files[0]):
            return _with_sweeps(listed, files)
    elif expected == "sweeps":
        return _with_sweeps(Source(path, "sweeps", [str(path)], {}, [1]), [path])
    try:
        read = read_spectra(path, quantity)
    except NoSpectra as error:
        raise InputError(f"{error}; a table that lists files needs a column '{FILE_COLUMN}'") from error
    curves, meaning = read.values[:, None], (read.unit, read.quantity, read.is_percent)
    return Source(path, "spectra", read.ids, read.labels, read.lines, read.axis, curves, (), *meaning)


def sweep_channels(tan_delta: Floats, log_storage: Floats) -> Floats:
    """The phase, because tan δ has no bound in the melt."""
    return np.stack([np.arctan(tan_delta), log_storage], axis=-2)


def _sweep(path: Path) -> Sweep:
    """The sample's shape does not matter, since a model takes the stiffness relative to its first point."""
    sweep = usable(read_sweep(path, shape_mm=1))
    if len(sweep) < 2 or not SWEEP_LIMITS_C[0] <= sweep.temperature_c[0] < sweep.temperature_c[-1] <= SWEEP_LIMITS_C[1]:
        raise InputError(f"{path}: it holds no sweep between {SWEEP_LIMITS_C[0]} and {SWEEP_LIMITS_C[1]} °C")
    return sweep


def _is_sweep(path: Path) -> bool:
    """A faulty export is one too, so that its own fault is reported."""
    try:
        read_sweep(path, shape_mm=1)
    except InputError as error:
        return any(sign in str(error) for sign in (": column ", "there is no column of", "frequency sweep"))
    return True


def _with_sweeps(listed: Source, files: Sequence[Path]) -> Source:
    sweeps = list(map(_sweep, files))
    ends_c = np.array([sweep.temperature_c[[0, -1]] for sweep in sweeps])
    grid_c = np.arange(np.floor(ends_c.min()), np.ceil(ends_c.max()) + 1)
    curves = [
        sweep_channels(
            *(
                np.interp(grid_c, sweep.temperature_c, values, np.nan, np.nan)
                for values in (np.tan(sweep.phase_rad), np.log10(sweep.storage_n_mm))
            )
        )
        for sweep in sweeps
    ]
    return replace(listed, sort="sweeps", axis=grid_c, curves=np.array(curves), unit="°C")
