"""A model from `hil train`, under each station's contract for a user's own method.

`fit` learns nothing. It finds which of the station's readings the model was trained on, since a table does not say.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from algorithms.preprocessing import absorbance
from hil.own_data.axes import MOST_MISSING, resampled
from hil.own_data.model import OwnModel, rows_of
from hil.own_data.predicting import viewer_of
from hil.own_data.sources import sweep_channels
from instruments.readings import Bools, Floats, Ints, Picture
from scenarios.model_file import StoredModel

Reading = tuple[Floats, Callable[[Floats], Floats]]
"""An axis, and what makes curves on it out of the station's rows."""

MOST_TRIED = 256
ITEMS_TRIED, LEAST_RIGHT = 6, 0.7


class StandIn:
    def __init__(self, stored: StoredModel, path: Path) -> None:
        self._model, self._path = OwnModel.of(stored, path), path

    def _attach(self, rows: Floats, readings: Sequence[Reading]) -> None:
        """Takes the reading in which the taught scans look most like the training data."""
        some, novelties = rows[:: -(-len(rows) // MOST_TRIED)], []
        for self._reading in readings:
            _, novelty, missing = self._consult(some)
            novelties.append(float(np.median(novelty)) if missing <= MOST_MISSING else np.inf)
        if not np.isfinite(best := np.nanmin(novelties)):
            raise ValueError("no sensor here covers the model's axis; train again with --range")
        self._reading, self._is_at_home = readings[novelties.index(best)], best <= 1
        if not self._is_at_home:
            self._warn(
                "most of this station's readings are unlike its training data, so its answers are in doubt and it "
                "rejects nothing; hil transfer adapts it to another spectrometer"
            )

    def _warn(self, cause: str) -> None:
        logging.getLogger("polytwin").warning("warning: %s: %s", self._path, cause)

    def _consult(self, rows: Floats) -> tuple[Floats, Floats, float]:
        axis, curves_of = self._reading
        with np.errstate(all="ignore"):
            curves, is_missing = resampled(axis, curves_of(rows), self._model.axis)
            return *self._model.committee.consult(rows_of(curves, self._model.about.sort)), is_missing.mean()


class Naming(StandIn):
    """It rejects what is unlike its training data, and a class that the station was not taught."""

    def _learn_names(self, taught: NDArray[np.str_]) -> None:
        spelt = {name.casefold(): name for name in taught.tolist()}
        self._names = [spelt.get(name.casefold()) for name in self._model.about.classes]

    def predict(self, rows: Floats) -> list[str | None]:
        answers, novelty, _ = self._consult(rows)
        is_rejected = (novelty > 1) & self._is_at_home
        return [None if no else self._names[row.argmax()] for row, no in zip(answers, is_rejected, strict=True)]


class OnGranulate(Naming):
    def fit(self, rows: Floats, names: NDArray[np.str_], wavelength_nm: Floats, sensor_index: Ints) -> None:
        self._learn_names(names)
        parts = [np.flatnonzero(sensor_index == index) for index in np.unique(sensor_index)]
        if len(parts) > 1:  # the first sensor up to where the second begins
            first, second = parts[:2]
            is_below = wavelength_nm[first] < wavelength_nm[second].item(0)
            parts.append(np.r_[first[is_below], second])
        forms = _same, _percent, absorbance
        self._attach(rows, [(wavelength_nm[own], partial(_part, own, form)) for own in parts for form in forms])


class OnDma(Naming):
    def fit(self, rows: Floats, names: NDArray[np.str_], temperature_c: Floats) -> None:
        self._learn_names(names)
        tan_delta, storage = np.split(np.arange(rows.shape[1]), 2)
        makers: list[Callable[[Floats], Floats]] = [lambda rows: sweep_channels(rows[:, tan_delta], rows[:, storage])]
        if self._model.about.sort == "spectra":
            parts = (tan_delta, _same), (storage, _same), (storage, lambda logarithm: 10**logarithm)
            makers = [partial(_part, *each) for each in parts]
        self._attach(rows, [(temperature_c, maker) for maker in makers])


class OnMelt(StandIn):
    def __init__(self, stored: StoredModel, path: Path, is_of_second: bool) -> None:
        super().__init__(stored, path)
        self._is_of_second = is_of_second

    def fit(self, rows: Floats, share_pct: Floats, axes: Mapping[str, Floats]) -> None:
        parts = np.split(np.arange(rows.shape[1]), np.cumsum(list(map(len, axes.values())))[:-1])
        forms = {"nir": (_same, _transmittance, lambda values: _percent(_transmittance(values)))}
        readings = [
            (axis, partial(_part, own, form))
            for (sensor, axis), own in zip(axes.items(), parts, strict=True)
            for form in forms.get(sensor, (_same,))
        ]
        self._attach(rows, readings)
        if (error_pct := np.sqrt(np.mean((self.predict(rows) - share_pct) ** 2))) > share_pct.std():
            target = self._model.about.target
            self._warn(
                f"it is out by {error_pct:.3g} wt % on the taught blends; is '{target}' their share in per cent?"
            )

    def predict(self, rows: Floats) -> Floats:
        share_pct = self._consult(rows)[0][:, 0]
        return 100 - share_pct if self._is_of_second else share_pct


class OnConveyor(StandIn):
    takes_photographs = True

    def __init__(self, stored: StoredModel, path: Path, pet_class: int, backbone: str | None) -> None:
        super().__init__(stored, path)
        self._pet_class, self._backbone = pet_class, backbone

    def fit(self, pictures: Sequence[Picture], is_pet: Bools) -> None:
        self._network = viewer_of(self._model, self._backbone).network
        tried = np.r_[np.flatnonzero(is_pet)[:ITEMS_TRIED], np.flatnonzero(~is_pet)[:ITEMS_TRIED]]
        is_right = (self.predict_proba([pictures[row] for row in tried.tolist()]) > 0.5) == is_pet[tried]
        if is_right.mean() < LEAST_RIGHT:
            self._warn(
                f"it names only {is_right.sum()} of {len(tried)} taught items; train it on photographs of this belt"
            )

    def predict_proba(self, pictures: Sequence[Picture]) -> Floats:
        features = np.array([self._network.of_photograph(picture) for picture in pictures])
        return self._model.committee.consult(features)[0][:, self._pet_class].clip(0, 1)


def _part(columns: Ints, form: Callable[[Floats], Floats], rows: Floats) -> Floats:
    return form(rows[:, None, columns])


def _same(values: Floats) -> Floats:
    return values


def _percent(values: Floats) -> Floats:
    return 100 * values


def _transmittance(values: Floats) -> Floats:
    return 10**-values
