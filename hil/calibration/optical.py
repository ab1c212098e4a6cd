"""A spectrometer's axis, resolution and response, each of which is needed to fit the others."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hil.calibration.bands import BandFit, Bands, Sample
from hil.calibration.dark import Dark
from hil.calibration.expected import Optics
from hil.calibration.observed import Sensor
from hil.calibration.parameter import COVERAGE, Fits, Parameter, counted, estimated, rounded
from hil.calibration.response import light_counts_s, with_response
from hil.calibration.speckle import fit_speckle
from instruments.readings import Floats
from scenarios.referencing import LEAST_WHITE, MIN_PIXELS
from scenarios.scoring import Plot, Series
from twin.physics.detector import Detector

LIT = 0.05
"""Of the white's brightest pixel. Dimmer ones are mostly stray light."""
MOST_SAMPLES, MOST_SAMPLES_SHOWN = 12, 4
WIDEST_AXIS_PIXELS = 1.0
RIPPLE = 0.01
"""Assumed: how much a fibre's transmission at the white differs from its mean."""
NO_WHITE = "it needs a white reference of known spectrum"


def fit_optical(sensor: Sensor, dark: Dark, detector: Detector, optics: Optics) -> Fits:
    role, grid_nm = sensor.role, optics.grid_nm
    white = _white_counts_s(sensor, dark, detector, optics)

    def responsive(detector: Detector) -> Detector:
        if white is None or optics.white is None:
            return detector
        return with_response(detector, grid_nm, optics.white, white)

    samples = _samples(sensor, dark, detector, optics, white)
    fit = BandFit(grid_nm, optics.white, samples)
    if samples:
        bands = fit.refine(responsive(fit.search(responsive(detector))))
        bands = fit.refine(responsive(bands.detector))
        axis, width = _axis(sensor, bands, samples), _width(role, bands, samples)
    else:
        why_not = "it needs scans of a material that the twin knows; give your own recipes with --materials"
        why_not = NO_WHITE if white is None and optics.white is not None else why_not
        axis, width = (Parameter(f"{role}.{name}", why_not=why_not) for name in ("axis_error_nm", "fwhm_nm"))
    detector = replace(detector, axis_error_nm=axis.value or (0.0,))
    if optics.has_speckle and (by_speckle := fit_speckle(sensor, dark, detector, grid_nm)).is_determined:
        width = by_speckle
    detector = responsive(replace(detector, fwhm_nm=width.value or detector.fwhm_nm))

    fits = Fits([axis, width])
    if white is None or optics.white is None:
        fits.parameters.append(Parameter(f"{role}.response", why_not=NO_WHITE))
    else:
        _add_response(fits, sensor, detector, white, light_counts_s(detector, grid_nm, optics.white)[0])
    if samples:
        gain = 1.0
        if optics.white is None:
            fits.parameters.append(throughput := _throughput(role, samples, fit.seen_by(detector, slice(None))))
            gain = throughput.value or 1
        fits.figures.append(_samples_plot(role, detector, samples, fit, gain, optics.white is None))
    return fits


def _white_counts_s(sensor: Sensor, dark: Dark, detector: Detector, optics: Optics) -> Floats | None:
    whites = sensor.last_of_each_batch("white") if sensor.is_recorded else sensor.of("white")
    if not whites or optics.white is None:
        return None
    counts_s = dark.mean_light_counts_s(whites)
    on_grid = (detector.wavelength_nm > optics.grid_nm[0]) & (detector.wavelength_nm < optics.grid_nm[-1])
    is_lit = on_grid & (counts_s * whites[0].integration_s > LEAST_WHITE * detector.full_scale_counts)
    return counts_s if is_lit.sum() >= MIN_PIXELS else None


def _samples(sensor: Sensor, dark: Dark, detector: Detector, optics: Optics, white: Floats | None) -> list[Sample]:
    if white is None and optics.white is not None:
        return []
    is_seen = (detector.wavelength_nm > optics.grid_nm[0]) & (detector.wavelength_nm < optics.grid_nm[-1])
    is_seen &= np.isin(np.arange(len(is_seen)), sensor.used) if white is None else white > LIT * np.nanmax(white)
    samples: list[Sample] = []
    for feed, readings in sorted(sensor.by_feed().items(), key=lambda each: -len(each[1])):
        if len(samples) < MOST_SAMPLES and (photons_s := optics.sample(feed)) is not None:
            measured = dark.mean_light_counts_s(readings) / (1 if white is None else np.where(is_seen, white, np.nan))
            pixels = np.flatnonzero(is_seen & (measured > 0))
            name = feed[0][0] if len(feed) == 1 else " + ".join(f"{pct:.3g} % {name}" for name, pct in feed)
            if len(pixels) >= MIN_PIXELS:
                samples.append(Sample(name, pixels, measured[pixels], photons_s))
    return samples


def _basis(bands: Bands, samples: Sequence[Sample]) -> str:
    return f"the bands of {counted(len(samples), 'sample')}, which the twin's match to {100 * bands.misfit:.2g} %"


