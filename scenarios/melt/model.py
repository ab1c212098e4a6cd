"""A melt model: the scans that it was taught on, and the estimator fitted to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from algorithms.cache import digest
from algorithms.melt.estimation import Calibration, Estimator
from algorithms.melt.fusion import CurveFusion
from algorithms.melt.paper import PaperModel
from algorithms.melt.users import UsersEstimator
from instruments.readings import Floats
from scenarios.model_file import FITTED, StoredModel
from scenarios.own_method import complaint_about


def new_estimator(method: str, factory: Callable[[], Any] | None, seed: int) -> Estimator:
    if factory:
        return UsersEstimator(factory, complaint_about(method))
    return PaperModel(seed=seed) if method == "paper" else CurveFusion()


@dataclass(frozen=True)
class Teaching:
    """What was scanned, and with what."""

    blend: Sequence[str]
    calibration: Calibration
    pressure_bar: Floats
    devices: Mapping[str, str]
    ranges: Mapping[str, Any]

    def fitted(self, method: str, estimator: Estimator) -> StoredModel:
        estimator.fit(calibration := self.calibration)
        arrays = {
            **{f"axis.{sensor}": axis for sensor, axis in calibration.axes.items()},
            **{f"spectra.{sensor}": spectra for sensor, spectra in calibration.spectra.items()},
            "share_pct": calibration.share_pct,
            "blend": calibration.blend,
            "pressure_bar": self.pressure_bar,
        }
        points = " and ".join(f"{len(axis)} {sensor}" for sensor, axis in calibration.axes.items())
        manifest = {
            "station": "melt",
            "method": method,
            "classes": list(self.blend),
            "devices": dict(self.devices),
            "ranges": dict(self.ranges),
            "preprocessing": "linearised counts, less the dark; NIR as absorbance against the empty cell",
            "data": f"{len(calibration.blend)} scans of {len(np.unique(calibration.blend))} blends, at {points} points",
            "data_sha256": digest(tuple(self.blend), *arrays.values()),
        }
        return StoredModel(manifest, arrays | {FITTED + name: array for name, array in estimator.to_arrays().items()})

    @classmethod
    def of(cls, model: StoredModel) -> "Teaching":
        manifest, arrays = model.manifest, model.arrays
        axes, spectra = (
            {name: arrays[f"{kind}.{name}"] for name in manifest["ranges"]} for kind in ("axis", "spectra")
        )
        calibration = Calibration(axes, spectra, arrays["share_pct"], arrays["blend"])
        return cls(manifest["classes"], calibration, arrays["pressure_bar"], manifest["devices"], manifest["ranges"])


def adopted(model: StoredModel, method: str, estimator: Estimator) -> StoredModel:
    """Makes the estimator ready, and returns the model in use: another one if that is of another method."""
    if model.manifest["method"] != method:
        return Teaching.of(model).fitted(method, estimator)
    estimator.restore(Teaching.of(model).calibration, model.arrays_under(FITTED))
    return model
