"""Measured reflectance that stands in for computed optics."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from instruments.errors import InputError, nearest_hint
from instruments.files.wide_table import read_wide_table
from instruments.readings import Floats

FRACTIONS_BELOW, PERCENT_ABOVE = 1.5, 3.0
"""Of a table's median. Between them it could be very bright samples in fractions, or black ones in per cent."""
MAX_REFLECTANCE = 10.0
LINE_SHAPE_MARGIN_NM = 15.0
"""A pixel this close to the end of a measured range would see light from beyond it."""


@dataclass(frozen=True, eq=False)
class MeasuredLibrary:
    wavelength_nm: Floats
    """The range that every row covers."""
    scans: dict[str, Floats]
    families: dict[str, str]
    """Each material's `label` or, without one, its own name."""

    def covered_nm(self, wanted_nm: tuple[float, float]) -> tuple[float, float]:
        first_nm, last_nm = map(float, self.wavelength_nm[[0, -1]])
        return max(wanted_nm[0], first_nm + LINE_SHAPE_MARGIN_NM), min(wanted_nm[1], last_nm - LINE_SHAPE_MARGIN_NM)

    def taught_rows(self, material: str) -> range:
        """A fifth of the rows is held back, so that a run does not meet the scans that it was taught on."""
        count = len(self.scans[material])
        return range(max(1, count - max(1, count // 5)))

    def held_back_rows(self, material: str) -> range:
        count = len(self.scans[material])
        return range(min(len(self.taught_rows(material)), count - 1), count)


def read_library(path: Path) -> MeasuredLibrary:
    status = path.stat()
    return _read(path, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=2)
def _read(path: Path, version: tuple[int, int]) -> MeasuredLibrary:
    """`version` only keys the cache: a run needs the table three times."""
    table = read_wide_table(path)
    if "group" not in table.labels:
        hint = nearest_hint("group", table.labels).replace("valid name", "column")
        raise InputError(f"{path}: there is no column 'group' to name each row's material{hint}")
    finite = np.isfinite(table.values)
    for line, group, known in zip(table.lines, table.labels["group"], finite, strict=True):
        if not group:
            raise InputError(f"{path}:{line}: the cell under 'group' is empty")
        if known.sum() < 2:
            raise InputError(f"{path}:{line}: this row holds no spectrum")
    first = finite.argmax(axis=1).max()
    end = len(table.axis) - finite[:, ::-1].argmax(axis=1).max()
    if end - first < 2:
        raise InputError(f"{path}: no range of wavelengths is covered by all rows")

    wavelength_nm = table.axis[first:end]
    values = np.array(
        [
            np.interp(wavelength_nm, table.axis[known], row[known])
            for row, known in zip(table.values, finite, strict=True)
        ]
    )
    if (median := np.median(values)) > PERCENT_ABOVE:
        values /= 100
    elif median > FRACTIONS_BELOW:
        raise InputError(f"{path}: a median of {median:.2g} could be a fraction or per cent; give fractions of white")
    for line, level in zip(table.lines, np.median(values, axis=1), strict=True):
        if not 0 < level < MAX_REFLECTANCE:
            raise InputError(f"{path}:{line}: this row is not reflectance, as a fraction or in per cent")

    spellings: dict[str, str] = {}
    groups = np.array([spellings.setdefault(name.casefold(), name) for name in table.labels["group"]])
    labels = table.labels.get("label", groups)
    families = {str(group): (label or group).casefold() for group, label in zip(groups, labels, strict=True)}
    return MeasuredLibrary(
        wavelength_nm, {name: values[groups == name].clip(0) for name in spellings.values()}, families
    )
