"""A spectrometer that looks at whatever light its station gives it."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from numpy.polynomial.polynomial import polyval
from pydantic import BeforeValidator, Field
from simpy.events import Event

from instruments.errors import InstrumentError, InvalidValue
from instruments.files.schema import Scale, Schema
from instruments.readings import Floats, RawSpectrum, SpectrometerInfo
from instruments.streams import HARDWARE, Streams
from twin.physics.detector import (
    Detector,
    add_cosmic_rays,
    collected_e_s,
    dark_current_e_s,
    digitise,
    line_shape,
    through,
)
from twin.physics.drift import Drift
from twin.plant import Plant, Process


@dataclass(frozen=True, eq=False)
class Light:
    photons_s: Floats
    """What one pixel would collect with a response of one, on the spectrometer's grid."""
    brightness: Floats
    """Each exposure's light against their mean."""


LightSource = Callable[[float, int], Light]
"""The light between a start time and now, split into a number of equal exposures."""


TEMPERATURE_PERIODS_S = (300, 30_000)
MOST_AXIS_POINTS = 4
"""A device stores a cubic."""

_Wavelength = Annotated[float, Field(ge=100, le=3000)]
_Listed = BeforeValidator(lambda value: [value] if isinstance(value, int | float) else value)


class SpectrometerWorld(Schema):
    """A key that is left out keeps the value of the station's own spectrometer."""

    noise_scale: Scale = 1
    """On shot and read noise."""
    throughput: Scale = 1
    temperature_c: Annotated[float, Field(ge=-40, le=80)] = 25
    temperature_drift_k: Annotated[float, Field(ge=0, le=20)] = 0.3  # assumed
    """Standard deviation over hours."""
    pixel_count: Annotated[int, Field(ge=16, le=4096)] | None = None
    axis_nm: Annotated[tuple[_Wavelength, ...], Field(min_length=2, max_length=MOST_AXIS_POINTS)] | None = None
    """What it reports at evenly spaced pixels, from the first to the last."""
    axis_error_nm: Annotated[
        tuple[Annotated[float, Field(ge=-200, le=200)], ...] | None,
        Field(min_length=1, max_length=MOST_AXIS_POINTS),
        _Listed,
    ] = None
    """The true wavelength less the reported one, at such pixels. One number is a shift."""
    fwhm_nm: Annotated[float, Field(gt=0, le=100)] | None = None
    response: Annotated[tuple[tuple[_Wavelength, Scale], ...], Field(min_length=2, max_length=4096)] | None = None
    """Pairs of a true wavelength and the response there. It is zero outside them."""
    stray_light: Annotated[float, Field(ge=0, le=0.5)] | None = None
    full_scale_counts: Annotated[int, Field(ge=255, le=65535)] | None = None
    full_well_e: Annotated[float, Field(ge=100, le=1e11)] | None = None
    """At full scale. It sets the shot noise, and the counts that light and dark current give."""
    read_noise_counts: Annotated[float, Field(ge=0, le=10_000)] | None = None
    offset_counts: Annotated[float, Field(ge=0, le=65535)] | None = None
    dark_current_e_s: Annotated[float, Field(ge=0, le=1e12)] | None = None
    """Without it, the dark current fills a well of any size as fast as the station's own."""
    dark_current_at_c: Annotated[float, Field(ge=-40, le=80)] = 25
    """The temperature at which `dark_current_e_s` holds."""
    dark_doubling_k: Annotated[float, Field(ge=2, le=50)] | None = None
    pixel_gain_spread: Annotated[float, Field(ge=0, le=0.2)] | None = None
    pixel_dark_spread: Annotated[float, Field(ge=0, le=2)] | None = None
    nonlinearity: Annotated[tuple[float, ...], Field(min_length=1, max_length=8)] | None = None
    min_integration_s: Annotated[float, Field(ge=1e-6, le=1)] | None = None
    max_integration_s: Annotated[float, Field(ge=1, le=4000)] | None = None

    def applied_to(self, usual: Detector) -> Detector:
        """Raises InvalidValue if the keys do not make a spectrometer between them."""
        given: dict[str, Any] = {each.name: getattr(self, each.name, None) for each in fields(Detector)}
        detector = usual.with_well(self.full_well_e) if self.full_well_e else usual
        detector = replace(detector, **{key: value for key, value in given.items() if value is not None})
        if self.axis_nm or self.pixel_count:
            pixels = np.linspace(0, usual.pixel_count - 1, MOST_AXIS_POINTS)
            axis_nm = self.axis_nm or polyval(pixels, usual.wavelength_coefficients).tolist()
            detector = replace(detector, wavelength_coefficients=through(axis_nm, detector.pixel_count))
        if self.dark_current_e_s:
            warmer = 2 ** ((25 - self.dark_current_at_c) / detector.dark_doubling_k)
            detector = replace(detector, dark_current_e_s=self.dark_current_e_s * warmer)
        _require_workable(detector)
        return detector


