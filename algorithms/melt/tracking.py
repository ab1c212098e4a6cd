"""Following a blend from scan to scan: averaging out noise and drift, without lagging behind a blend that moves."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from algorithms.melt.estimation import Z_95, Estimates

WANDER = 0.08
"""How far a steady blend is taken to move in a scan, against a scan's noise. This averages about 25 scans."""
TREND_MEMORY = 0.6
MOVING_ABOVE_SIGMAS = 4.5
DRIFT_SCANS = 600
"""A sensor's slow error is taken to be a new one after this many scans."""
DRIFT_SPAN_PCT = 15.0
"""Or once the blend has moved this far."""


class Tracked(NamedTuple):
    share_pct: float
    half_width_pct: float
    by_sensor_pct: Mapping[str, float]
    """Less each one's drift, and not smoothed. NaN for a sensor that was left out."""


class _Level:
    """A Kalman filter on one number."""

    def __init__(self) -> None:
        self.value = 0.0
        self.variance = math.inf

    def update(self, measured: float, noise_variance: float) -> None:
        gain = 1 / (1 + noise_variance / self.variance)
        self.value += gain * (measured - self.value)
        self.variance = gain * noise_variance


class Tracker:
    """The estimates of a method that states no errors pass unchanged."""

    def __init__(self) -> None:
        self._blend = _Level()
        self._drifts: dict[str, _Level] = defaultdict(_Level)
        self._trend_pct = self._moved_pct = 0.0

    def add(self, estimates: Estimates, row: int = 0) -> Tracked:
        by_sensor_pct = dict.fromkeys(estimates.opinions, math.nan)
        if math.isnan(variance := float(estimates.steady_variance[row])):
            self._blend.variance = math.inf
            return Tracked(float(estimates.share_pct[row]), math.nan, by_sensor_pct)

        share_pct = noise_variance = 0.0
        for sensor, opinion in estimates.opinions.items():
            if opinion.is_used[row]:
                drift, most, weight = self._drifts[sensor], opinion.drift_variance[row], opinion.steady_weight[row]
                renewed = 1 / DRIFT_SCANS + (self._moved_pct / DRIFT_SPAN_PCT) ** 2
                drift.variance = min(drift.variance + renewed * most, most)
                drift.update(opinion.drift_pct[row], opinion.drift_noise_variance[row])
                by_sensor_pct[sensor] = float(opinion.share_pct[row] - drift.value)
                share_pct += weight * by_sensor_pct[sensor]
                noise_variance += weight**2 * opinion.noise_variance[row]
                variance += weight**2 * drift.variance
        self._follow(share_pct, noise_variance)
        return Tracked(
            min(max(self._blend.value, 0), 100), Z_95 * math.sqrt(variance + self._blend.variance), by_sensor_pct
        )

    def _follow(self, share_pct: float, noise_variance: float) -> None:
        """The past is forgotten once the last few scans agree that the blend has moved."""
        blend, before_pct = self._blend, self._blend.value
        surprise_pct = share_pct - blend.value
        most_trend_pct = MOVING_ABOVE_SIGMAS * math.sqrt(noise_variance * (1 - TREND_MEMORY) / (1 + TREND_MEMORY))
        trend_pct = TREND_MEMORY * self._trend_pct + (1 - TREND_MEMORY) * surprise_pct * math.isfinite(blend.variance)
        self._trend_pct = min(max(trend_pct, -most_trend_pct), most_trend_pct)
        blend.variance += WANDER**2 * noise_variance + surprise_pct**2 * (abs(trend_pct) > most_trend_pct)
        blend.update(share_pct, noise_variance)
        self._moved_pct = blend.value - before_pct
