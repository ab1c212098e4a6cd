"""Averaging the estimates of a steady blend, without lagging behind one that moves."""

import math

from algorithms.melt.estimation import Z_95

WANDER = 0.08
"""How far a steady blend is taken to move in a scan, against a scan's noise. This averages about 25 scans."""
TREND_MEMORY = 0.6
MOVING_ABOVE_SIGMAS = 4.5


class Smoother:
    """A Kalman filter that forgets its past once the last few scans agree that the blend has moved."""

    def __init__(self) -> None:
        self._share_pct = math.nan
        self._variance = self._trend_pct = 0.0

    def add(self, share_pct: float, half_width_pct: float, noise_pct: float) -> tuple[float, float]:
        """The share and its half-width. An estimate that does not state its noise passes unchanged."""
        if math.isnan(noise_pct + self._share_pct):
            self._share_pct, self._variance, self._trend_pct = share_pct + 0 * noise_pct, noise_pct**2, 0
            return share_pct, half_width_pct
        surprise_pct = share_pct - self._share_pct
        self._trend_pct = TREND_MEMORY * self._trend_pct + (1 - TREND_MEMORY) * surprise_pct
        trend_sigma_pct = noise_pct * math.sqrt((1 - TREND_MEMORY) / (1 + TREND_MEMORY))
        self._variance += (WANDER * noise_pct) ** 2
        if abs(self._trend_pct) > MOVING_ABOVE_SIGMAS * trend_sigma_pct:
            self._variance += surprise_pct**2
            self._trend_pct = math.copysign(MOVING_ABOVE_SIGMAS * trend_sigma_pct, self._trend_pct)
        gain = self._variance / (self._variance + noise_pct**2)
        self._share_pct += gain * surprise_pct
        self._variance *= 1 - gain
        return self._share_pct, math.sqrt(max(half_width_pct**2 - Z_95**2 * (noise_pct**2 - self._variance), 0))
