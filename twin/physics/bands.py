"""Absorption bands."""

from collections.abc import Sequence

import numpy as np

from instruments.readings import Floats


def band_sum(axis: Floats, bands: Sequence[tuple[float, float, float]] | Floats, lorentz_fraction: float) -> Floats:
    """Pseudo-Voigt bands, each given as centre, full width at half height, and height."""
    centre, width, height = np.reshape(bands, (-1, 3)).T
    squared = (2 * (axis[:, None] - centre) / width) ** 2
    return ((1 - lorentz_fraction) * np.exp2(-squared) + lorentz_fraction / (1 + squared)) @ height
