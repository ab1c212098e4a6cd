"""What every granulate analyser answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from algorithms.cache import Arrays
from algorithms.granulate.library import Library
from instruments.readings import Bools, Floats, Ints, Spectra

NO_MATERIAL = -1


@dataclass(frozen=True, eq=False)
class Analysis:
    """A row for each spectrum. The best pair is given even where it is rejected."""

    major: Ints
    """An index into the library's names, or NO_MATERIAL."""
    minor: Ints
    minor_share: Floats
    minor_is_detected: Bools
    detection_limit: Floats
    """The least share of that minor material that one scan would show. NaN where the method cannot tell."""
    confidence: Floats
    misfit: Floats
    """How badly the pair explains the spectrum. Above one it is rejected."""

    @property
    def is_rejected(self) -> Bools:
        return ~(self.misfit <= 1)

    @classmethod
    def blank(cls, count: int) -> Self:
        nothing = (NO_MATERIAL, NO_MATERIAL, 0.0, False, np.nan, np.nan, np.inf)
        columns: list[NDArray[Any]] = [np.full(count, value) for value in nothing]
        return cls(*columns)

    def shares(self, row: int, names: tuple[str, ...]) -> dict[str, float] | None:
        """The one or two materials that are named, or None."""
        if not self.misfit[row] <= 1:
            return None
        major, minor, share = names[self.major[row]], names[self.minor[row]], float(self.minor_share[row])
        return {major: 1 - share, minor: share} if self.minor_is_detected[row] else {major: 1.0}


@dataclass(frozen=True)
class GaugeError:
    """Standard deviations of a residue estimate, as shares."""

    lasting: float
    """What differs between lots and references, and so survives averaging."""
    per_scan: float

    def of_mean(self, scans: int) -> float:
        return float(np.sqrt(self.lasting**2 + self.per_scan**2 / scans))


class Analyser(ABC):
    """`fit` returns self and sets the attributes that end in an underscore, as in scikit-learn."""

    names_: tuple[str, ...]

    @abstractmethod
    def fit(self, library: Library, pairs: Ints | None = None) -> Self:
        """`pairs` are the mixtures that can occur, as rows of two materials. By default all can."""

    @abstractmethod
    def _analyse(self, spectra: Spectra) -> Analysis: ...

    def analyse(self, spectra: Spectra) -> Analysis:
        """A dark or NaN spectrum never reaches the classifier, and names no material."""
        is_sound = spectra.faults() == ""
        if is_sound.all() and len(spectra):
            return self._analyse(spectra)
        analysis = Analysis.blank(len(spectra))
        if is_sound.any():
            found = self._analyse(spectra[is_sound])
            for field in fields(Analysis):
                getattr(analysis, field.name)[is_sound] = getattr(found, field.name)
        return analysis

    def predict(self, spectra: Spectra) -> list[dict[str, float] | None]:
        analysis = self.analyse(spectra)
        return [analysis.shares(row, self.names_) for row in range(len(spectra))]

    def share_given_pair(self, spectra: Spectra, first: Ints, second: Ints) -> Floats:
        """The share of `first` when the pair is known. NaN where the method cannot be told the pair."""
        return np.full(len(spectra), np.nan)

    def residue(self, spectra: Spectra, analysis: Analysis, old: int, new: int) -> Floats:
        """The share of `old` in a feed that should be `new`."""
        named = np.where(analysis.minor_is_detected, analysis.minor_share, 0)
        return np.select([analysis.major == old, analysis.minor == old], [1 - named, named], 0.0)

    def residue_error(self, old: int, new: int) -> GaugeError | None:
        """How well `residue` will do near zero, where the method knows."""
        return None

    def to_arrays(self) -> Arrays:
        return {}

    def restore(self, library: Library, arrays: Arrays) -> Self:
        """From `to_arrays`. A method that stores nothing is fitted again."""
        return self.fit(library)
