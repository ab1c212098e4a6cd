"""Each pixel's offset and dark current, and the levels that the twin takes."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hil.calibration.observed import Reading, Sensor, mean_of
from hil.calibration.parameter import Parameter, counted, estimated
from instruments.readings import Floats
from scenarios.references import linearised
from twin.physics.detector import Detector, dark_current_e_s

LEAST_EXPOSURE_RATIO = 2.0
ROUNDING = 1 / 12
"""The variance of rounding to whole counts."""


@dataclass(frozen=True, eq=False)
class Dark:
    offset_counts: Floats
    counts_s: Floats
    nonlinearity: Floats
    short: list[Reading]
    long: list[Reading]
    """Empty if all darks have about the same integration time. `counts_s` is then the twin's own."""

    @classmethod
    def of(cls, sensor: Sensor, usual_counts_s: float) -> Dark:
        darks, nonlinearity = sensor.of("dark"), np.array(sensor.info.nonlinearity)
        shortest_s, longest_s = (extreme(each.integration_s for each in darks) for extreme in (min, max))
        short = [each for each in darks if each.integration_s == shortest_s]
        long = [each for each in darks if each.integration_s == longest_s >= LEAST_EXPOSURE_RATIO * shortest_s]
        low = mean_of([each.counts for each in short])
        if not long:
            return cls(low - usual_counts_s * shortest_s, np.full(len(low), usual_counts_s), nonlinearity, short, [])
        high = mean_of([each.counts for each in long])
        counts_s = linearised(high - low, nonlinearity) / (longest_s - shortest_s)
        counts_s = np.where(np.isnan(counts_s), np.nanmean(counts_s), counts_s)
        offset = np.where(np.isnan(low), high - counts_s * longest_s, low - counts_s * shortest_s)
        return cls(offset, counts_s, nonlinearity, short, long)

    def above_offset(self, reading: Reading) -> Floats:
        return linearised(reading.counts - self.offset_counts, self.nonlinearity)

    def light_counts_s(self, reading: Reading) -> Floats:
        return self.above_offset(reading) / reading.integration_s - self.counts_s

    def mean_light_counts_s(self, readings: list[Reading]) -> Floats:
        return mean_of([self.light_counts_s(reading) for reading in readings])


def usual_counts_s(detector: Detector, temperature_c: float) -> float:
    """Of the mean pixel."""
    return dark_current_e_s(detector, temperature_c) * detector.counts_per_e * _mean_over_median(detector)


def noise_variance(detector: Detector, level_counts: Any, averages: Any) -> Any:
    """Of a pixel that reads this far above its offset."""
    return (detector.read_noise_counts**2 + level_counts * detector.counts_per_e) / averages + ROUNDING


def fit_dark(role: str, dark: Dark, detector: Detector, drift_k: float) -> list[Parameter]:
    """`detector` has the fitted noise. The current is that at the temperature of the measurement."""
    offset = float(np.nanmean(dark.offset_counts)) - detector.odd_pixel_offset_counts / 2
    low_sigma, high_sigma = (_level_sigma(group, dark, detector) for group in (dark.short, dark.long or dark.short))
    short_s, counts_s = dark.short[0].integration_s, float(dark.counts_s.mean())
    span_s = dark.long[0].integration_s - short_s if dark.long else math.nan
    rate_sigma = math.hypot(low_sigma, high_sigma) / span_s if dark.long else counts_s
    # The twin's pixels have offsets of their own, so its mean is not quite its key.
    pattern_sigma = float(np.nanstd(dark.offset_counts)) / math.sqrt(detector.pixel_count)
    level = estimated(
        f"{role}.offset_counts",
        offset,
        math.hypot(low_sigma, rate_sigma * short_s, pattern_sigma),
        f"{counted(len(dark.short + dark.long), 'dark')}, taken back to no exposure",
        "the darks disagree, or are too long to show the level without dark current",
    )
    keys = f"{role}.dark_current_e_s", f"{role}.pixel_dark_spread"
    if not dark.long:
        why_not = f"it needs darks whose integration times differ {LEAST_EXPOSURE_RATIO:g}-fold or more"
        return [level, *(Parameter(key, why_not=why_not) for key in keys)]

    unclear = "the dark does not rise clearly enough with the integration time"
    noise = sum(_variance(group, dark, detector) for group in (dark.short, dark.long)) / span_s**2
    spread = Parameter(keys[1], why_not=unclear)
    if counts_s > 0 and (own := float(dark.counts_s.var()) - noise) > 0:
        relative = math.hypot((2 * detector.pixel_count) ** -0.5, 0.1 * noise / own, rate_sigma / counts_s)
        value = math.sqrt(math.log1p(own / counts_s**2))
        spread = estimated(keys[1], value, relative * value, "the pixels' dark currents", unclear)
    detector = replace(detector, pixel_dark_spread=spread.value or detector.pixel_dark_spread)
    # A run sees the temperature of its own hour, and not the mean of all hours.
    wander = drift_k * math.log(2) / detector.dark_doubling_k
    relative = math.hypot(wander, detector.pixel_dark_spread / math.sqrt(detector.pixel_count))
    per_count = 1 / detector.counts_per_e / _mean_over_median(detector)
    sigma = math.hypot(rate_sigma, relative * counts_s)
    basis = f"{counts_s:.4g} counts/s in the mean pixel, from short and long darks"
    return [level, estimated(keys[0], counts_s * per_count, sigma * per_count, basis, unclear), spread]


def _mean_over_median(detector: Detector) -> float:
    return math.exp(detector.pixel_dark_spread**2 / 2)


def _variance(group: list[Reading], dark: Dark, detector: Detector) -> float:
    """Of one pixel's mean over these darks, from the noise alone."""
    level_counts = max(float(dark.counts_s.mean()), 0) * group[0].integration_s
    return sum(noise_variance(detector, level_counts, each.averages) for each in group) / len(group) ** 2


def _level_sigma(group: list[Reading], dark: Dark, detector: Detector) -> float:
    """A lone dark is taken to be as unsteady as the repeated ones."""
    repeated = group if len(group) > 1 else max(dark.short, dark.long, key=len)
    levels = [float(np.nanmean(each.counts)) for each in repeated]
    scatter = float(np.var(levels, ddof=1)) / len(group) if len(levels) > 1 else 0
    return math.sqrt(scatter + _variance(group, dark, detector) / detector.pixel_count)
