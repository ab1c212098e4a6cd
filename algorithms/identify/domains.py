"""The two grids on which the networks see spectra."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from instruments.readings import Floats

FAMILIES = ("PE", "PP", "PS", "ABS", "PC", "PMMA", "PET", "PBT", "PA", "PVC")
CLASSES = (*FAMILIES, "other polymer", "non-plastic", "no bands")
DARKEST = 0.01
"""Of a spectrum's own median, so that a dead pixel does not become a band."""


@dataclass(frozen=True, eq=False)
class Domain:
    name: str
    unit: str
    first: float
    step: float
    points: int
    anchors: tuple[float, float]
    """Where the error of the axis is stated."""
    usual_error: float
    """An axis that is off by less is left as it is."""
    bands: tuple[float, float]
    least_span: float
    """Of `bands` must have been measured."""
    widest_step: float

    @cached_property
    def grid(self) -> Floats:
        return self.first + self.step * np.arange(self.points)

    def resampled(self, axis: Floats, values: Floats) -> Floats:
        """Fine points are averaged and coarse ones interpolated. NaN where there is no measurement."""
        steps = np.diff(axis)
        before, after = np.r_[steps[0], steps], np.r_[steps, steps[-1]]
        reach = np.maximum(before, after).clip(self.step, 2 * self.widest_step)
        inside = np.flatnonzero((axis > self.grid[0] - reach) & (axis < self.grid[-1] + reach))
        tent = (1 - np.abs(self.grid[:, None] - axis[inside]) / reach[inside]).clip(0).astype(np.float32)
        weights = sparse.csr_array(tent * ((self.grid >= axis[0]) & (self.grid <= axis[-1]))[:, None])
        part = values[:, inside].T.astype(np.float32)
        is_known, whole = np.isfinite(part), weights.sum(axis=1)[:, None]
        known = whole if is_known.all() else weights @ is_known.astype(np.float32)
        means = (weights @ np.where(is_known, part, 0)) / np.maximum(known, 1e-9)
        return np.where((known > 0.5 * whole) & (whole > 0.2), means, np.nan).T.astype(np.float32)

    def corrected(self, axis: Floats, errors: Floats) -> Floats:
        """`errors` is how far above the truth the axis reads, at each anchor."""
        (low, high), (at_low, at_high) = self.anchors, errors
        return axis - at_low - (at_high - at_low) * (axis - low) / (high - low)


NIR = Domain("nir", "nm", 890, 4, 256, (1200, 1700), 4, (1100, 1800), 200, 25)
RAMAN = Domain("raman", "1/cm", 400, 5, 384, (800, 1600), 4, (600, 1800), 600, 20)


def signal(resampled: Floats, kind: str) -> Floats:
    """With bands that point up, whatever the scale: the natural logarithm of 1 / R, or Raman light against its peak."""
    if kind == "absorbance":
        return np.log(10) * (resampled - typical(resampled))
    if kind == "raman":
        return resampled / np.fmax.reduce(np.abs(resampled), axis=1, keepdims=True).clip(1e-30)
    return -np.log((resampled / typical(np.abs(resampled)).clip(1e-30)).clip(DARKEST))


def typical(values: Floats) -> Floats:
    is_known = np.isfinite(values)
    middle = (is_known.sum(axis=1, keepdims=True) - 1).clip(0) // 2
    return np.take_along_axis(np.sort(values, axis=1), middle, axis=1)
