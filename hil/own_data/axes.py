"""Curves with blanks, and curves on another axis."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from instruments.readings import Bools, Floats

BRIDGED_STEPS = 3
"""A point this near to a measured one is interpolated. Any other is missing."""
MOST_MISSING = 0.1
"""Of a model's axis. A row that lacks more gets no answer."""
MOST_SHORT_ROWS = 0.1
"""Rows that lack half of the usual axis are left out if they are this rare. Otherwise the axis is narrowed."""


def measured_in(curves: Floats) -> Bools:
    """Rows by points."""
    return np.asarray(np.isfinite(curves).all(axis=1))


def resampled(axis: Floats, curves: Floats, onto: Floats) -> tuple[Floats, Bools]:
    """Rows by channels by points, with no blanks; and for each row the points that were missing."""
    moved, is_missing = np.zeros((*curves.shape[:2], len(onto))), np.ones((len(curves), len(onto)), bool)
    reach, by_pattern = BRIDGED_STEPS * _step(axis), dict[bytes, Bools]()
    for row, is_measured in enumerate(measured_in(curves)):
        if len(measured := axis[is_measured]):
            if (pattern := is_measured.tobytes()) not in by_pattern:
                nearest = np.round(np.interp(onto, measured, np.arange(len(measured)))).astype(int)
                by_pattern[pattern] = np.abs(onto - measured[nearest]) > reach
            is_missing[row] = by_pattern[pattern]
            moved[row] = [np.interp(onto, measured, channel[is_measured]) for channel in curves[row]]
    return moved, is_missing


def shared_part(is_measured: Bools, is_missing: Bools) -> tuple[Bools, Bools]:
    """The rows and the points that are kept. A filled blank could give away a row's session, and so its label."""
    is_kept = is_measured.sum(axis=1) > 0
    if not is_kept.any():
        return is_kept, is_measured[0]
    is_usual = is_measured[is_kept].mean(axis=0) >= 0.5
    is_short = is_kept & (is_missing[:, is_usual].sum(axis=1) > is_usual.sum() / 2)
    if is_short.mean() <= MOST_SHORT_ROWS:
        is_kept &= ~is_short
    # The fringe of a long blank goes with it, and so does a blank at either end.
    padded = np.pad(is_missing[is_kept], ((0, 0), (BRIDGED_STEPS, BRIDGED_STEPS)), constant_values=True)
    is_near = sliding_window_view(padded, 2 * BRIDGED_STEPS + 1, axis=1).any(axis=2)
    return is_kept, is_usual & ~(is_near & ~is_measured[is_kept]).any(axis=0)


def stretches_of(axis: Floats) -> list[Floats]:
    """The parts between its gaps."""
    steps = np.diff(axis)
    before, after = np.r_[np.inf, steps[:-1]], np.r_[steps[1:], np.inf]
    beside = np.minimum(before, after)
    is_gap = steps > BRIDGED_STEPS * np.maximum(beside, _step(axis))
    return np.split(axis, np.flatnonzero(is_gap) + 1)


def spans(axis: Floats, unit: str) -> str:
    parts = stretches_of(axis)
    text = ", ".join(f"{part[0]:g} to {part[-1]:g}" for part in (parts if len(parts) < 5 else [axis]))
    return f"{text} {unit}".strip()


def _step(axis: Floats) -> float:
    return float(np.median(np.diff(axis))) if len(axis) > 1 else 0.0
