"""Telling, scan by scan, that the blend or a grade has changed."""

import math
from collections import deque
from collections.abc import Mapping

import numpy as np

from instruments.readings import Floats

RECENT_SCANS, GAP_SCANS, EARLIER_SCANS = 5, 12, 15
SHIFT_THRESHOLD = 6.0
"""The length of a signature's move, in units of its scatter, beyond that which noise gives."""
OUT_OF_TOLERANCE_SCANS = 2
GRADE_CONFIRMATION_SCANS = 6
"""Long enough for a change of blend, which moves a signature too, to show itself first."""
LEVEL_SCANS, LEAST_SETTLING_SCANS = 10, 40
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


class ChangeWatch:
    """Each alarm holds until the estimate has settled. That level is then the blend's, unless there is a target."""

    def __init__(self, tolerance_pct: float, target_pct: float | None) -> None:
        self.blend_has_changed = self.grade_has_changed = False
        self.level_pct = target_pct
        self.shift = 0.0
        self._tolerance_pct = tolerance_pct
        self._has_target = target_pct is not None
        self._shares_pct: deque[float] = deque(maxlen=2 * LEVEL_SCANS)
        self._shifts: dict[str, ShiftWatch] = {}
        self._scans_out = self._scans_shifted = self._scans_since_alarm = 0

    def add(self, share_pct: float, signatures: Mapping[str, Floats]) -> None:
        shifts = [self._shifts.setdefault(name, ShiftWatch()).shift(values) for name, values in signatures.items()]
        self.shift = max(shifts, default=0)
        if math.isnan(share_pct):
            return
        self._shares_pct.append(share_pct)
        self._scans_since_alarm += 1
        if self.level_pct is None:
            self.level_pct = self._last_level_pct() if len(self._shares_pct) >= RECENT_SCANS else None
            return

        self._scans_out = (self._scans_out + 1) * (abs(share_pct - self.level_pct) > self._tolerance_pct)
        self._scans_shifted = (self._scans_shifted + 1) * (self.shift > 1)
        if self._scans_out >= OUT_OF_TOLERANCE_SCANS and not self.blend_has_changed:
            self.blend_has_changed, self._scans_since_alarm = True, 0
        elif self.blend_has_changed or self.grade_has_changed:
            self._settle()
        elif self._scans_shifted >= GRADE_CONFIRMATION_SCANS:
            self.grade_has_changed, self._scans_since_alarm = True, 0

    def _settle(self) -> None:
        if self._scans_since_alarm < LEAST_SETTLING_SCANS or self.shift > 1:
            return
        before_pct, level_pct = np.median(list(self._shares_pct)[:LEVEL_SCANS]), self._last_level_pct()
        if (
            abs(level_pct - before_pct) < SETTLED_WITHIN * self._tolerance_pct
            or self._scans_since_alarm > 3 * LEAST_SETTLING_SCANS
        ):
            self.grade_has_changed = False
            self.blend_has_changed = self._has_target and self._scans_out > 0
            if not self._has_target:
                self.level_pct, self._scans_out = level_pct, 0

    def _last_level_pct(self) -> float:
        return float(np.median(list(self._shares_pct)[-LEVEL_SCANS:]))
