"""Slow drift."""

from collections.abc import Sequence

import numpy as np

from instruments.readings import Floats


class Drift:
    """A smooth random function of time with unit variance. Its value does not depend on who has asked when."""

    def __init__(self, rng: np.random.Generator, shortest_s: float, longest_s: float) -> None:
        period_s = np.geomspace(shortest_s, longest_s, 12) * rng.uniform(0.85, 1.15, 12)
        self.rate_rad_s = 2 * np.pi / period_s
        self.phase_rad = rng.uniform(0, 2 * np.pi, 12)
        self.amplitude = np.sqrt(2 * period_s / period_s.sum())  # a random walk's spectrum

    def at(self, time_s: float) -> float:
        return float(self.amplitude @ np.sin(self.rate_rad_s * time_s + self.phase_rad))


class Drifts:
    """Several, at the cost of one."""

    def __init__(self, drifts: Sequence[Drift]) -> None:
        terms = np.array([(each.amplitude, each.rate_rad_s, each.phase_rad) for each in drifts])
        self._amplitude, self._rate_rad_s, self._phase_rad = terms.swapaxes(0, 1).copy()

    def at(self, time_s: float) -> Floats:
        return np.vecdot(self._amplitude, np.sin(self._rate_rad_s * time_s + self._phase_rad))
