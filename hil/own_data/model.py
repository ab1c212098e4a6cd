"""A model from `hil train`: how measurements become rows, and the committee that answers for them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from algorithms.own.committee import Committee
from algorithms.own.search import Search, SearchClassifier, SearchRegressor
from algorithms.own.treatments import Stretches
from algorithms.preprocessing import absorbance
from hil.own_data.axes import resampled, stretches_of
from hil.own_data.manifest import About, about
from hil.own_data.sources import Source
from instruments.errors import InputError
from instruments.readings import Bools, Floats, Ints
from scenarios.model_file import StoredModel
from scenarios.procedure import Progress

RATIOS = ("reflectance", "transmittance")
PER_CENT_ABOVE = 3


@dataclass(frozen=True, eq=False)
class OwnModel:
    about: About
    axis: Floats
    committee: Committee
    targets: NDArray[Any]
    """Of the committee's landmarks, as are the groups. A transfer fits to them again."""
    group: Ints

    def curves_of(self, source: Source) -> tuple[Floats, Bools]:
        """On the model's axis, and the points that were missing."""
        source = self._converted(source)
        return resampled(source.axis, source.curves, self.axis)

    @property
    def _taught_full_scale(self) -> float:
        return _full_scale(self.committee.landmarks, self.about.is_percent)

    def _converted(self, source: Source) -> Source:
        here, taught = source.quantity, self.about.quantity
        if here in RATIOS and taught == "absorbance":
            source = replace(source, curves=absorbance(source.curves / _full_scale(source.curves, source.is_percent)))
        elif here == "absorbance" and taught in RATIOS:
            source = replace(source, curves=10**-source.curves * self._taught_full_scale)
        elif here in RATIOS and taught in (*RATIOS, ""):
            scale = self._taught_full_scale / _full_scale(source.curves, source.is_percent)
            source = replace(source, curves=source.curves * scale)
        elif here and taught and here != taught and {here, taught} != {"raman", "counts"}:
            raise InputError(f"{source.path}: it holds {here}, and the model was trained on {taught}")
        if source.unit and self.about.unit and source.unit != self.about.unit:
            if "raman" in (here, taught) or source.axis[0] <= 0:
                raise InputError(f"{source.path}: its axis is in {source.unit}, and the model's in {self.about.unit}")
            source = replace(source, axis=1e7 / source.axis[::-1], curves=source.curves[..., ::-1])
        return source

    def to_bytes(self) -> bytes:
        targets = np.searchsorted(self.about.classes, self.targets) if self.about.classes else self.targets
        arrays = {"axis": self.axis, "targets": targets, "group": self.group, **self.committee.to_arrays()}
        return StoredModel(self.about.model_dump() | self.committee.to_manifest(), arrays).to_bytes()

    @classmethod
    def of(cls, stored: StoredModel, name: object) -> Self:
        said, arrays = about(stored.manifest, name), stored.arrays
        try:
            targets = np.array(said.classes)[arrays["targets"]] if said.classes else arrays["targets"]
            return cls(said, arrays["axis"], Committee.restored(stored.manifest, arrays), targets, arrays["group"])
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise InputError(f"{name}: the model is incomplete ({error}); train it again") from error


def rows_of(curves: Floats, sort: str) -> Floats:
    if sort == "sweeps":  # a pellet's size only scales its stiffness
        return np.hstack([curves[:, 0], curves[:, 1] - curves[:, 1, :1]])
    return curves[:, 0]


def stretch_lengths(axis: Floats, sort: str) -> Stretches | None:
    return None if sort == "photographs" else tuple(map(len, stretches_of(axis))) * (2 if sort == "sweeps" else 1)


def searched(
    rows: Floats, targets: NDArray[Any], group: Ints, stretches: Stretches | None, seed: int, progress: Progress
) -> Search:
    estimator = SearchClassifier if targets.dtype.kind == "U" else SearchRegressor
    return estimator(stretches, seed, lambda fraction: progress("cross-validating", fraction)).fit(rows, targets, group)


def _full_scale(values: Floats, is_percent: bool) -> float:
    """Of a ratio. Unless its file says so, per cent are told from fractions by their level."""
    finite = values[np.isfinite(values)]
    return 100 if is_percent or (finite.size and np.median(finite) > PER_CENT_ABOVE) else 1
