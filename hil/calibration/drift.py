"""The size of a slow drift, from how far it moves between readings."""

import math

import numpy as np
from numpy.typing import ArrayLike

from hil.calibration.parameter import Fits, Parameter, estimated
from scenarios.scoring import Plot, Series
from twin.physics.drift import Drift

LEAST_READINGS, MOST_READINGS = 6, 150
TRIALS = 200
WIDEST = 0.35
"""Wider than for other values: a run holds few of the periods in which a drift repeats."""


def fit_drift(
    key: str, times_s: ArrayLike, values: ArrayLike, noise: float, periods_s: tuple[float, float], what: str, unit: str
) -> Fits:
    """`values` are in the key's unit, each with this standard `noise`.

    A run is shorter than the slowest period, so its own spread would be too small. The twin's drift is drawn many
    times at the same moments, which gives both the factor from steps to spread and the scatter of that factor.
    """
    times_s, values = np.asarray(times_s, float), np.asarray(values, float)
    if (count := int(np.isfinite(times_s + values).sum())) < LEAST_READINGS:
        return Fits([Parameter(key, why_not=f"it needs {LEAST_READINGS} {what} with their times, and has {count}")])
    kept = np.flatnonzero(np.isfinite(times_s + values))[:: math.ceil(count / MOST_READINGS)]
    times_s, values, rng = times_s[kept], values[kept], np.random.default_rng(0)
    trials = np.array([list(map(Drift(rng, *periods_s).at, times_s)) for _ in range(TRIALS)])
    expected = (np.diff(trials) ** 2).mean(axis=0)

    def size(series: ArrayLike) -> ArrayLike:
        return np.sqrt(((np.diff(series) ** 2 - 2 * noise**2) / expected).mean(axis=-1).clip(0))

    spread = float(np.asarray(size(values)))
    again = np.asarray(size(spread * trials + noise * rng.standard_normal(trials.shape)))
    basis = f"the steps between {len(values)} {what} over {np.ptp(times_s) / 60:.0f} min"
    parameter = estimated(key, spread, float(again.std()), basis, f"too few {what}, or too steady ones", WIDEST)
    series = [Series("measured", times_s / 60, values - values.mean(), "points")]
    if parameter.is_determined:
        twins = spread * (trials[:3] - trials[:3].mean(axis=1, keepdims=True))
        series += [Series("twin, three seeds", times_s / 60, each, "dashed", 7) for each in twins]
    caption = f"From the {what}. The twin's drift is random, so it can match in size but not in course."
    return Fits([parameter], [Plot(key, caption, (), "Time (min)", f"Change ({unit})", series)])
