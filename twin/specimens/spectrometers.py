"""Spectrometers of any make, with the flaws that published spectra show. Every spread here is assumed."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from instruments.readings import Floats
from twin.physics.bands import band_sum
from twin.specimens import nir, raman
from twin.specimens.substances import log_uniform, sometimes, undulation

WATER_VAPOUR = [(1366, 22, 0.6), (1385, 14, 0.5), (1402, 22, 0.5), (1840, 40, 0.8), (1872, 24, 1), (1905, 40, 0.8)]
SILICA_HYDROXYL = [(1245, 40, 0.05), (1383, 34, 1), (1420, 70, 0.2)]
"""A fibre's own bands. They cancel only if specimen and reference fill its modes alike."""
DETECTOR_JOINS_NM = (1000, 1800, 1830)


@dataclass(frozen=True, eq=False)
class Scans:
    axis: Floats
    """As the instrument reports it."""
    true_axis: Floats
    values: Floats
    signal_to_noise: Floats
    """Of each specimen's own bands, against noise and whatever else hides them."""


def nir_scans(rng: np.random.Generator, reflectance: Floats, is_axis_wrong: bool) -> Scans:
    count, fwhm_nm = len(reflectance), float(log_uniform(rng, 5, 22) * (1 + (rng.random() < 0.08)))
    ranges_nm = [(rng.uniform(880, 1120), rng.uniform(1640, 1760)), (rng.uniform(880, 1120), rng.uniform(1760, 1950))]
    ranges_nm += [
        (rng.uniform(880, 1100), rng.uniform(1300, 1660)),
        (start := rng.uniform(1200, 1600), min(start + rng.uniform(300, 700), 1950)),
    ]
    axis_nm = np.arange(
        *ranges_nm[rng.choice(4, p=(0.38, 0.46, 0.08, 0.08))], min(max(fwhm_nm / rng.uniform(1.2, 3), 3), 20)
    )
    true_nm = _true_axis(rng, axis_nm, (48, 0.036, 1400) if is_axis_wrong else None, (2.5, 0.004, 1400))
    clean, step_nm = _seen(reflectance, nir.GRID_NM, true_nm, fwhm_nm), axis_nm[1] - axis_nm[0]

    values = np.exp(_reference_errors(rng, axis_nm, true_nm, count))
    values *= clean

    # Stray light and noise grow towards the ends, where the lamp is weak.
    ends = np.exp([(axis_nm - axis_nm[-1]) / rng.uniform(15, 130), (axis_nm[0] - axis_nm) / rng.uniform(10, 60)])
    level = np.sort(clean)[:, [(len(axis_nm) - 1) // 2, len(axis_nm) // 2]].mean(axis=1, keepdims=True)  # the median
    heights = [sometimes(rng, 0.4, count) * rng.normal(0.05, 0.15, (count, 1)) for _ in ends]
    values += level * np.hstack(heights) @ ends
    if rng.random() < 0.2:
        beyond = np.searchsorted(axis_nm, rng.choice(DETECTOR_JOINS_NM), "right")
        values[:, beyond:] *= 1 + rng.normal(0, 0.02, (count, 1))
    noise_size = level * log_uniform(rng, 0.0002, 0.012, count)
    noise_shape = 1 + sum(log_uniform(rng, 0.3, 15) * end for end in ends)
    noise = rng.standard_normal(clean.shape)
    noise += rng.normal(0, 0.5) * (-1) ** np.arange(len(axis_nm))
    noise *= noise_shape
    noise *= noise_size
    values += noise
    relief = np.abs(_relief(clean, 80 / step_nm)).max(axis=1)
    return Scans(axis_nm, true_nm, values, relief / (noise_size * np.median(noise_shape) + 0.001 * level)[:, 0])


def _reference_errors(rng: np.random.Generator, axis_nm: Floats, true_nm: Floats, count: int) -> Floats:
    """As logarithms. The white reference is old, or was taken at another distance."""
    shape, step_nm = (count, len(axis_nm)), axis_nm[1] - axis_nm[0]
    errors = undulation(rng, axis_nm, count, 7)
    errors *= log_uniform(rng, 0.004, 0.25, count)
    vapour = rng.normal(0, 0.004, (count, 1)) * sometimes(rng, 0.3, count)
    ripple, steps = rng.standard_normal((2, *shape))
    # A mirror-like specimen fills the fibre's modes otherwise than the diffuse reference did.
    walk, silica = np.sqrt(step_nm / 100) * log_uniform(rng, 0.003, 0.06, count), rng.normal(0, 0.015, (count, 1))
    is_mirror = sometimes(rng, 0.5, count)
    mirrors = np.flatnonzero(is_mirror)
    errors[mirrors] += walk[mirrors] * uniform_filter1d(steps[mirrors].cumsum(axis=1), max(round(70 / step_nm), 1))
    bands = band_sum(true_nm, WATER_VAPOUR, 0), band_sum(true_nm, SILICA_HYDROXYL, 0.3)
    errors += np.hstack([vapour, silica * is_mirror]) @ bands
    ripple *= log_uniform(rng, 0.0002, 0.005, count)
    errors += uniform_filter1d(ripple, max(round(25 / step_nm), 1), output=ripple)
    return errors


def raman_scans(rng: np.random.Generator, light: tuple[Floats, Floats, Floats], is_axis_wrong: bool) -> Scans:
    count, fwhm_per_cm = len(light[0]), float(log_uniform(rng, 3.5, 16) * (1 + (rng.random() < 0.08)))
    first = rng.uniform(370, 420) if rng.random() < 0.7 else rng.uniform(420, 850)
    last = 2350 if rng.random() < 0.65 else rng.uniform(1500, 2250)
    axis_per_cm = np.arange(first, last, max(fwhm_per_cm / rng.uniform(1.5, 3), 3.5))
    true_per_cm = _true_axis(rng, axis_per_cm, (25, 0.02, 1200) if is_axis_wrong else None, (2, 0.002, 1200))
    own, added, glow = np.split(_seen(np.vstack(light), raman.GRID_PER_CM, true_per_cm, fwhm_per_cm), 3)
    response = np.exp(undulation(rng, axis_per_cm, count, 3) * rng.uniform(0, 0.5, (count, 1)))
    own, added, glow = own * response, added * response, glow * response

    # Shot noise grows with the fluorescence, and so do the fringes of a thinned sensor.
    noise = log_uniform(rng, 0.001, 0.06, count) * np.sqrt(0.3 + own + added + glow)
    phase = axis_per_cm * 2 * np.pi / rng.uniform(40, 200) + 3 * undulation(rng, axis_per_cm, 1, 4)
    fringes = sometimes(rng, 0.25, count) * log_uniform(rng, 0.001, 0.015, count) * np.cos(phase)
    values = (own + added + glow) * (1 + fringes) + noise * rng.standard_normal(own.shape)
    cosmic_rays = rng.random(own.shape) < 0.15 / len(axis_per_cm)
    values += cosmic_rays * log_uniform(rng, 0.1, 4, count)
    if rng.random() < 0.35:  # its software takes the background away, and with it the feet of broad bands
        width = round(rng.uniform(80, 400) / (axis_per_cm[1] - axis_per_cm[0]))
        values -= uniform_filter1d(minimum_filter1d(uniform_filter1d(values, 5), width), width)
    return Scans(axis_per_cm, true_per_cm, values, own.max(axis=1) / np.median(noise, axis=1))


def _true_axis(
    rng: np.random.Generator, axis: Floats, wrong: tuple[float, float, float] | None, usual: tuple[float, float, float]
) -> Floats:
    """Each has a shift, a stretch and its pivot: the limits of a wrong axis, and the deviations of a usual one."""
    true_axis = axis + rng.normal(0, usual[0]) + rng.normal(0, usual[1]) * (axis - usual[2])
    if wrong:
        shift, stretch = rng.uniform(-1, 1, 2) * wrong[:2] * (rng.random(2) < (0.8, 0.5))
        true_axis += shift + stretch * (axis - wrong[2])
    return true_axis


def _seen(fine: Floats, grid: Floats, true_axis: Floats, fwhm: float) -> Floats:
    centres = true_axis.clip(grid[0], grid[-1])
    weights = np.exp2(-np.minimum((2 * (grid[:, None] - centres) / fwhm) ** 2, 60), dtype=np.float32)
    return fine.astype(np.float32) @ (weights / weights.sum(axis=0))


def _relief(values: Floats, width: float) -> Floats:
    """What a running mean leaves, away from the ends."""
    points = max(round(width), 3)
    return (values - uniform_filter1d(values, points))[:, points // 2 : -(points // 2)]
