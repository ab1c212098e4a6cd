"""A spectrometer that looks at whatever light its station gives it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field
from simpy.events import Event

from instruments.errors import InstrumentError
from instruments.files.schema import Scale, Schema
from instruments.readings import Floats, RawSpectrum, SpectrometerInfo
from instruments.streams import HARDWARE, Streams
from twin.physics.detector import Detector, add_cosmic_rays, dark_current_e_s, digitise, line_shape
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


class SpectrometerWorld(Schema):
    noise_scale: Scale = 1
    """On shot and read noise."""
    throughput: Scale = 1
    temperature_c: Annotated[float, Field(ge=-40, le=80)] = 25
    temperature_drift_k: Annotated[float, Field(ge=0, le=20)] = 0.3  # assumed
    """Standard deviation over hours."""


class VirtualSpectrometer:
    def __init__(
        self,
        plant: Plant,
        serial_number: str,
        detector: Detector,
        world: SpectrometerWorld,
        grid_nm: Floats,
        source: LightSource,
        streams: Streams,
    ) -> None:
        self.detector = detector
        self.is_blocked = False
        self.is_unplugged = False
        self._plant = plant
        self._serial_number = serial_number
        self._world = world
        self._source = source
        self._noise = streams.generator("noise")
        self._cosmic_rays = streams.generator("cosmic rays")
        self._temperature = Drift(streams.generator("temperature"), 300, 30_000)
        self._exposure: Event | None = None

        gain, dark, offset = HARDWARE.generator(serial_number).standard_normal((3, detector.pixel_count))
        is_odd = np.arange(detector.pixel_count) % 2
        self._points, self._weights = line_shape(detector, grid_nm)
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
        signal_e_s = np.einsum("ij,ij->i", light.photons_s[self._points], self._weights)
        signal_e_s *= 0 if self.is_blocked else world.throughput
        signal_e_s = (signal_e_s + detector.stray_light * signal_e_s.mean()) * self._gain
        temperature_c = world.temperature_c + world.temperature_drift_k * self._temperature.at(start_s)
        dark_e_s = dark_current_e_s(detector, temperature_c) * self._dark_pattern
        charge_e = (light.brightness[:, None] * signal_e_s + dark_e_s) * integration_s
        if detector.cosmic_rays_s:
            add_cosmic_rays(detector, charge_e, integration_s, self._cosmic_rays)
        counts = digitise(detector, charge_e, self._offset_counts, world.noise_scale, self._noise)
        return RawSpectrum(counts, integration_s, averages)
