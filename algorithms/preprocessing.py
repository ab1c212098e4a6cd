"""Preprocessing of spectra."""

import numpy as np
from scipy.signal import savgol_filter

from instruments.readings import Floats, Ints

LEAST_REFLECTANCE = 1e-4
"""Noise can take a black band below zero, where it has no logarithm."""


def absorbance(reflectance: Floats) -> Floats:
    return -np.log10(np.maximum(reflectance, LEAST_REFLECTANCE))


def savitzky_golay_taps(sensor_index: Ints, window: int, order: int, derivative: int) -> tuple[Ints, Floats]:
    """The filter as points and weights: filtered[i] = spectrum[points[i]] @ weights[i].

    No window crosses from one sensor to the next.
    """
    here = np.arange(len(sensor_index))
    first, end = (
        np.searchsorted(sensor_index, sensor_index),
        np.searchsorted(sensor_index, sensor_index, "right"),
    )
    start = np.clip(here - window // 2, first, end - window)
    weights_by_position = savgol_filter(np.eye(window), window, order, deriv=derivative, axis=0)
    return start[:, None] + np.arange(window), weights_by_position[here - start]
