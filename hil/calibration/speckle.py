"""The resolution, from how alike the speckle of a moving melt is in neighbouring pixels.

Speckle is finer than any line shape, so it needs no reference material. It serves where the bands are too broad.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hil.calibration.dark import Dark, noise_variance
from hil.calibration.observed import Sensor
from hil.calibration.parameter import Parameter, estimated
from instruments.readings import Floats, Ints
from twin.physics.detector import Detector, line_shape

MOST_PAIRS, LEAST_PAIRS = 300, 20
FAR_PIXELS = 6
LEAST_SPECKLE = 3.0
"""Its variance against the detector's."""
SHAPE_ERROR = 0.03
"""Assumed: a real line is not quite Gaussian."""


def fit_speckle(sensor: Sensor, dark: Dark, detector: Detector, grid_nm: Floats) -> Parameter:
    key, used = f"{sensor.role}.fwhm_nm", sensor.used
    scans = [each for each in sensor.of("sample") if each.feed and sensor.is_recorded]
    ratios = []
    for pair in [each for each in pairwise(scans) if each[0].feed == each[1].feed][: 2 * MOST_PAIRS : 2]:
        light = np.array([dark.light_counts_s(each)[used] * each.integration_s for each in pair])
        if not (light > 0).all():
            continue
        noise = noise_variance(detector, light, [[each.averages] for each in pair])
        floor = 2 * (noise / light**2).sum(axis=0).mean()
        change = np.log(light[0] / light[1])
        near, far = (np.mean((change[lag:] - change[:-lag]) ** 2) - floor for lag in (1, FAR_PIXELS))
        if far > LEAST_SPECKLE * floor:
            ratios.append(near / far)
    if len(ratios) < LEAST_PAIRS:
        return Parameter(key, why_not="the scans show too little speckle")

    widths_nm = np.geomspace(1, 15, 40) * (grid_nm[1] - grid_nm[0])
    expected = [_near_over_far(replace(detector, fwhm_nm=width_nm), grid_nm, used) for width_nm in widths_nm]
    ratio, sigma = float(np.median(ratios)), 1.25 * float(np.std(ratios)) / math.sqrt(len(ratios))
    low, value, high = np.interp([ratio + sigma, ratio, ratio - sigma], expected[::-1], widths_nm[::-1], *[np.nan] * 2)
    basis = f"the speckle in {len(ratios)} pairs of scans"
    sigma = math.hypot((high - low) / 2, SHAPE_ERROR * value)
    return estimated(key, value, sigma, basis, "the speckle is as fine as the pixels, or far coarser")


def _near_over_far(detector: Detector, grid_nm: Floats, used: Ints) -> float:
    points, weights = line_shape(replace(detector, response=((grid_nm[0], 1), (grid_nm[-1], 1))), grid_nm)
    rows = np.zeros((detector.pixel_count, len(grid_nm)))
    np.add.at(rows, (np.arange(len(rows))[:, None], points), weights)
    rows = rows[used]
    near, far = (((rows[lag:] - rows[:-lag]) ** 2).sum(axis=1).mean() for lag in (1, FAR_PIXELS))
    return float(near / far)
