"""How wrong one sensor's curves are, from leaving each blend of the calibration out."""

from typing import NamedTuple

import numpy as np

from algorithms.melt.blend_curve import blend_means
from instruments.readings import Floats, Ints

NOISE_SMOOTHING = 0.07
"""Of the calibration's span."""
UNSEEN_DRIFT_RATIO, UNSEEN_STEADY_RATIO = 1.0, 0.3
"""A calibration of a few hours cannot show how far a sensor drifts in a shift."""
TINY = 1e-9


class ErrorModel(NamedTuple):
    noise_variance: Floats
    """Between the scans of a blend, at each share of the curve's grid."""
    drift_ratio: Floats
    """The variance between blends, over that. The next two are over it too."""
    steady_ratio: Floats
    """The same for the steady curve."""
    drift_noise_ratio: Floats
    """The variance, between scans, of the difference between the two curves."""


def bias_variance(errors: Floats, share_pct: Floats, blend: Ints) -> float:
    """Without the outermost two blends, which were extrapolated, and without what noise alone would give."""
    bias, scatter = blend_means(errors, blend)
    inner = bias[np.argsort(blend_means(share_pct, blend)[0])[1:-1]]
    return max(float(np.mean(inner**2) - np.mean(scatter**2) * len(bias) / len(errors)), 0)


def error_model(errors: Floats, steady_errors: Floats, share_pct: Floats, blend: Ints, grid_pct: Floats) -> ErrorModel:
    squared_scatter = blend_means(errors, blend)[1] ** 2 + TINY
    apart = (grid_pct.clip(share_pct.min(), share_pct.max())[:, None] - share_pct) / np.ptp(share_pct)
    nearness = np.exp(-0.5 * (apart / NOISE_SMOOTHING) ** 2)
    drift, steady = (bias_variance(each, share_pct, blend) / squared_scatter.mean() for each in (errors, steady_errors))
    drift_noise = np.mean(blend_means(errors - steady_errors, blend)[1] ** 2) / squared_scatter.mean() + TINY
    # So few blends give a rough figure, and a wrong weight would last all run. The root draws it towards one.
    ratios = np.array([drift + UNSEEN_DRIFT_RATIO, np.sqrt(steady + UNSEEN_STEADY_RATIO), drift_noise])
    return ErrorModel(nearness @ squared_scatter / nearness.sum(axis=1), *ratios)
