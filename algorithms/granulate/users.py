"""A user's own classifier, behind the contract of the built-in ones."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from algorithms.granulate.analysis import Analyser, Analysis
from algorithms.granulate.library import Library
from algorithms.users import Complaint, blamed, wanted_by
from instruments.readings import Ints, Spectra


class UsersAnalyser(Analyser):
    """Wraps anything with `fit(X, y)` and `predict(X)`."""

    def __init__(self, factory: Callable[[], Any], complaint: Complaint) -> None:
        self.factory = factory
        self.complaint = complaint

    def fit(self, library: Library, pairs: Ints | None = None) -> Self:
        self.names_ = library.names
        axis = library.spectra.axis
        offered = {
            "wavelength_nm": axis.wavelength_nm.copy(),
            "sensor_index": axis.sensor_index.copy(),
            "lots": library.lot.copy(),
        }
        with blamed("fit", self.complaint):
            self.estimator_ = self.factory()
            wanted = wanted_by(self.estimator_.fit, offered)
            self.estimator_.fit(
                library.spectra.reflectance.astype(float), np.array(library.names)[library.material], **wanted
            )
        return self

    def _analyse(self, spectra: Spectra) -> Analysis:
        with blamed("predict", self.complaint):
            answers = list(self.estimator_.predict(spectra.reflectance.astype(float)))
        if len(answers) != len(spectra):
            raise self.complaint(f"predict gave {len(answers)} answers for {len(spectra)} spectra")
        analysis = Analysis.blank(len(spectra))
        for row, answer in enumerate(answers):
            if answer is not None:
                (analysis.major[row], _), *minor = self._ranked(answer)
                analysis.misfit[row] = 0
                if minor:
                    analysis.minor[row], analysis.minor_share[row] = minor[0]
                    analysis.minor_is_detected[row] = minor[0][1] > 0
        return analysis

    def _ranked(self, answer: object) -> list[tuple[int, float]]:
        shares = {answer: 1} if isinstance(answer, str) else answer
        if not (
            isinstance(shares, Mapping)
            and len(shares) in (1, 2)
            and all(name in self.names_ and np.isreal(share) and share >= 0 for name, share in shares.items())
            and abs(sum(shares.values()) - 1) < 1e-3
        ):
            raise self.complaint(
                f"predict gave {answer!r:.100}; an answer is a taught name, a dict of one or two taught names "
                "with shares that add up to 1, or None to reject"
            )
        return sorted(((self.names_.index(name), float(share)) for name, share in shares.items()), key=lambda x: -x[1])
