"""The paper's mixture simulator (its equations 3 to 5)."""

from dataclasses import dataclass

import numpy as np

from algorithms.granulate.library import Library
from algorithms.preprocessing import absorbance
from instruments.readings import Floats, Ints, Spectra


def mix(first: Spectra, second: Spectra, first_share: Floats) -> Spectra:
    """Weighted sums of absorbance, as if measured for the weighted mean of the integration times.

    The paper's factor a = t_C / t rescales each raw scan to the common time t_C. A Spectra keeps the time
    apart from the reflectance, so here it moves `exposure_ratio`, and `as_exposed` puts it back.
    """
    share = first_share[:, None].astype(first.reflectance.dtype)
    mixed = share * absorbance(first.reflectance) + (1 - share) * absorbance(second.reflectance)
    return Spectra(first.axis, 10**-mixed, share * first.exposure_ratio + (1 - share) * second.exposure_ratio)


def as_exposed(spectra: Spectra) -> Floats:
    """The paper's input: absorbance of the scan as it was exposed, against the reference as that was."""
    return absorbance(spectra.reflectance) - np.log10(spectra.exposure_ratio)[:, spectra.axis.sensor_index]


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Which scans to mix, and how. The spectra are computed on demand, because 75,000 of them are large."""

    library: Library
    pair: Ints
    """Each mixture's index into the pairs that it was drawn for."""
    rows: Ints
    first_share: Floats

    @classmethod
    def draw(cls, library: Library, pairs: Ints, per_pair: int, rng: np.random.Generator) -> Mixtures:
        """Uniform shares and a random scan of each component, pair after pair."""
        pair = np.repeat(np.arange(len(pairs)), per_pair)
        counts = np.bincount(library.material)
        by_material, starts = np.argsort(library.material, kind="stable"), np.cumsum(counts) - counts
        rows = by_material[starts[pairs[pair]] + rng.integers(counts[pairs[pair]])]
        return cls(library, pair, rows, rng.random(len(pair)))

    @property
    def points(self) -> int:
        return len(self.library.spectra.axis.wavelength_nm)

    def spectra(self, which: slice | Ints = slice(None)) -> Spectra:
        first, second = self.rows[which].T
        return mix(self.library.spectra[first], self.library.spectra[second], self.first_share[which])

    def exposed(self, which: slice | Ints = slice(None)) -> Floats:
        return as_exposed(self.spectra(which))

    def identity(self) -> list[object]:
        """All that the mixtures and their labels depend on."""
        spectra = self.library.spectra
        return [
            spectra.reflectance,
            spectra.exposure_ratio,
            spectra.axis.sensor_index,
            self.pair,
            self.rows,
            self.first_share,
        ]
