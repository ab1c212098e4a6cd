"""All of one spectrometer's fits, in the order in which they need each other."""

import math
from dataclasses import replace

import numpy as np
from numpy.polynomial import Polynomial

from hil.calibration.dark import Dark, fit_dark, noise_variance, usual_counts_s
from hil.calibration.drift import fit_drift
from hil.calibration.expected import Optics
from hil.calibration.noise import fit_noise
from hil.calibration.observed import Sensor, mean_of
from hil.calibration.optical import LIT, fit_optical
from hil.calibration.parameter import Fits, Parameter
from instruments.errors import InvalidValue
from scenarios.scoring import Plot, Series
from twin.devices.lamp import LAMP_PERIODS_S, LampWorld
from twin.devices.spectrometer import MOST_AXIS_POINTS, TEMPERATURE_PERIODS_S, SpectrometerWorld
from twin.physics.detector import Detector, through
from twin.physics.radiation import planck_photons

FITTED = (
    "read_noise_counts full_well_e offset_counts dark_current_e_s pixel_dark_spread temperature_drift_k "
    "axis_error_nm fwhm_nm response"
)


def fit_spectrometer(sensor: Sensor, usual: Detector, world: SpectrometerWorld, optics: Optics) -> tuple[Fits, Fits]:
    """Its own fits, and its lamp's. `usual` and `world` are the twin's, and stand in for what is not determined."""
    role, fits = sensor.role, Fits(_reported(sensor))
    detector = replace(usual, **{each.name: each.value for each in fits.parameters if each.name != "axis_nm"})
    detector = replace(detector, wavelength_coefficients=through(fits.parameters[1].value, detector.pixel_count))
    sensor = sensor.without_saturation()
    if not sensor.of("dark"):
        why_not = "there is no dark reading below saturation"
        fits.parameters += [Parameter(f"{role}.{name}", why_not=why_not) for name in FITTED.split()]
        return fits, Fits()

    dark = Dark.of(sensor, usual_counts_s(detector, world.temperature_c))
    noise = fit_noise(sensor, dark, detector, optics.has_speckle)
    read, well = noise.parameters
    detector = replace(detector, read_noise_counts=read.value or detector.read_noise_counts)
    detector = detector.with_well(well.value or detector.full_well_e)
    drift = _temperature_drift(sensor, dark, detector)
    levels = fit_dark(role, dark, detector, drift.parameters[0].value or world.temperature_drift_k)
    if levels[1].is_determined:
        basis = "assumed: the twin's temperature_c, as the sensor's own is not recorded"
        levels.insert(2, Parameter(f"{role}.dark_current_at_c", world.temperature_c, basis=basis))
    darks = Fits(levels, [_dark_plot(role, dark, detector, levels, world)])
    for each in (fit_optical(sensor.with_one_setup(), dark, detector, optics), darks, noise, drift):
        fits.parameters += each.parameters
        fits.figures += each.figures
    return fits, Fits() if optics.white is None else _lamp_drift(sensor, dark, detector)


def _reported(sensor: Sensor) -> list[Parameter]:
    info, count = sensor.info, len(sensor.info.wavelength_nm)
    curve = Polynomial.fit(np.arange(count), info.wavelength_nm, MOST_AXIS_POINTS - 1)
    if np.abs(curve(np.arange(count)) - info.wavelength_nm).max() > np.diff(info.wavelength_nm).mean() / 2:
        raise InvalidValue(f"the axis of {sensor.role} is no smooth curve; every pixel needs its column")
    values = {
        "pixel_count": count,
        "axis_nm": tuple(curve(np.linspace(0, count - 1, MOST_AXIS_POINTS)).round(5).tolist()),
        "full_scale_counts": info.full_scale_counts,
        "nonlinearity": tuple(float(f"{each:.7g}") for each in info.nonlinearity),
        "min_integration_s": info.min_integration_s,
        "max_integration_s": info.max_integration_s,
    }
    basis = "reported by the device" if info.serial_number else "as given, or as the twin has it"
    return [Parameter(f"{sensor.role}.{name}", value, basis=basis) for name, value in values.items()]


def _temperature_drift(sensor: Sensor, dark: Dark, detector: Detector) -> Fits:
    """Through the dark current, which doubles every few kelvin."""
    levels = np.array([np.nanmean(dark.above_offset(each)) for each in dark.long])
    mean = float(levels.mean()) if dark.long and (levels > 0).all() else math.nan
    kelvin = detector.dark_doubling_k / math.log(2)
    variance = noise_variance(detector, mean, (dark.long or dark.short)[0].averages)
    return fit_drift(
        f"{sensor.role}.temperature_drift_k",
        [each.time_s for each in dark.long],
        kelvin * np.log(levels / mean),
        kelvin * math.sqrt(variance / detector.pixel_count) / mean,
        TEMPERATURE_PERIODS_S,
        "long darks",
        "K",
    )


def _lamp_drift(sensor: Sensor, dark: Dark, detector: Detector) -> Fits:
    """The first white is left out, because the lamp had longer to warm up for it."""
    whites, levels = sensor.last_of_each_batch("white")[1:], []
    if whites:
        mean = dark.mean_light_counts_s(whites)
        lit = np.flatnonzero(mean > max(LIT * float(np.nanmax(mean)), 0.0))
        warmer, usual = (planck_photons(detector.wavelength_nm[lit], LampWorld().temperature_k + k) for k in (1, 0))
        per_k = float(mean[lit] @ (warmer / usual - 1))
        excesses = [float((dark.light_counts_s(each) - mean)[lit].sum()) for each in whites]
        levels = [excess / per_k if per_k else math.nan for excess in excesses]
    return fit_drift("lamp.drift_k", [each.time_s for each in whites], levels, 0, LAMP_PERIODS_S, "later whites", "K")


def _dark_plot(role: str, dark: Dark, detector: Detector, levels: list[Parameter], world: SpectrometerWorld) -> Plot:
    fitted = world.model_copy(update={each.name: each.value for each in levels if each.is_determined})
    twin = fitted.applied_to(replace(detector, response=((0, 1), (math.inf, 1))))
    axis_nm, series = detector.wavelength_nm, []
    for colour, group in enumerate(filter(None, (dark.short, dark.long))):
        integration_s = group[0].integration_s
        level = twin.offset_counts + twin.odd_pixel_offset_counts / 2
        level += usual_counts_s(twin, world.temperature_c) * integration_s
        measured = mean_of([each.counts for each in group])
        series.append(Series(f"measured, {integration_s:g} s", axis_nm, measured, "points", colour))
        series.append(Series(f"twin, {integration_s:g} s", axis_nm[[0, -1]], [level, level], "line", colour))
    caption = "The twin's line is its mean pixel. It draws a pattern of its own around that."
    return Plot(f"{role}: dark", caption, (), "Reported wavelength (nm)", "Counts", series)
