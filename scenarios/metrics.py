"""Metrics, each with its count and a 95 % interval.

Repeated scans of one sample are not independent, so each observation names the sample or event that it
belongs to, and the interval counts those.
"""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from instruments.readings import Floats

_Z = NormalDist().inv_cdf(0.975)
RESAMPLES = 2000


@dataclass(frozen=True)
class Metric:
    value: float
    low: float
    high: float
    count: int
    """Independent samples or events."""
    observations: int


@dataclass(frozen=True)
class MetricKind:
    meaning: str
    counted: str
    """What the independent samples are, in the plural."""


LAB = {
    "lab.rmse_pct": MetricKind("Root mean square error of the shares in points, against the laboratory", "samples"),
    "lab.bias_pct": MetricKind("Station less laboratory in points, for the material that is furthest off", "samples"),
}
"""Of every station, once a laboratory's results are joined."""


def rate(hits: ArrayLike, samples: ArrayLike | None = None) -> Metric | None:
    """Wilson's interval, on as many observations as the spread between samples shows to be independent."""
    values = np.asarray(hits, float)
    if not len(values):
        return None
    share, (variance, count) = float(values.mean()), _variance_of_mean(values, samples)
    n = float(np.clip(share * (1 - share) / variance, count, len(values))) if variance > 1e-15 else count
    centre = (share + _Z**2 / 2 / n) / (1 + _Z**2 / n)
    half = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / 4 / n**2) / (1 + _Z**2 / n)
    return Metric(share, min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half)), count, len(values))


def mean_error(errors: ArrayLike, samples: ArrayLike | None = None) -> Metric | None:
    """The mean of values that are not negative."""
    found = signed_mean(errors, samples)
    return found and replace(found, low=max(0.0, found.low))


def signed_mean(errors: ArrayLike, samples: ArrayLike | None = None) -> Metric | None:
    """With Student's interval."""
    from scipy.special import stdtrit  # kept out of `hil check`

    values = np.asarray(errors, float)
    if not len(values):
        return None
    mean, (variance, count) = float(values.mean()), _variance_of_mean(values, samples)
    half = float(stdtrit(count - 1, 0.975)) * math.sqrt(variance) if count > 1 else math.inf
    return Metric(mean, mean - half, mean + half, count, len(values))


def root_mean_square(errors: ArrayLike, samples: ArrayLike | None = None) -> Metric | None:
    if not (squared := mean_error(np.square(np.asarray(errors)), samples)):
        return None
    return replace(squared, value=squared.value**0.5, low=squared.low**0.5, high=squared.high**0.5)


def exactly(value: SupportsFloat, count: int) -> Metric | None:
    """A tally or the worst case of this run. It estimates nothing, so its interval is itself."""
    return Metric(float(value), float(value), float(value), count, count) if count else None


def median(observed: ArrayLike) -> Metric | None:
    """The interval is from order statistics. An event that never came counts as infinity."""
    from scipy.special import bdtr

    values = np.sort(np.asarray(observed, float))
    count = len(values)
    if not count:
        return None
    outside = int((bdtr(np.arange(count), count, 0.5) <= 0.025).sum())
    low, high = (values[outside - 1], values[count - outside]) if outside else (0, math.inf)
    return Metric(float(values[count // 2]), float(low), float(high), count, count)


def ratio(numerator: ArrayLike, denominator: ArrayLike, samples: ArrayLike) -> Metric | None:
    """The ratio of two totals over the same observations, with a paired bootstrap of the samples."""
    index = np.unique(samples, return_inverse=True)[1]
    above, below = (np.bincount(index, np.asarray(values, float)) for values in (numerator, denominator))
    if not below.sum():
        return None
    draws = np.random.default_rng(0).integers(len(above), size=(RESAMPLES, len(above)))
    totals = below[draws].sum(axis=1)
    ratios = np.divide(above[draws].sum(axis=1), totals, out=np.full(RESAMPLES, np.inf), where=totals > 0)
    low, high = np.quantile(ratios, [0.025, 0.975], method="nearest")
    return Metric(float(above.sum() / below.sum()), float(low), float(high), len(above), len(index))


def _variance_of_mean(values: Floats, samples: ArrayLike | None) -> tuple[float, int]:
    index = np.arange(len(values)) if samples is None else np.unique(samples, return_inverse=True)[1]
    totals = np.bincount(index, values - values.mean())
    count = len(totals)
    return float((totals**2).sum()) / len(values) ** 2 * count / max(count - 1, 1), count


def shown(value: float) -> str:
    if math.isinf(value):
        return "unbounded"
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def with_interval(metric: Metric | None) -> str:
    if metric is None:
        return "not measured"
    if metric.low == metric.high:
        return shown(metric.value)
    return f"{shown(metric.value)} ({shown(metric.low)} to {shown(metric.high)})"


def spoken_duration(seconds: float) -> str:
    for from_s, unit_s, decimals, unit in ((864_000, 86_400, 0, "days"), (7200, 3600, 1, "h"), (300, 60, 0, "min")):
        if seconds > from_s:
            return f"{seconds / unit_s:,.{decimals}f} {unit}"
    return f"{seconds:.{int(seconds < 10)}f} s"
