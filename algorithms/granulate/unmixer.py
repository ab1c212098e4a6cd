"""The default method: maximum-likelihood unmixing of pairs, with each material's own covariance."""

from functools import partial
from typing import Self

import jax
import numpy as np

from algorithms.batching import in_batches
from algorithms.cache import Arrays
from algorithms.granulate.analysis import Analyser, Analysis, GaugeError
from algorithms.granulate.library import Library
from algorithms.granulate.mixing_laws import REFLECTANCE
from algorithms.granulate.pair_search import Fit, best_pair, given_pair
from algorithms.granulate.pair_tables import PairTables, calibrated_subspaces, pair_tables
from algorithms.granulate.residue_gauges import Gauges, residue_gauges
from instruments.readings import Floats, Ints, Spectra

MINOR_GAIN = 20.0
"""A second material is named when it lowers the cost by this much: about 4.5 standard deviations."""
REJECTION_QUANTILE = 0.99
"""Of the held-out scans' distances."""
LEAST_THRESHOLD = 2.5
THIRD_SCORE = 4.0
"""Standard deviations at which a third material counts as present."""
_BATCH = 256


class PairUnmixer(Analyser):
    def fit(self, library: Library, pairs: Ints | None = None) -> Self:
        spaces, held_out = calibrated_subspaces(library)
        threshold = max(LEAST_THRESHOLD, float(np.quantile(held_out[:, 0].min(axis=0), REJECTION_QUANTILE)))
        arrays = pair_tables(spaces)._asdict() | residue_gauges(library)._asdict()
        pairs = library.all_pairs() if pairs is None else pairs
        return self.restore(library, arrays | {"pairs": pairs, "threshold": np.array([threshold])})

    def to_arrays(self) -> Arrays:
        return self._arrays

    def restore(self, library: Library, arrays: Arrays) -> Self:
        self.names_, self.threshold_ = library.names, float(arrays["threshold"][0])
        self._arrays, self._layer_kg_m2 = arrays, library.layer_kg_m2
        self._gauges = Gauges(*(arrays[name] for name in Gauges._fields))
        allowed = np.zeros((len(library.names),) * 2, bool)
        allowed[tuple(arrays["pairs"].T)] = True
        self._tables, self._allowed = jax.device_put(
            (PairTables(*map(arrays.get, PairTables._fields)), allowed | allowed.T)
        )
        return self

    def share_given_pair(self, spectra: Spectra, first: Ints, second: Ints) -> Floats:
        fit = in_batches(partial(given_pair, self._tables), _BATCH, spectra.reflectance, first, second)
        share = self._by_mass(fit, np.asarray(fit.share))
        return np.where(fit.minor == first, share, 1 - share)

    def residue(self, spectra: Spectra, analysis: Analysis, old: int, new: int) -> Floats:
        """Not clipped at zero, so that a mean over scans is unbiased."""
        seen = self._gauges.read(spectra.reflectance, new, old)
        return _weighed(np.minimum(seen, 1), self._layer_kg_m2[old] / self._layer_kg_m2[new])

    def residue_error(self, old: int, new: int) -> GaugeError:
        heavier = self._layer_kg_m2[old] / self._layer_kg_m2[new]
        return GaugeError(self._gauges.lasting_error[new, old] * heavier, self._gauges.scan_error[new, old] * heavier)

    def _analyse(self, spectra: Spectra) -> Analysis:
        search = partial(best_pair, self._tables, self._allowed)
        fit, of_pair, of_major, third_score = in_batches(search, _BATCH, spectra.reflectance)
        share, is_detected = self._by_mass(fit, np.asarray(fit.share)), np.asarray(fit.gain) > MINOR_GAIN
        is_swapped = is_detected & (share > 0.5)
        return Analysis(
            major=np.where(is_swapped, fit.minor, fit.major),
            minor=np.where(is_swapped, fit.major, fit.minor),
            minor_share=np.where(is_swapped, 1 - share, share),
            minor_is_detected=is_detected,
            detection_limit=self._by_mass(fit, np.minimum(np.sqrt(MINOR_GAIN) * fit.error_near_zero, 1)),
            confidence=np.where(is_detected, of_pair, of_major),
            misfit=np.maximum(fit.distance / self.threshold_, third_score / THIRD_SCORE),
        )

    def _by_mass(self, fit: Fit, share: Floats) -> Floats:
        """Pellets side by side show their share of the area."""
        heavier = self._layer_kg_m2[fit.minor] / self._layer_kg_m2[fit.major]
        return _weighed(share, np.where(fit.law == REFLECTANCE, heavier, 1))


def _weighed(share: Floats, heavier: Floats) -> Floats:
    return share * heavier / (1 + np.maximum(share, 0) * (heavier - 1))