def _require_workable(detector: Detector) -> None:
    for key, axis_nm in (("axis_nm", detector.wavelength_nm), ("axis_error_nm", detector.true_wavelength_nm)):
        if not (np.diff(axis_nm) > 0).all():
            raise InvalidValue("the wavelength must rise from each pixel to the next", key)
    if detector.fwhm_nm > np.ptp(axis_nm) / 4:
        raise InvalidValue(f"a line of {detector.fwhm_nm:g} nm is wider than a quarter of the axis", "fwhm_nm")
    if any(first[0] >= second[0] for first, second in pairwise(detector.response)):
        raise InvalidValue("the wavelengths must rise", "response")
    low_nm, high_nm = max(detector.response[0][0], axis_nm[0]), min(detector.response[-1][0], axis_nm[-1])
    if high_nm - low_nm < detector.fwhm_nm:
        raise InvalidValue(f"it misses the axis, which covers {axis_nm[0]:.0f}-{axis_nm[-1]:.0f} nm", "response")
    if detector.offset_counts > detector.full_scale_counts / 2:
        raise InvalidValue(f"{detector.offset_counts:g} is over half of full scale", "offset_counts")
    ratio = polyval(np.linspace(0, detector.full_scale_counts, 64), detector.nonlinearity)
    if not ((ratio > 0.5) & (ratio < 2)).all():
        raise InvalidValue("counts over linear counts must stay between 0.5 and 2", "nonlinearity")


class VirtualSpectrometer:
    def __init__(
        self,
        plant: Plant,
        serial_number: str,
        usual: Detector,
        world: SpectrometerWorld,
        grid_nm: Floats,
        source: LightSource,
        streams: Streams,
    ) -> None:
        self.detector = detector = world.applied_to(usual)
        self.is_blocked = False
        self.is_unplugged = False
        self._plant = plant
        self._serial_number = serial_number
        self._world = world
        self._source = source
        self._noise = streams.generator("noise")
        self._cosmic_rays = streams.generator("cosmic rays")
        self._temperature = Drift(streams.generator("temperature"), *TEMPERATURE_PERIODS_S)
        self._exposure: Event | None = None

        gain, dark, offset = HARDWARE.generator(serial_number).standard_normal((3, detector.pixel_count))
        is_odd = np.arange(detector.pixel_count) % 2
        self._line_shape = line_shape(detector, grid_nm)
        self._gain = (1 + detector.pixel_gain_spread * gain) * detector.odd_pixel_gain**is_odd
        self._dark_pattern = np.exp(detector.pixel_dark_spread * dark)
        self._offset_counts = detector.offset_counts * (1 + 0.02 * offset) + detector.odd_pixel_offset_counts * is_odd

    def identify(self) -> SpectrometerInfo:
        detector = self.detector
        return SpectrometerInfo(
            self._serial_number,
            detector.wavelength_nm,
            detector.full_scale_counts,
            detector.min_integration_s,
            detector.max_integration_s,
            detector.nonlinearity,
        )

    def start(self, integration_s: float, averages: int) -> None:
        if self._exposure is not None:
            raise InstrumentError(f"{self._serial_number}: an exposure is already under way")
        self._exposure = self.expose(round(integration_s * 1e6) / 1e6, averages)

    def read(self) -> RawSpectrum:
        exposure, self._exposure = self._exposure, None
        if exposure is None:
            raise InstrumentError(f"{self._serial_number}: no exposure was started")
        return self._plant.wait(exposure)

    def accepts(self, integration_s: float) -> bool:
        return self.detector.min_integration_s <= integration_s <= self.detector.max_integration_s

    def expose(self, integration_s: float, averages: int) -> Event:
        """An event whose value is the RawSpectrum."""
        if self.is_unplugged:
            raise InstrumentError(f"{self._serial_number}: it is unplugged")
        if not self.accepts(integration_s) or averages < 1:
            raise InstrumentError(f"{self._serial_number}: cannot take {averages} exposures of {integration_s:g} s")
        return self._plant.env.process(self._integrate(integration_s, averages))

    def _integrate(self, integration_s: float, averages: int) -> Process:
        start_s, detector, world = self._plant.now_s(), self.detector, self._world
        yield self._plant.env.timeout(integration_s * averages)
        light = self._source(start_s, averages)
        throughput = 0 if self.is_blocked else world.throughput
        signal_e_s = collected_e_s(detector, self._line_shape, light.photons_s, throughput) * self._gain
        temperature_c = world.temperature_c + world.temperature_drift_k * self._temperature.at(start_s)
        dark_e_s = dark_current_e_s(detector, temperature_c) * self._dark_pattern
        charge_e = light.brightness[:, None] * (signal_e_s * integration_s)
        charge_e += dark_e_s * integration_s
        if detector.cosmic_rays_s:
            add_cosmic_rays(detector, charge_e, integration_s, self._cosmic_rays)
        counts = digitise(detector, charge_e, self._offset_counts, world.noise_scale, self._noise)
        return RawSpectrum(counts, integration_s, averages)
