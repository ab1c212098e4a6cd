"""The response across the spectrum, from the white reference."""

import math
from dataclasses import replace

import numpy as np
from scipy.optimize import nnls

from hil.calibration.parameter import rounded
from instruments.readings import Floats
from twin.physics.detector import Detector, collected_e_s, line_shape

MOST_KNOTS = 64
LEAST_KNOT_WIDTHS = 1.2
"""Of the line's width, or the pixel's. Closer knots would only follow the pixels' own gains."""
SMOOTHING = 0.03
DIM = 0.02
"""Of the brightest pixel. Errors count in proportion above this, and as they are below it."""


def light_counts_s(detector: Detector, grid_nm: Floats, photons_s: Floats) -> Floats:
    """What the twin's spectrometer counts above its dark, without its pixels' own gains. A spectrum a row."""
    shape = line_shape(detector, grid_nm)
    rows = [collected_e_s(detector, shape, row) for row in np.atleast_2d(photons_s)]
    return np.array(rows) * detector.counts_per_e * (1 + detector.odd_pixel_gain) / 2


def with_response(detector: Detector, grid_nm: Floats, white_photons_s: Floats, white_counts_s: Floats) -> Detector:
    """Straight between knots, so that the twin's white reference has the measured counts."""
    seen = np.isfinite(white_counts_s)
    axis_nm = detector.true_wavelength_nm[seen]
    width_nm = max(detector.fwhm_nm, float(np.diff(detector.true_wavelength_nm).max()))
    low_nm, high_nm = max(axis_nm[0] - 2 * width_nm, grid_nm[0]), min(axis_nm[-1] + 2 * width_nm, grid_nm[-1])
    count = int(np.clip(math.ceil((high_nm - low_nm) / (LEAST_KNOT_WIDTHS * width_nm)), 3, MOST_KNOTS))
    knots_nm = np.linspace(low_nm, high_nm, count).round(1)

    flat = replace(detector, response=((knots_nm[0], 1.0), (knots_nm[-1], 1.0)))
    hats = np.array([np.interp(grid_nm, knots_nm, row) for row in np.eye(count)])
    weight = 1 / np.hypot(white_counts_s[seen], DIM * white_counts_s[seen].max())
    design = light_counts_s(flat, grid_nm, hats * white_photons_s).T[seen] * weight[:, None]
    bends = SMOOTHING * np.median(design.sum(axis=1)) * np.diff(np.eye(count), 2, axis=0)
    levels = nnls(np.vstack([design, bends]), np.pad(white_counts_s[seen] * weight, (0, count - 2)))[0]
    return replace(detector, response=tuple(zip(knots_nm.tolist(), map(rounded, levels), strict=True)))
