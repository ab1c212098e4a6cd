"""Whether a sweep can be used, and the paper's way of making it a row of numbers."""

import math
from collections.abc import Sequence

import numpy as np

from instruments.readings import Floats, Sweep

LONGEST_GAP_K = 2.5
BACKWARDS_K = 1.0
"""More than a thermometer's noise."""
FREQUENCY_TOLERANCE = 0.1
FLAT_PER_K, SOFT_SHARE, END_POINT_MARGIN_K = 5.0, 1 / 8, 15
"""The paper's. It gives no unit of stiffness, so N/mm is our choice."""


def usable(sweep: Sweep) -> Sweep:
    """In order of temperature."""
    sound = _sound(sweep)
    return sound[np.argsort(sound.temperature_c)]


def _sound(sweep: Sweep) -> Sweep:
    """Without readings that no solid gives. If there are many, they leave a gap."""
    with np.errstate(invalid="ignore"):
        is_sound = (sweep.storage_n_mm > 0) & (np.abs(sweep.phase_rad) < math.pi / 2)
    return sweep[is_sound & np.isfinite(sweep.temperature_c) & np.isfinite(sweep.storage_n_mm)]


def sweep_fault(sweep: Sweep, start_c: float, end_c: float, frequency_hz: float) -> str:
    """Why the sweep is not the one that was asked for, if it is not."""
    temperature_c = _sound(sweep).temperature_c
    if len(temperature_c) < 2:
        return "it holds no readings"
    if abs(sweep.frequency_hz / frequency_hz - 1) > FREQUENCY_TOLERANCE:
        return f"it was taken at {sweep.frequency_hz:g} Hz, and not at {frequency_hz:g}"
    highest_c = np.maximum.accumulate(temperature_c)
    if (fallen := highest_c - temperature_c > BACKWARDS_K).any():
        return f"it runs backwards from {highest_c[fallen.argmax()]:.0f} °C"
    if temperature_c[0] > start_c + LONGEST_GAP_K:
        return f"it starts late, at {temperature_c[0]:.0f} °C and not {start_c:g}"
    if (gaps := (np.diff(highest_c) > LONGEST_GAP_K) & (highest_c[1:] > start_c) & (highest_c[:-1] < end_c)).any():
        return f"it has a gap from {highest_c[gaps.argmax()]:.0f} to {highest_c[gaps.argmax() + 1]:.0f} °C"
    if highest_c[-1] < end_c - LONGEST_GAP_K:
        return f"it stops early, at {highest_c[-1]:.0f} °C and not {end_c:g}"
    return ""


def on_grid(sweep: Sweep, grid_c: Floats) -> tuple[Floats, Floats]:
    """Storage stiffness and tan δ, linearly interpolated."""
    sweep = usable(sweep)
    storage_n_mm = np.interp(grid_c, sweep.temperature_c, sweep.storage_n_mm)
    return storage_n_mm, np.interp(grid_c, sweep.temperature_c, np.tan(sweep.phase_rad))


def end_point(storage_n_mm: Floats) -> int:
    """The index, on a grid of 1 K, of the last point that is kept."""
    is_soft = storage_n_mm < storage_n_mm.min() + SOFT_SHARE * np.ptp(storage_n_mm)
    has_ended = is_soft & (np.abs(np.gradient(storage_n_mm)) < FLAT_PER_K)
    return min(int(has_ended.argmax()) + END_POINT_MARGIN_K if has_ended.any() else len(is_soft), len(is_soft) - 1)


def paper_rows(sweeps: Sequence[Sweep], grid_c: Floats) -> Floats:
    """tan δ up to the end point, and zeros after it."""
    gridded = (on_grid(sweep, grid_c) for sweep in sweeps)
    return np.array([tan_delta * (np.arange(len(grid_c)) <= end_point(storage)) for storage, tan_delta in gridded])
