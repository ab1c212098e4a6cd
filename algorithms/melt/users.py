"""A user's own regressor, behind the contract of the built-in ones."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from algorithms.melt.estimation import BySensor, Calibration, Estimates, Estimator
from algorithms.users import Complaint, blamed, wanted_by
from instruments.readings import Floats


class UsersEstimator(Estimator):
    """Wraps anything with `fit(X, y)` and `predict(X)`. It is not shown a scan in which a sensor failed."""

    def __init__(self, factory: Callable[[], Any], complaint: Complaint) -> None:
        self.factory = factory
        self.complaint = complaint

    def fit(self, calibration: Calibration) -> Self:
        self.axes_ = calibration.axes
        offered = {"axes": {name: axis.copy() for name, axis in self.axes_.items()}, "groups": calibration.blend.copy()}
        with blamed("fit", self.complaint):
            self.estimator_ = self.factory()
            rows, share_pct = self._joined(calibration.spectra), calibration.share_pct.copy()
            self.estimator_.fit(rows, share_pct, **wanted_by(self.estimator_.fit, offered))
        return self

    def _estimate(self, spectra: BySensor) -> Estimates:
        rows = self._joined(spectra)
        is_sound, share_pct = np.isfinite(rows).all(axis=1), np.full(len(rows), np.nan)
        if is_sound.any():
            with blamed("predict", self.complaint):
                answers = np.array(self.estimator_.predict(rows[is_sound]), float).ravel()
            if len(answers) != is_sound.sum():
                raise self.complaint(f"predict gave {len(answers)} numbers for {is_sound.sum()} scans")
            share_pct[is_sound] = answers
        return Estimates.bare(share_pct)

    def _joined(self, spectra: BySensor) -> Floats:
        return np.hstack([spectra[sensor] for sensor in self.axes_], dtype=float)