def _axis(sensor: Sensor, bands: Bands, samples: Sequence[Sample]) -> Parameter:
    """Judged at the ends of the range in use, where it is least certain."""
    key, detector = f"{sensor.role}.axis_error_nm", bands.detector
    place = sensor.used[[0, -1]] / (detector.pixel_count - 1)
    ends = np.column_stack([1 - place, place])
    half_width_nm = COVERAGE * math.sqrt(np.diag(ends @ bands.covariance[:2, :2] @ ends.T).max())
    pixel_nm = float(np.diff(detector.wavelength_nm).mean())
    errors_nm = tuple(round(float(each), 3) for each in detector.axis_error_nm)
    if bands.is_lost:
        return Parameter(key, why_not="the samples' bands are not near the twin's; check the names of the materials")
    if half_width_nm > WIDEST_AXIS_PIXELS * pixel_nm:
        found = f"{errors_nm[0]:.3g} to {errors_nm[1]:.3g} +/- {half_width_nm:.2g}, and a pixel is {pixel_nm:.2g} nm"
        return Parameter(key, why_not=f"the samples' bands are too few, or unlike the twin's (the fit gives {found})")
    return Parameter(key, errors_nm, rounded(half_width_nm, 2), _basis(bands, samples))


def _width(role: str, bands: Bands, samples: Sequence[Sample]) -> Parameter:
    key, fwhm_nm = f"{role}.fwhm_nm", bands.detector.fwhm_nm
    if bands.is_lost:
        return Parameter(key, why_not="it needs the samples' bands, which were not found")
    if bands.is_width_at_limit:
        return Parameter(key, why_not=f"the fit ends at its limit of {fwhm_nm:.2g} nm, so the bands do not show it")
    why_wide = "the samples' bands are too broad against it, or unlike the twin's"
    return estimated(key, fwhm_nm, fwhm_nm * math.sqrt(bands.covariance[2, 2]), _basis(bands, samples), why_wide)


def _add_response(fits: Fits, sensor: Sensor, detector: Detector, measured: Floats, twin: Floats) -> None:
    lit = measured > LIT * np.nanmax(measured)
    per_knot = max(lit.sum() / len(detector.response), 1)
    sigma = math.hypot(float(np.std(measured[lit] / twin[lit].clip(1e-9))) / math.sqrt(per_knot), RIPPLE)
    basis = "the white reference, against the twin's lamp and optics"
    fits.parameters.append(Parameter(f"{sensor.role}.response", detector.response, rounded(COVERAGE * sigma, 2), basis))
    axis_nm = detector.wavelength_nm
    series = [Series("measured", axis_nm, measured, "points"), Series("twin", axis_nm, twin)]
    caption = "Above the dark. Each measured pixel has a gain of its own, which the response does not follow."
    fits.figures.append(
        Plot(f"{sensor.role}: white reference", caption, (), "Reported wavelength (nm)", "Counts a second", series)
    )


def _throughput(role: str, samples: Sequence[Sample], twins: Sequence[Floats]) -> Parameter:
    """From the height of the bands, which fluorescence does not change. The grade in hand is one draw of many."""
    logs, spreads = [], []
    for sample, twin in zip(samples, twins, strict=True):
        baseline = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(sample.pixels)), 3)
        heights = np.linalg.lstsq(np.column_stack([twin[0], baseline]), np.vstack([sample.measured, twin[1:]]).T)[0][0]
        logs.append(math.log(max(heights[0], 1e-9)))
        spreads.append(float(np.std(heights[1:])))
    value = math.exp(np.average(logs, weights=np.power(spreads, -2)))
    sigma = value * math.hypot(min(spreads), float(np.std(logs)))
    why_wide = "the bands' height depends too much on the grade and the blend"
    return estimated(f"{role}.throughput", value, sigma, "the height of the samples' bands", why_wide)


def _samples_plot(
    role: str, detector: Detector, samples: Sequence[Sample], fit: BandFit, gain: float, is_raman: bool
) -> Plot:
    series = []
    for colour, (sample, twin) in enumerate(zip(samples[:MOST_SAMPLES_SHOWN], fit.seen_by(detector), strict=False)):
        axis_nm = detector.wavelength_nm[sample.pixels]
        pair = [sample.measured, gain * twin[0]]
        # Each pair is lifted clear of the last.
        scale = pair[0].max()
        measured, expected = (each / (scale if is_raman else each.mean() * 2) + colour / 2 for each in pair)
        series += [
            Series(sample.name, axis_nm, measured, "line", colour),
            Series("", axis_nm, expected, "dashed", colour),
        ]
    caption = (
        "Solid: the mean of the measured scans. Dashed: the twin's nominal material through the calibrated "
        "spectrometer, with no other adjustment. Pairs are lifted apart."
    )
    y_label = "Counts, against the measured peak" if is_raman else "Reflectance, each scaled to one mean"
    return Plot(f"{role}: samples", caption, (), "Reported wavelength (nm)", y_label, series)
