"""Scanning the sample frame with a moving probe."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from instruments.errors import InstrumentError
from instruments.interfaces import Lamp, Spectrometer, Stage
from instruments.readings import RawSpectrum, Spectra
from scenarios.granulate.procedures.exposure import optimal_integration_s, scan_duration_s
from scenarios.granulate.procedures.pattern import Point, scan_pattern
from scenarios.granulate.settings import GranulateSettings
from scenarios.procedure import Surroundings
from scenarios.references import Reference, axis_of, corrected
from scenarios.referencing import FILAMENT_COOLING_S, Exposure, filling, pixels_within, take_darks, take_whites

LOOKAHEAD_S = 1.0
"""Motion queued past the end of a scan, so that the probe keeps moving while the spectra are sent."""


@dataclass(frozen=True)
class Scan:
    spectrum: Spectra
    fault: str
    """`saturated`, `dark`, `nan` or empty."""


class Scanner:
    def __init__(self, around: Surroundings, settings: GranulateSettings) -> None:
        self._around = around
        self._settings = settings
        self._stage: Stage = around.instruments["stage"]
        self._lamp: Lamp = around.instruments["lamp"]
        self._spectrometers: dict[str, Spectrometer] = {role: around.instruments[role] for role in settings.ranges_nm}
        self._infos = {role: spectrometer.identify() for role, spectrometer in self._spectrometers.items()}
        self._pixels = {
            role: pixels_within(role, self._infos[role].wavelength_nm, span, "nm")
            for role, span in settings.ranges_nm.items()
        }
        self._references: dict[str, Reference] = {}
        self._destination, self._moving_until_s = settings.white_tile_mm, 0.0
        self._stage.home()
        self.take_references()

    @property
    def serial_numbers(self) -> dict[str, str]:
        return {role: info.serial_number for role, info in self._infos.items()}

    def take_references(self, pattern_start: float = 0) -> None:
        """Visit the white tile, and come back to the pattern, this fraction of the way round."""
        clock, settings = self._around.clock, self._settings
        self._travel_to(settings.white_tile_mm)
        self._lamp.switch(False)
        clock.sleep(FILAMENT_COOLING_S)
        darks = take_darks(self._measure, self._infos, self._pixels)
        self._lamp.switch(True)
        clock.sleep(settings.rewarm_s if self._references else settings.warm_up_s)
        self._references = take_whites(
            self._measure, self._infos, darks, settings.white_level, settings.max_integration_s
        )
        self.axis = axis_of(self._references)
        self.referenced_at_s = clock.now_s()
        self._around.record("references", {role: vars(reference) for role, reference in self._references.items()})
        self._pattern = scan_pattern(settings.frame_corner_mm, pattern_start)
        self._travel_to(next(self._pattern))
        self._peaks: dict[str, float] = {}

    def scan(self) -> Scan:
        """One averaged spectrum from each sensor. The last scan serves as the optimiser's trial measurement."""
        if not self._peaks:
            typical = {role: Exposure(reference.integration_s, 1) for role, reference in self._references.items()}
            self._note_peaks(corrected(self.axis, self._references, self._measure(typical)))
        optimal_s = {role: self._optimal_integration_s(role) for role in self._references}
        duration_s = scan_duration_s(optimal_s, self._settings)
        exposures = {
            role: filling(duration_s, optimal_s[role], self._infos[role].min_integration_s) for role in optimal_s
        }
        readings = self._measure(exposures, moving_s=duration_s)
        self._stage.position_mm()  # fails if the controller restarted meanwhile, which cuts the lamp in mid-scan

        spectrum = corrected(self.axis, self._references, readings)
        is_saturated = any(self._references[role].is_saturated(reading) for role, reading in readings.items())
        fault = "saturated" if is_saturated else str(spectrum.faults()[0])
        if fault:
            self._peaks = {}
        else:
            self._note_peaks(spectrum)
        return Scan(spectrum, fault)

    def _note_peaks(self, spectrum: Spectra) -> None:
        self._peaks = {
            role: float(spectrum.reflectance[0, self.axis.points_of(role)].max()) for role in self._references
        }

    def _optimal_integration_s(self, role: str) -> float:
        reference, settings = self._references[role], self._settings
        # Dark current alone may fill no more of the well than the white tile does.
        dark_limit_s = settings.white_level * reference.full_scale_counts / max(float(reference.dark_counts_s.max()), 1)
        limit_s = min(settings.max_integration_s, self._infos[role].max_integration_s, dark_limit_s)
        return optimal_integration_s(reference.integration_s, self._peaks[role], limit_s)

    def _measure(self, exposures: Mapping[str, Exposure], moving_s: float = 0) -> dict[str, RawSpectrum]:
        """If one spectrometer fails, all are tried once more, so that they still see the same pellets."""
        readings, failures = self._try_to_measure(exposures, moving_s)
        if failures:
            readings, again = self._try_to_measure(exposures, moving_s)
            if again:
                second = "" if str(again[0]) == str(failures[0]) else f": {again[0]}"
                raise InstrumentError(f"{failures[0]}; a second try failed too{second}")
            self._around.recovered(f"{failures[0]}; it was measured again")
        return readings

    def _try_to_measure(
        self, exposures: Mapping[str, Exposure], moving_s: float
    ) -> tuple[dict[str, RawSpectrum], list[InstrumentError]]:
        readings, failures = {}, {}
        for role, exposure in exposures.items():
            try:
                self._spectrometers[role].start(*exposure)
            except InstrumentError as error:
                failures[role] = error
        if moving_s:
            self._keep_moving(self._around.clock.now_s() + moving_s + LOOKAHEAD_S)
        for role in [role for role in exposures if role not in failures]:
            try:
                readings[role] = self._spectrometers[role].read()
            except InstrumentError as error:
                failures[role] = error
        return readings, list(failures.values())

    def _keep_moving(self, until_s: float) -> None:
        self._moving_until_s = max(self._moving_until_s, self._around.clock.now_s())
        while self._moving_until_s < until_s:
            waypoint = next(self._pattern)
            self._stage.move_to(*waypoint, self._settings.speed_mm_s)
            self._moving_until_s += math.dist(self._destination, waypoint) / self._settings.speed_mm_s
            self._destination = waypoint

    def _travel_to(self, point: Point) -> None:
        self._stage.move_to(*point, self._settings.speed_mm_s)
        self._stage.wait_until_idle()
        self._destination = point
        self._moving_until_s = self._around.clock.now_s()
