"""Telling, scan by scan, that the blend has left its tolerance."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from instruments.readings import Floats

OUT_OF_TOLERANCE_SCANS, LEAST_SCANS = 2, 5
SECONDED_AT, BEYOND_DOUBT_AT = 0.5, 1.25
"""Of the tolerance. A real change moves every sensor, and a drifting sensor moves only itself."""
SENSOR_MEMORY = 0.8
OFFSET_SCANS = 600
"""Over which each sensor's usual distance from the fused estimate is averaged."""
CLEARED_AT = 0.85
"""Of the tolerance, about a target."""
STEP_AT, STEP_SCANS = 0.75, 8
"""Of the tolerance, within that many scans. No sensor drifts so fast, and the rest of such a step is still to come."""
LEVEL_SCANS, SETTLING_SCANS, LEARNING_SCANS = 10, 40, 100
SETTLED_WITHIN = 0.1
"""Of the tolerance, between two levels in a row."""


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
            self._offset_scans = min(self._offset_scans, LEVEL_SCANS)
            self._level_scans = min(self._level_scans, LEVEL_SCANS)
        self._recent_pct.append(share_pct := self._levelled(share_pct, np.array(by_sensor_pct)))
        off = (share_pct - self.level_pct) / self._tolerance_pct
        step = (share_pct - self._recent_pct[-min(STEP_SCANS, len(self._recent_pct))]) / self._tolerance_pct
        has_stepped = abs(step) > STEP_AT and step * off > 0 and not has_new_grade
        is_doubted = (np.sign(off) * (self._lately_pct - self.level_pct) < SECONDED_AT * self._tolerance_pct).any()
        is_out = has_stepped or abs(off) > (BEYOND_DOUBT_AT if is_doubted else 1)
        self._scans_out = (self._scans_out + 1) * bool(is_out)

        if self.has_changed:
            self._settle()
        elif self._scans_out >= OUT_OF_TOLERANCE_SCANS and len(self._recent_pct) > LEAST_SCANS:
            self.has_changed, self._scans_alarmed = True, 0
        elif not self._has_target and self._level_scans < LEARNING_SCANS:
            self._level_scans += 1
            so_far_pct = self.level_pct if self._level_scans > 1 else share_pct
            self.level_pct = so_far_pct + (share_pct - so_far_pct) / self._level_scans

    def _levelled(self, share_pct: float, by_sensor_pct: Floats) -> float:
        """Each sensor reads a little off the fused estimate. That is taken out, or losing one would be a step."""
        if np.isfinite(by_sensor_pct).all():
            self._offset_scans = min(self._offset_scans + 1, OFFSET_SCANS)
            self._offsets_pct = self._offsets_pct + (by_sensor_pct - share_pct - self._offsets_pct) / self._offset_scans
        else:
            share_pct -= float(np.sum(self._offsets_pct * np.isfinite(by_sensor_pct)))
        now_pct = np.nan_to_num(by_sensor_pct - self._offsets_pct, nan=share_pct)
        memory = SENSOR_MEMORY if self._recent_pct else 0
        self._lately_pct = memory * self._lately_pct + (1 - memory) * now_pct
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
