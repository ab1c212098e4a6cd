"""Telling, scan by scan, that the blend or a grade has changed."""

import math
from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np

from instruments.readings import Floats

RECENT_SCANS, GAP_SCANS, EARLIER_SCANS = 5, 12, 15
SHIFT_THRESHOLD = 6.0
"""The length of a signature's move, in units of its scatter, beyond that which noise gives."""
GRADE_CONFIRMATION_SCANS = 6
"""Long enough for a change of blend, which moves a signature too, to show its size."""
SHIFT_OF_BLEND, FREE_BLEND_MOVE_PCT = 1.5, 1.5
"""Each wt % that the estimate has moved beyond the second explains this much shift."""

OUT_OF_TOLERANCE_SCANS = 2
SECONDED_AT, BEYOND_DOUBT_AT = 0.5, 1.5
"""Of the tolerance. A real change moves every sensor, and a drifting sensor moves only itself."""
SENSOR_MEMORY = 0.6
STEP_AT, STEP_SCANS = 0.8, 8
"""Of the tolerance, within that many scans. No sensor drifts so fast, and the rest of such a step is still to come."""
LEVEL_SCANS, SETTLING_SCANS, LEARNING_SCANS = 10, 40, 100
SETTLED_WITHIN = 0.1
"""Of the tolerance, between two levels in a row."""


class ShiftWatch:
    """Compares a signature's last scans with those of a few minutes before, so that slow drift does not count."""

    def __init__(self) -> None:
        self._history: deque[Floats] = deque(maxlen=RECENT_SCANS + GAP_SCANS + EARLIER_SCANS)

    def forget(self) -> None:
        self._history.clear()

    def shift(self, signature: Floats) -> float:
        """Above 1, it has moved. Zero until there is enough history."""
        if np.isfinite(signature).all():
            self._history.append(signature)
        else:
            self.forget()
        if len(self._history) != self._history.maxlen:
            return 0.0
        history = np.array(self._history)
        # The middle of the recent scans, so that one bubble or cosmic ray does not count.
        move = np.sort(history[-RECENT_SCANS:], axis=0)[RECENT_SCANS // 2] - history[:EARLIER_SCANS].mean(axis=0)
        # A grade that fluoresces, or a turbid blend, can be noisier than the calibration was.
        noise = max(np.median(np.square(np.diff(history, axis=0)).mean(axis=1)) / 2, 1)
        by_noise = len(move) * (math.pi / 2 / RECENT_SCANS + 1 / EARLIER_SCANS)
        return math.sqrt(max(move @ move / noise - by_noise, 0)) / SHIFT_THRESHOLD


class GradeWatch:
    """A grade has changed when a sensor's signature moves by more than the move of the blend explains."""

    def __init__(self) -> None:
        self.has_changed = False
        self.shift = 0.0
        self._shifts: dict[str, ShiftWatch] = {}
        self._shares_pct: deque[float] = deque(maxlen=SETTLING_SCANS)
        self._scans_shifted = self._scans_quiet = 0

    def add(self, share_pct: float, signatures: Mapping[str, Floats]) -> None:
        shifts = [self._shifts.setdefault(name, ShiftWatch()).shift(values) for name, values in signatures.items()]
        if math.isfinite(share_pct):
            self._shares_pct.append(share_pct)
        moved_pct = max(self._shares_pct, default=0) - min(self._shares_pct, default=0)
        self.shift = max(shifts, default=0) / (1 + SHIFT_OF_BLEND * max(moved_pct - FREE_BLEND_MOVE_PCT, 0))
        self._scans_shifted = (self._scans_shifted + 1) * (self.shift > 1)
        self._scans_quiet = (self._scans_quiet + 1) * (max(shifts, default=0) < 1)
        if self._scans_shifted >= GRADE_CONFIRMATION_SCANS:
            self.has_changed = True
        elif self._scans_quiet >= LEVEL_SCANS:
            self.has_changed = False


class BlendWatch:
    """An alarm holds until the estimate has settled. That level is then the blend's, unless there is a target."""

    def __init__(self, tolerance_pct: float, target_pct: float | None) -> None:
        self.has_changed = False
        self._tolerance_pct = tolerance_pct
        self._target_pct = target_pct
        self._recent: deque[Floats] = deque(maxlen=2 * LEVEL_SCANS)
        self._lately = self._level = np.array([math.nan])
        self._scans_learnt = self._scans_out = self._scans_alarmed = 0

    @property
    def level_pct(self) -> float:
        return float(self._level[0]) if self._target_pct is None else self._target_pct

    def add(self, share_pct: float, by_sensor_pct: Sequence[float], has_new_grade: bool) -> None:
        """A sensor that was left out gives NaN. A new grade reads a little differently, so its level is learnt anew."""
        if math.isnan(share_pct):
            return
        self._recent.append(now := np.array([share_pct, *by_sensor_pct]))
        self._lately = np.where(np.isnan(self._lately), now, SENSOR_MEMORY * self._lately + (1 - SENSOR_MEMORY) * now)
        level = self._level if self._target_pct is None else np.array([self._target_pct])
        off = (share_pct - level[0]) / self._tolerance_pct
        is_doubted = (np.sign(off) * (self._lately - level)[1:] < SECONDED_AT * self._tolerance_pct).any()
        step = (share_pct - self._recent[-min(STEP_SCANS, len(self._recent))][0]) / self._tolerance_pct
        has_stepped = abs(step) > STEP_AT and np.sign(step) * off > SECONDED_AT and not has_new_grade
        self._scans_out = (self._scans_out + 1) * bool(has_stepped or abs(off) > (BEYOND_DOUBT_AT if is_doubted else 1))

        if self.has_changed:
            self._settle(abs(off))
        elif self._scans_out >= OUT_OF_TOLERANCE_SCANS and self._scans_learnt >= RECENT_SCANS:
            self.has_changed, self._scans_alarmed = True, 0
        elif has_new_grade:
            self._scans_learnt = min(self._scans_learnt, LEVEL_SCANS)
            self._learn(now)
        elif self._scans_learnt < LEARNING_SCANS:
            self._learn(now)

    def _learn(self, now: Floats) -> None:
        self._scans_learnt += 1
        level = np.where(np.isnan(self._level), now, self._level)
        self._level = level + np.nan_to_num(now - level) / self._scans_learnt

    def _settle(self, off: float) -> None:
        self._scans_alarmed += 1
        if self._scans_alarmed < SETTLING_SCANS:
            return
        before, level = np.reshape(self._recent, (2, LEVEL_SCANS, -1)).mean(axis=1)
        is_still = abs(level[0] - before[0]) < SETTLED_WITHIN * self._tolerance_pct
        if self._target_pct is not None:
            self.has_changed = off > SECONDED_AT
        elif is_still or self._scans_alarmed > LEARNING_SCANS:
            self.has_changed, self._level, self._scans_learnt, self._scans_out = False, level, LEVEL_SCANS, 0
