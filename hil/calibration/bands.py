"""The true axis and the resolution, from where the samples' bands lie and how sharp they are.

The reference is the twin's own material. A sample may differ from it as lots, grades and optics do, so the fit is
generalised least squares in the logarithm, with those differences as its covariance.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from hil.calibration.parameter import lasting_factor
from hil.calibration.response import light_counts_s
from instruments.readings import Floats, Ints
from twin.physics.detector import Detector

REACH = 0.06
"""How far the axis is searched, against the span of the pixels that see the samples."""
SEARCH_POINTS = 61
RIPPLE_ORDERS, RIPPLE = 30, 0.02
"""Smooth changes of the optics: waves across the spectrum, each this high over its order."""
DEPTH, GLARE, STRAY = 0.3, 0.3, 0.01
"""Standard deviations of the bands' depth, of light from the surface, and of light that reaches every pixel."""
SHARED_PIXELS, SHARED_WIDTH = 0.05, 0.01
"""Standard errors that all samples share, from the pixels' gains and the one white reference."""
LEAST_FLOOR = 2e-4
TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    pixels: Ints
    measured: Floats
    """At those pixels: against the white reference, or in counts a second if there is none."""
    photons_s: Floats
    """As `Optics.sample` gives them."""


@dataclass(frozen=True, eq=False)
class Bands:
    detector: Detector
    covariance: Floats
    """Of the axis error at the first and the last pixel, and the logarithm of the line's width."""
    misfit: float
    """The root mean square of what is left, as a fraction of the signal."""
    is_lost: bool
    """The axis ran to the end of the search."""
    is_width_at_limit: bool


