"""Deciding, scan by scan, whether one granulate is left in another."""

from collections import deque
from statistics import fmean, stdev

from algorithms.granulate.analysis import GaugeError
from scenarios.granulate.settings import GranulateSettings

WINDOW_SCANS = 45
"""A scan sees about sixty pellets, so these hold some 54 of a 2 % residue: enough to count."""
CLEAN_MARGIN = 1.5
"""Standard errors that must fit between the threshold and each of the two limits."""
LEAST_RECOGNISED = 0.8
FOUND_MARGIN = 2.5
FEWEST_SCANS_FOR_SPREAD = 5


class ResidueWatch:
    """`error` is None for a method that does not know its own. Its scatter is used, and it is never refused."""

    def __init__(self, error: GaugeError | None, settings: GranulateSettings) -> None:
        self.is_clean = self.is_found = False
        self._error = error
        self._dirty = settings.dirty_above_pct / 100
        self._threshold = (settings.clean_below_pct + settings.dirty_above_pct) / 200
        self.most_error = (settings.dirty_above_pct - settings.clean_below_pct) / 200 / CLEAN_MARGIN
        self._shares: deque[float] = deque(maxlen=WINDOW_SCANS)
        self._recognised: deque[bool] = deque(maxlen=WINDOW_SCANS)
        self._count, self._total = 0, 0.0

    @property
    def expected_error(self) -> float:
        return self._error.of_mean(WINDOW_SCANS) if self._error else 0.0

    @property
    def is_refused(self) -> bool:
        return not self.expected_error <= self.most_error

    @property
    def recent_share(self) -> float:
        return fmean(self._shares)

    def add(self, share: float, is_new_material: bool) -> None:
        self._shares.append(share)
        self._recognised.append(is_new_material)
        self._count += 1
        self._total += share
        # The gauge sees only the old material, so a wrong feed could read as clean unless it is recognised too.
        is_settled = len(self._shares) == WINDOW_SCANS and fmean(self._recognised) >= LEAST_RECOGNISED
        limit = self._dirty if self.is_clean else self._threshold
        self.is_clean = is_settled and not self.is_refused and self.recent_share < limit
        if error := self._error or self._scatter():
            self.is_found |= self._total / self._count > FOUND_MARGIN * error.of_mean(self._count)

    def _scatter(self) -> GaugeError | None:
        return GaugeError(0, stdev(self._shares)) if self._count >= FEWEST_SCANS_FOR_SPREAD else None
