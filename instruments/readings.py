"""Immutable readings: all that an algorithm ever sees of an instrument."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Picture = NDArray[np.uint8]
"""Rows, columns, and red, green and blue."""

DARKEST_REFLECTANCE = 0.005
"""Even carbon black returns 2-4 % from its surface, so a mean below this is a dead lamp or a blocked fibre."""


@dataclass(frozen=True, eq=False)
class SpectrometerInfo:
    serial_number: str
    wavelength_nm: Floats
    full_scale_counts: int
    min_integration_s: float
    max_integration_s: float
    nonlinearity: tuple[float, ...]
    """k0, k1, ...: linear counts are x / (k0 + k1 x + ...), where x is counts above the dark."""


@dataclass(frozen=True, eq=False)
class RawSpectrum:
    """The device's mean of `averages` exposures, in integer counts."""

    counts: Ints
    integration_s: float
    averages: int

    def __post_init__(self) -> None:
        self.counts.setflags(write=False)


@dataclass(frozen=True)
class ProcessValue:
    value: float
    """NaN with a fault, because what a broken sensor shows means nothing."""
    fault: str = ""


@dataclass(frozen=True)
class DriveStatus:
    speed_rpm: float
    fault_code: int = 0


@dataclass(frozen=True)
class Frame:
    jpeg: bytes
    number: int
    """Counts the frames that have arrived, read or not."""
    arrived_s: float


@dataclass(frozen=True, eq=False)
class Sweep:
    """Readings of a DMA tester, in the order in which they were taken."""

    temperature_c: Floats
    storage_n_mm: Floats
    phase_rad: Floats
    frequency_hz: float
    """NaN if the tester does not say."""

    def __len__(self) -> int:
        return len(self.temperature_c)

    def __getitem__(self, rows: slice | Ints | Bools) -> Sweep:
        return Sweep(self.temperature_c[rows], self.storage_n_mm[rows], self.phase_rad[rows], self.frequency_hz)

    @classmethod
    def join(cls, parts: Sequence[Sweep]) -> Sweep:
        columns = zip(*((part.temperature_c, part.storage_n_mm, part.phase_rad) for part in parts), strict=True)
        temperature_c, storage_n_mm, phase_rad = map(np.concatenate, columns)
        return cls(temperature_c, storage_n_mm, phase_rad, parts[0].frequency_hz)


@dataclass(frozen=True)
class LaserStatus:
    is_on: bool
    power_w: float
    """As the laser measures it. One that waits for its key can be on and dark."""
    fault: str = ""


@dataclass(frozen=True, eq=False)
class SpectralAxis:
    """The points of one or more sensors, end to end."""

    sensors: tuple[str, ...]
    wavelength_nm: Floats
    sensor_index: Ints

    def points_of(self, sensor: str) -> Ints:
        return np.flatnonzero(self.sensor_index == self.sensors.index(sensor))


@dataclass(frozen=True, eq=False)
class Spectra:
    """Reflectance against the white reference, one scan a row."""

    axis: SpectralAxis
    reflectance: Floats
    exposure_ratio: Floats
    """Each scan's integration time over the white reference's, one column a sensor."""

    def __len__(self) -> int:
        return len(self.reflectance)

    def __getitem__(self, rows: slice | Ints | Bools) -> Spectra:
        return Spectra(self.axis, self.reflectance[rows], self.exposure_ratio[rows])

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(
            parts[0].axis,
            np.concatenate([part.reflectance for part in parts]),
            np.concatenate([part.exposure_ratio for part in parts]),
        )

    def of_sensor(self, sensor: str) -> Spectra:
        points = self.axis.points_of(sensor)
        axis = SpectralAxis((sensor,), self.axis.wavelength_nm[points], np.zeros(len(points), int))
        column = self.axis.sensors.index(sensor)
        return Spectra(axis, self.reflectance[:, points], self.exposure_ratio[:, [column]])

    def faults(self) -> NDArray[np.str_]:
        """For each scan `nan`, `dark` or an empty string."""
        starts = np.searchsorted(self.axis.sensor_index, range(len(self.axis.sensors)))
        with np.errstate(invalid="ignore"):
            means = np.add.reduceat(self.reflectance, starts, axis=1) / np.bincount(self.axis.sensor_index)
        dark = np.where((means < DARKEST_REFLECTANCE).any(axis=1), "dark", "")
        return np.where(np.isfinite(means).all(axis=1), dark, "nan")