class BandFit:
    def __init__(self, grid_nm: Floats, white_photons_s: Floats | None, samples: Sequence[Sample]) -> None:
        self._grid_nm, self._white_photons_s, self._samples = grid_nm, white_photons_s, samples

    def seen_by(self, detector: Detector, rows: slice = slice(1)) -> list[Floats]:
        """Each sample as the twin would measure it."""
        photons_s = np.concatenate([sample.photons_s[rows] for sample in self._samples])
        counts_s = light_counts_s(detector, self._grid_nm, photons_s) / self._white(detector)
        by_sample = np.split(counts_s.clip(TINY), len(self._samples))
        return [each[:, sample.pixels] for each, sample in zip(by_sample, self._samples, strict=True)]

    def search(self, detector: Detector) -> Detector:
        """Far enough from the truth, a local fit would settle on the wrong bands."""
        shifts_nm = np.linspace(-1, 1, SEARCH_POINTS) * self._reach_nm(detector)
        whiteners = self._whiteners(detector, [0.01] * len(self._samples))
        # A band in the wrong place must not outweigh the others, so the cost grows slowly.
        costs = [
            sum(np.log1p(each**2).sum() for each in self._residuals(_moved(detector, shift_nm), whiteners))
            for shift_nm in shifts_nm
        ]
        return _moved(detector, shifts_nm[np.argmin(costs)])

    def refine(self, detector: Detector) -> Bands:
        step_nm, span_nm = self._grid_nm[1] - self._grid_nm[0], float(np.ptp(detector.wavelength_nm))
        reach_nm = 1.5 * self._reach_nm(detector)
        low = np.array([-reach_nm, -reach_nm, math.log(step_nm)])
        high = np.array([reach_nm, reach_nm, math.log(max(min(span_nm / 10, 100), 2 * step_nm))])
        values = np.array([detector.axis_error_nm[0], detector.axis_error_nm[-1], math.log(detector.fwhm_nm)])
        scale, floors = np.array([step_nm, step_nm, 1]), [0.003] * len(self._samples)

        def at(values: Floats) -> Detector:
            return replace(detector, axis_error_nm=(values[0], values[1]), fwhm_nm=math.exp(values[2]))

        def residuals(values: Floats) -> Floats:
            return np.concatenate(self._residuals(at(values), whiteners))

        def slopes(values: Floats) -> Floats:
            # Wide steps, because the line shape moves over a grid.
            steps = 0.05 * scale
            return np.transpose([residuals(values + each) - residuals(values - each) for each in np.diag(steps)]) / (
                2 * steps
            )

        for _ in range(3):
            whiteners = self._whiteners(at(values), floors)
            start = values.clip(low + 0.1 * scale, high - 0.1 * scale)
            values = least_squares(residuals, start, slopes, (low, high), x_scale=scale, ftol=1e-4, max_nfev=12).x
            parts = self._residuals(at(values), whiteners)
            floors = [max(floor * _rms(part), LEAST_FLOOR) for floor, part in zip(floors, parts, strict=True)]

        whiteners = self._whiteners(at(values), floors)
        parts, jacobian = self._residuals(at(values), whiteners), slopes(values)
        covariance = np.linalg.inv(jacobian.T @ jacobian + np.diag(1 / (high - low) ** 2))
        if len(parts) > 1:
            covariance = _widened(covariance, np.split(jacobian, np.cumsum([len(each) for each in parts])[:-1]), parts)
        pixel_nm = span_nm / detector.pixel_count
        covariance *= lasting_factor(np.concatenate(parts))
        covariance += np.diag([SHARED_PIXELS * pixel_nm, SHARED_PIXELS * pixel_nm, SHARED_WIDTH]) ** 2
        at_limit = np.minimum(values - low, high - values) < 0.05 * scale
        return Bands(at(values), covariance, float(np.median(floors)), bool(at_limit[:2].any()), bool(at_limit[2]))

    def _reach_nm(self, detector: Detector) -> float:
        return REACH * max(float(np.ptp(detector.wavelength_nm[sample.pixels])) for sample in self._samples)

    def _white(self, detector: Detector) -> Floats:
        if self._white_photons_s is None:
            return np.ones(detector.pixel_count)
        return light_counts_s(detector, self._grid_nm, self._white_photons_s)[0].clip(TINY)

    def _residuals(self, detector: Detector, whiteners: Sequence[tuple[Floats, Floats, float]]) -> list[Floats]:
        parts = []
        for sample, twin, (basis, shrink, floor) in zip(self._samples, self.seen_by(detector), whiteners, strict=True):
            difference = np.log(sample.measured / twin[0])
            parts.append((difference - basis @ (shrink * (basis.T @ difference))) / floor)
        return parts

    def _whiteners(self, detector: Detector, floors: Sequence[float]) -> list[tuple[Floats, Floats, float]]:
        """The inverse root of each sample's covariance: a floor at every pixel, and a few directions above it."""
        whiteners, white = [], self._white(detector)
        for sample, twin, floor in zip(self._samples, self.seen_by(detector, slice(None)), floors, strict=True):
            place = (sample.pixels - sample.pixels[0]) / np.ptp(sample.pixels)
            order = np.arange(1, min(RIPPLE_ORDERS, len(place) // 3) + 1)[:, None]
            logs, counts_s = np.log(twin), twin[0] * white[sample.pixels]
            directions = np.vstack(
                [
                    [np.full(len(place), 10.0), place, place**2 / 3],
                    RIPPLE / order * np.cos(np.pi * order * place),
                    RIPPLE / order * np.sin(np.pi * order * place),
                    DEPTH * (logs[0] - logs[0].mean()),
                    GLARE * twin[0].min() / twin[0],
                    STRAY * counts_s.mean() / counts_s,
                    (logs[1:] - logs[0]) * math.sqrt(2 / len(logs[1:])),
                ]
            )
            basis, singular, _ = np.linalg.svd(directions.T, full_matrices=False)
            whiteners.append((basis, 1 - floor / np.hypot(singular, floor), floor))
        return whiteners


def _moved(detector: Detector, shift_nm: float) -> Detector:
    """The response was seen through the pixels, so it moves with them."""
    response = tuple((wavelength_nm + shift_nm, level) for wavelength_nm, level in detector.response)
    return replace(detector, axis_error_nm=(shift_nm,), response=response)


def _rms(values: Floats) -> float:
    return math.sqrt(np.mean(values**2))


def _widened(covariance: Floats, jacobians: Sequence[Floats], residuals: Sequence[Floats]) -> Floats:
    """To the jackknife's, where the samples disagree by more than their own errors allow."""
    information = np.linalg.inv(covariance)
    moves = np.array(
        [
            np.linalg.solve(information - jacobian.T @ jacobian, jacobian.T @ residual)
            for jacobian, residual in zip(jacobians, residuals, strict=True)
        ]
    )
    factor = np.sqrt(np.maximum(moves.var(axis=0) * (len(moves) - 1) / np.diag(covariance), 1))
    return covariance * np.outer(factor, factor)
