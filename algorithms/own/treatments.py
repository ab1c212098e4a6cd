"""The ways of preprocessing a row that the search tries."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from algorithms.preprocessing import absorbance, savitzky_golay_taps
from instruments.readings import Floats

Stretches = tuple[int, ...]
"""The lengths of a row's unbroken parts. No filter reaches from one into the next."""

NARROW_POINTS = 9
WIDE_SHARE, WIDE_POINTS = 1 / 30, (15, 61)
LEAST_SCALE = 0.05
"""Of the mean spread. Autoscaling must not blow up a point that hardly varies."""


@dataclass(frozen=True)
class Treatment:
    """The steps, in the order in which they are taken."""

    logarithm: bool = False
    snv_first: bool = False
    window: int = 0
    derivative: int = 0
    snv_last: bool = False
    autoscale: bool = False

    def __str__(self) -> str:
        filtered = f"{('smoothing', 'first derivative', 'second derivative')[self.derivative]} ({self.window} points)"
        steps = "log(1/x)", "SNV", filtered, "SNV", "autoscaling"
        taken = self.logarithm, self.snv_first, self.window, self.snv_last, self.autoscale
        return ", ".join(step for step, is_taken in zip(steps, taken, strict=True) if is_taken) or "as measured"

    def apply(self, rows: Floats, stretches: Stretches) -> Floats:
        """Every step that needs no other row."""
        rows = absorbance(rows) if self.logarithm else rows
        rows = _snv(rows) if self.snv_first else rows
        rows = rows @ _filter(stretches, self.window, self.derivative) if self.window else rows
        return _snv(rows) if self.snv_last else rows


class Space:
    """Treated rows, centred and scaled so that the landmarks have a mean squared length of one."""

    def __init__(self, treatment: Treatment, stretches: Stretches, landmarks: Floats) -> None:
        self.treatment = treatment
        self._stretches = stretches
        treated = treatment.apply(landmarks, stretches)
        self._centre, spread = treated.mean(axis=0), treated.std(axis=0)
        scale = np.maximum(spread, LEAST_SCALE * spread.mean()) if treatment.autoscale and spread.any() else 1.0
        self._scale = scale * (np.linalg.norm(spread / scale) or 1.0)
        self.landmarks = (treated - self._centre) / self._scale

    def of(self, rows: Floats) -> Floats:
        return (self.treatment.apply(rows, self._stretches) - self._centre) / self._scale


def usual_treatments(rows: Floats, stretches: Stretches | None) -> list[Treatment]:
    """Without `stretches` the columns have no order, so nothing is filtered."""
    plain = [Treatment(), Treatment(autoscale=True), Treatment(snv_last=True)]
    if stretches and max(stretches) >= 2 * NARROW_POINTS:
        wide = _wide_window(stretches)
        plain += [
            Treatment(window=NARROW_POINTS, derivative=1, snv_last=True),
            Treatment(window=wide, derivative=1, snv_last=True),
            Treatment(window=wide, derivative=2, snv_last=True),
            Treatment(window=wide, derivative=1),
            Treatment(snv_first=True, window=wide, derivative=1),
            Treatment(snv_first=True, window=wide, derivative=2),
        ]
    has_logarithm = stretches and _is_positive(rows)
    return plain + [replace(each, logarithm=True) for each in plain if has_logarithm]


def shapes(rows: Floats, stretches: Stretches | None) -> Floats:
    """The bands alone, without level, slope or scale: for telling which rows are alike, whatever their labels."""
    if not stretches or max(stretches) < 2 * NARROW_POINTS:
        return Space(Treatment(autoscale=True), (rows.shape[1],), rows).landmarks
    return Treatment(_is_positive(rows), False, _wide_window(stretches), 2, True).apply(rows, stretches)


def _wide_window(stretches: Stretches) -> int:
    return int(np.clip(max(stretches) * WIDE_SHARE, *WIDE_POINTS)) | 1


def _is_positive(rows: Floats) -> bool:
    return bool((rows > 0).mean() > 0.999)


def _snv(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / rows.shape[1])[:, None]
    return centred / np.where(spread > 0, spread, 1)


@lru_cache(16)
def _filter(stretches: Stretches, window: int, derivative: int) -> sparse.csr_array:
    blocks = []
    for length in stretches:
        if (width := min(window, length - (length + 1) % 2)) < 3:
            blocks.append(sparse.eye_array(length) * (derivative == 0))
            continue
        points, weights = savitzky_golay_taps(np.zeros(length, int), width, 2, derivative)
        blocks.append(sparse.coo_array((weights.ravel(), (points.ravel(), np.arange(length).repeat(width)))))
    return sparse.block_diag(blocks, "csr")
