"""The default method: maximum-likelihood unmixing of pairs, with each material's own covariance."""

from functools import partial
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from algorithms.batching import in_parallel_batches
from algorithms.cache import Arrays
from algorithms.granulate.analysis import Analyser, Analysis, GaugeError
from algorithms.granulate.library import Library
from algorithms.granulate.mixing_laws import REFLECTANCE
from algorithms.granulate.pair_search import BATCH, Verdict, best_pair, given_pair
from algorithms.granulate.pair_tables import PairTables, calibrated_subspaces, pair_tables
from algorithms.granulate.residue_gauges import Gauges, residue_gauges
from algorithms.granulate.search_tables import SearchTables
from instruments.readings import Floats, Ints, Spectra

MINOR_GAIN = 20.0
"""A second material is named when it lowers the cost by this much: about 4.5 standard deviations."""
REJECTION_QUANTILE = 0.99
"""Of the held-out scans' distances."""
LEAST_THRESHOLD = 2.5
THIRD_SCORE = 4.0
"""Standard deviations at which a third material counts as present."""


class PairUnmixer(Analyser):
    def fit(self, library: Library, pairs: Ints | None = None) -> Self:
        with threadpool_limits(1, "blas"):  # matrices this small are slower on several threads
            spaces, held_out = calibrated_subspaces(library)
            arrays = pair_tables(spaces)._asdict() | residue_gauges(library)._asdict()
        threshold = max(LEAST_THRESHOLD, float(np.quantile(held_out[:, 0].min(axis=0), REJECTION_QUANTILE)))
        pairs = library.all_pairs() if pairs is None else pairs
        return self.restore(library, arrays | {"pairs": pairs, "threshold": np.array([threshold])})

    def to_arrays(self) -> Arrays:
        return self._arrays

    def restore(self, library: Library, arrays: Arrays) -> Self:
        self.names_, self.threshold_ = library.names, float(arrays["threshold"][0])
        self._arrays, self._layer_kg_m2 = arrays, library.layer_kg_m2
        self._gauges = Gauges(*(arrays[name] for name in Gauges._fields))
        self._tables = SearchTables.of(PairTables(*map(arrays.get, PairTables._fields)), arrays["pairs"])
        return self

    def share_given_pair(self, spectra: Spectra, first: Ints, second: Ints) -> Floats:
        fit = in_parallel_batches(partial(given_pair, self._tables), BATCH, spectra.reflectance, first, second)
        share = _weighed(np.asarray(fit.share), self._heavier(fit.law, fit.major, fit.minor))
        return np.where(fit.minor == first, share, 1 - share)

    def residue(self, spectra: Spectra, analysis: Analysis, old: int, new: int) -> Floats:
        """Not clipped at zero, so that a mean over scans is unbiased."""
        seen = self._gauges.read(spectra.reflectance, new, old)
        return _weighed(np.minimum(seen, 1), self._layer_kg_m2[old] / self._layer_kg_m2[new])

    def residue_error(self, old: int, new: int) -> GaugeError:
        heavier = self._layer_kg_m2[old] / self._layer_kg_m2[new]
        return GaugeError(self._gauges.lasting_error[new, old] * heavier, self._gauges.scan_error[new, old] * heavier)

    def _analyse(self, spectra: Spectra) -> Analysis:
        rows = in_parallel_batches(partial(best_pair, self._tables), BATCH, spectra.reflectance)
        verdict = Verdict(*rows.T)
        major, minor = verdict.major.astype(np.int32), verdict.minor.astype(np.int32)
        heavier = self._heavier(verdict.law, major, minor)
        share, is_detected = _weighed(verdict.share, heavier), verdict.gain > MINOR_GAIN
        is_swapped = is_detected & (share > 0.5)
        return Analysis(
            major=np.where(is_swapped, minor, major),
            minor=np.where(is_swapped, major, minor),
            minor_share=np.where(is_swapped, 1 - share, share),
            minor_is_detected=is_detected,
            detection_limit=_weighed(np.minimum(np.sqrt(MINOR_GAIN) * verdict.error_near_zero, 1), heavier),
            confidence=np.where(is_detected, verdict.pair_probability, verdict.major_probability),
            misfit=np.maximum(verdict.distance / self.threshold_, verdict.third_score / THIRD_SCORE),
        )

    def _heavier(self, law: Any, major: Any, minor: Any) -> Floats:
        """What turns a fit's share into one by mass. Pellets side by side show their share of the area."""
        return np.where(law == REFLECTANCE, self._layer_kg_m2[minor] / self._layer_kg_m2[major], 1)


def _weighed(share: Floats, heavier: Floats) -> Floats:
    return share * heavier / (1 + np.maximum(share, 0) * (heavier - 1))
