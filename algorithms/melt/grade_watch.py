"""Telling, scan by scan, that a grade has changed."""

import math
from collections import deque
from collections.abc import Mapping

import numpy as np

from instruments.readings import Floats

RECENT_SCANS, GAP_SCANS, EARLIER_SCANS = 5, 5, 9
SHIFT_THRESHOLD = 4.7
"""The length of a signature's move, in units of its scatter, beyond that which noise gives."""
GRADE_CONFIRMATION_SCANS = 4
"""Long enough for a change of blend, which moves a signature too, to show its size."""
SHIFT_OF_BLEND, FREE_BLEND_MOVE_PCT = 1.0, 2.0
"""Each wt % that the estimate has moved beyond the second explains this much shift."""
BLEND_MOVE_SCANS, QUIET_SCANS = 40, 10


class ShiftWatch:
    """Compares a signature's last scans with those of a minute or two before, so that slow drift does not count."""

    def __init__(self) -> None:
        self._history: deque[Floats] = deque(maxlen=RECENT_SCANS + GAP_SCANS + EARLIER_SCANS)
        self._scans_missed = 0

    def shift(self, signature: Floats) -> float:
        """Above 1, it has moved. Zero until there is enough history."""
        self._scans_missed = 0 if np.isfinite(signature).all() else self._scans_missed + 1
        if not self._scans_missed:
            self._history.append(signature)
        elif self._scans_missed > GAP_SCANS:
            self._history.clear()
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
        self._shares_pct: deque[float] = deque(maxlen=BLEND_MOVE_SCANS)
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
        elif self._scans_quiet >= QUIET_SCANS:
            self.has_changed = False


def _middle(rows: Floats) -> Floats:
    """The median of an odd count, so that one bubble or cosmic ray does not count. np.median is slow on so few."""
    return np.sort(rows, axis=0)[len(rows) // 2]
