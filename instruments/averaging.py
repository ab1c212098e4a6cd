"""Averaging on the host, for a spectrometer that cannot."""

from collections.abc import Callable

import numpy as np

from instruments.readings import Ints


def mean_counts(first: Ints, take_another: Callable[[], Ints], averages: int, full_scale_counts: int) -> Ints:
    total, peak = first.astype(float), first
    for _ in range(averages - 1):
        counts = take_another()
        total, peak = total + counts, np.maximum(peak, counts)
    # A pixel that clipped in one exposure stays at full scale, so that the mean does not hide it.
    return np.where(peak >= full_scale_counts, peak, np.rint(total / averages)).astype(first.dtype)
