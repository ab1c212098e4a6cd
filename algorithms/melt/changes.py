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
SECONDED_AT, BEYOND_DOUBT_AT = 0.6, 1.25
"""Of the tolerance. A real change moves every sensor, and a drifting sensor moves only itself."""
SENSOR_MEMORY = 0.9
OFFSET_SCANS = 600
CLEARED_AT = 0.85
"""Of the tolerance, about a target."""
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
        move = _middle(history[-RECENT_SCANS:]) - _middle(history[:EARLIER_SCANS])
        # A grade that fluoresces, or a turbid blend, can be noisier than the calibration was.
        noise = max(float(_middle(np.square(np.diff(history, axis=0)).mean(axis=1))) / 2, 1)
        by_noise = len(move) * math.pi / 2 * (1 / RECENT_SCANS + 1 / EARLIER_SCANS)
        return math.sqrt(max(float(move @ move) / noise - by_noise, 0)) / SHIFT_THRESHOLD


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
        self.level_pct = math.nan if target_pct is None else target_pct
        self._tolerance_pct = tolerance_pct
        self._has_target = target_pct is not None
        self._recent_pct: deque[float] = deque(maxlen=2 * LEVEL_SCANS)
        self._offsets_pct = self._lately_pct = np.zeros(1)
        self._offset_scans = self._level_scans = self._scans_out = self._scans_alarmed = 0

    def add(self, share_pct: float, by_sensor_pct: Sequence[float], has_new_grade: bool) -> None:
        """A sensor that was left out gives NaN. A new grade reads a little differently, so it is learnt anew."""
        if math.isnan(share_pct):
            return
        if has_new_grade:
            self._offset_scans, self._level_scans = (
                min(self._offset_scans, LEVEL_SCANS),
                min(self._level_scans, LEVEL_SCANS),
            )
        self._recent_pct.append(share_pct := self._levelled(share_pct, np.array(by_sensor_pct)))
        off = (share_pct - self.level_pct) / self._tolerance_pct
        step = (share_pct - self._recent_pct[-min(STEP_SCANS, len(self._recent_pct))]) / self._tolerance_pct
        has_stepped = abs(step) > STEP_AT and step * off > 0 and not has_new_grade
        is_doubted = (np.sign(off) * (self._lately_pct - self.level_pct) < SECONDED_AT * self._tolerance_pct).any()
        is_out = has_stepped or abs(off) > (BEYOND_DOUBT_AT if is_doubted else 1)
        self._scans_out = (self._scans_out + 1) * bool(is_out)

        if self.has_changed:
            self._settle()
        elif self._scans_out >= OUT_OF_TOLERANCE_SCANS and len(self._recent_pct) > RECENT_SCANS:
            self.has_changed, self._scans_alarmed = True, 0
        elif not self._has_target and self._level_scans < LEARNING_SCANS:
            self._level_scans += 1
            self.level_pct = (
                self.level_pct + off * self._tolerance_pct / self._level_scans if self._level_scans > 1 else share_pct
            )

    def _levelled(self, share_pct: float, by_sensor_pct: Floats) -> float:
        """Each sensor reads a little off the fused estimate. That is taken out, or losing one would be a step."""
        if np.isfinite(by_sensor_pct).all():
            self._offset_scans = min(self._offset_scans + 1, OFFSET_SCANS)
            self._offsets_pct = self._offsets_pct + (by_sensor_pct - share_pct - self._offsets_pct) / self._offset_scans
        else:
            share_pct -= float(np.sum(self._offsets_pct * np.isfinite(by_sensor_pct)))
        now_pct = np.nan_to_num(by_sensor_pct - self._offsets_pct, nan=share_pct)
        self._lately_pct = (
            SENSOR_MEMORY * self._lately_pct + (1 - SENSOR_MEMORY) * now_pct if self._recent_pct else now_pct
        )
        return share_pct

    def _settle(self) -> None:
        self._scans_alarmed += 1
        if self._scans_alarmed < SETTLING_SCANS:
            return
        before_pct, now_pct = np.reshape(self._recent_pct, (2, LEVEL_SCANS)).mean(axis=1)
        if self._has_target:
            self.has_changed = bool(self._scans_out or abs(now_pct - self.level_pct) > CLEARED_AT * self._tolerance_pct)
        elif abs(now_pct - before_pct) < SETTLED_WITHIN * self._tolerance_pct or self._scans_alarmed > LEARNING_SCANS:
            self.has_changed, self.level_pct, self._scans_out = False, float(now_pct), 0
            self._offset_scans = self._level_scans = LEVEL_SCANS


def _middle(rows: Floats) -> Floats:
    """The median of an odd count, so that one bubble or cosmic ray does not count. np.median is slow on so few."""
    return np.sort(rows, axis=0)[len(rows) // 2]
