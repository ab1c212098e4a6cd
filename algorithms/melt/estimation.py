"""What every method of the melt station takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from algorithms.cache import Arrays
from instruments.readings import Bools, Floats, Ints

BySensor = Mapping[str, Floats]
"""`nir` is absorbance over nm, and `raman` is counts a second over 1/cm. A scan is a row; one that failed is NaN."""

Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Calibration:
    axes: BySensor
    spectra: BySensor
    share_pct: Floats
    """Of the first component, by mass."""
    blend: Ints
    """Scans of one physical sample have one number."""

    def __getitem__(self, rows: Ints | Bools) -> Calibration:
        spectra = {sensor: values[rows] for sensor, values in self.spectra.items()}
        return Calibration(self.axes, spectra, self.share_pct[rows], self.blend[rows])

    def of_sensor(self, sensor: str) -> Calibration:
        return Calibration({sensor: self.axes[sensor]}, {sensor: self.spectra[sensor]}, self.share_pct, self.blend)


@dataclass(frozen=True, eq=False)
class Opinion:
    """What one sensor makes of each scan."""

    share_pct: Floats
    misfit: Floats
    """Above 1, the spectrum is outside the calibration."""
    is_used: Bools
    signature: Floats
    """What the blend does not explain, in units of its usual scatter. It moves when a grade changes."""
    noise_variance: Floats
    """From scan to scan, in wt % squared, as are the other variances."""
    drift_pct: Floats
    """A noisy measure of the slow error of `share_pct`. It does not depend on the blend, so it can be long averaged."""
    drift_variance: Floats
    """Of that slow error."""
    drift_noise_variance: Floats
    """Of its measure."""
    steady_weight: Floats
    """This sensor's part in a blend that is followed from scan to scan."""


@dataclass(frozen=True, eq=False)
class Estimates:
    share_pct: Floats
    """NaN where the method gives none."""
    half_width_pct: Floats
    """Of the 95 % interval. NaN from a method that has none."""
    steady_variance: Floats
    """What is left of the error once noise and drift are averaged out. NaN likewise."""
    opinions: Mapping[str, Opinion] = field(default_factory=dict)

    @classmethod
    def bare(cls, share_pct: Floats) -> Self:
        return cls(share_pct, *np.full((2, len(share_pct)), np.nan))


class Estimator(ABC):
    """`fit` returns self and sets the attributes that end in an underscore, as in scikit-learn."""

    axes_: BySensor

    @abstractmethod
    def fit(self, calibration: Calibration) -> Self: ...

    def estimate(self, spectra: BySensor) -> Estimates:
        for sensor, axis in self.axes_.items():
            if spectra[sensor].shape[1:] != axis.shape:
                raise ValueError(
                    f"{sensor}: the spectra have shape {spectra[sensor].shape}, the model {len(axis)} points"
                )
        return self._estimate(spectra)

    def predict(self, spectra: BySensor) -> Floats:
        return self.estimate(spectra).share_pct

    def to_arrays(self) -> Arrays:
        return {}

    def restore(self, calibration: Calibration, arrays: Arrays) -> Self:
        """Undo `to_arrays`. A method that stores nothing is fitted again."""
        return self.fit(calibration)

    @abstractmethod
    def _estimate(self, spectra: BySensor) -> Estimates: ...
