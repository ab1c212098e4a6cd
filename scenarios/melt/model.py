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
from scenarios.choice import Choice, complaint_about
from scenarios.model_file import StoredModel


def choose(method: str, factory: Callable[[], Any] | None, seed: int) -> Choice[Estimator]:
    if factory:
        return Choice(method, UsersEstimator(factory, complaint_about(method)))
    return Choice(method, PaperModel(seed=seed) if method == "paper" else CurveFusion())


@dataclass(frozen=True)
class Teaching:
    """What was scanned, and with what."""

    blend: Sequence[str]
    calibration: Calibration
    pressure_bar: Floats
    devices: Mapping[str, str]
    ranges: Mapping[str, Any]

    def stored(self) -> StoredModel:
        calibration = self.calibration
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
            "method": None,
            "classes": list(self.blend),
            "devices": dict(self.devices),
            "ranges": dict(self.ranges),
            "preprocessing": "linearised counts, less the dark; NIR as absorbance against the empty cell",
            "data": f"{len(calibration.blend)} scans of {len(np.unique(calibration.blend))} blends, at {points} points",
            "data_sha256": digest(tuple(self.blend), *arrays.values()),
        }
        return StoredModel(manifest, arrays)

    @classmethod
    def of(cls, model: StoredModel) -> Teaching:
        manifest, arrays = model.manifest, model.arrays
        axes, spectra = (
            {name: arrays[f"{kind}.{name}"] for name in manifest["ranges"]} for kind in ("axis", "spectra")
        )
        calibration = Calibration(axes, spectra, arrays["share_pct"], arrays["blend"])
        return cls(manifest["classes"], calibration, arrays["pressure_bar"], manifest["devices"], manifest["ranges"])
