"""The two spectrometers with their light sources."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from instruments.errors import InstrumentError
from instruments.interfaces import Lamp, Laser, Note, Spectrometer
from instruments.readings import Floats, RawSpectrum
from scenarios.melt.correction import UNITS, axis_of, corrected
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Surroundings
from scenarios.referencing import FILAMENT_COOLING_S, Exposure, pixels_within, take_darks, take_whites

LONGEST_PART_S = 2.0
"""A scan is cut into parts, so that the pressure is checked this often."""
WHITE_LEVEL = 0.5
"""Of full scale. A white melt returns more light than the empty cell."""
RAMAN_LEVELS = (0.35, 0.85)
"""Of full scale. Outside them, the exposure is doubled or halved."""
LASER_TOLERANCE, LASER_POLL_S, LONGEST_LASER_START_S = 0.1, 2.0, 400.0


@dataclass(frozen=True, eq=False)
class Scan:
    spectra: Mapping[str, Floats]
    """One row a sensor, which is NaN if it has a fault."""
    faults: Mapping[str, str]

    @classmethod
    def of(cls, axes: Mapping[str, Floats], spectra: Mapping[str, Floats], faults: Mapping[str, str]) -> Scan:
        rows = {role: np.full(len(axis), np.nan) if role in faults else spectra[role] for role, axis in axes.items()}
        return cls({role: row[None].astype(np.float32) for role, row in rows.items()}, faults)


def parts_of(settings: MeltSettings) -> int:
    return math.ceil(settings.scan_s / LONGEST_PART_S)


class Probes:
    def __init__(self, around: Surroundings, settings: MeltSettings) -> None:
        self._around = around
        self._settings = settings
        self._lamp: Lamp | None = around.instruments.get("lamp")
        self._laser: Laser | None = around.instruments.get("laser")
        self._spectrometers: dict[str, Spectrometer] = {role: around.instruments[role] for role in settings.ranges}
        self._infos = {role: spectrometer.identify() for role, spectrometer in self._spectrometers.items()}
        self.serial_numbers = {role: info.serial_number for role, info in self._infos.items()}
        axes = {role: axis_of(role, info.wavelength_nm) for role, info in self._infos.items()}
        self._pixels = {
            role: pixels_within(role, axes[role], span, UNITS[role]) for role, span in settings.ranges.items()
        }
        self.axes = {role: axes[role][pixels] for role, pixels in self._pixels.items()}
        self._parts = parts_of(settings)
        self._part_s = settings.scan_s / self._parts
        self._exposures = {"raman": Exposure(self._part_s, 1)} if "raman" in self.axes else {}
        self._lost: dict[str, str] = {}

    def take_darks(self) -> None:
        """With the laser off. Leaves the lamp on, to warm up."""
        if self._lamp:
            self._lamp.switch(False)
        self._around.clock.sleep(FILAMENT_COOLING_S)
        self._references = take_darks(self._measure, self._infos, self._pixels)
        if self._lamp and "nir" in self.axes:
            self._lamp.switch(True)

    def take_white(self) -> None:
        if "nir" in self.axes:
            self._around.operator.ask(Note("empty", "Check that the cell is empty and its windows are clean.", {}))
            infos = {"nir": self._infos["nir"]}
            self._references |= take_whites(self._measure, infos, self._references, WHITE_LEVEL, self._part_s)
            integration_s = self._references["nir"].integration_s
            self._exposures["nir"] = Exposure(integration_s, max(int(self._part_s / integration_s), 1))
        self._around.record("references", {role: vars(reference) for role, reference in self._references.items()})

    def switch_on(self, clears_a_fault: bool = True) -> None:
        """Also gives a spectrometer that was lost another chance."""
        self._lost = {}
        if self._laser and "raman" in self.axes and (clears_a_fault or not self._laser.status().fault):
            self._laser.switch_on(self._settings.laser_w)

    def switch_off(self) -> None:
        if self._laser:
            self._laser.switch_off()

    def wait_for_laser(self, sleep: Callable[[float], None]) -> None:
        deadline_s = self._around.clock.now_s() + LONGEST_LASER_START_S
        while fault := self._laser_fault():
            if "interlock" in fault or self._around.clock.now_s() > deadline_s:
                raise InstrumentError(f"laser: it did not come on ({fault}); check its key and its interlock")
            sleep(LASER_POLL_S)

    def scan(self, after_each_part: Callable[[], None]) -> Scan:
        clock, readings = self._around.clock, {role: list[RawSpectrum]() for role in self.axes}
        for _ in range(self._parts):
            end_s = clock.now_s() + self._part_s
            for role, reading in self._measure_while_able().items():
                readings[role].append(reading)
            after_each_part()
            if (rest_s := end_s - clock.now_s()) > 1e-6:
                clock.sleep(rest_s)

        spectra, faults = {}, dict(self._lost)
        if laser_fault := self._laser_fault():
            faults.setdefault("raman", laser_fault)
        for role in self.axes.keys() - faults.keys():
            spectra[role], faults[role] = corrected(role, self._references[role], readings[role])
        if "raman" in spectra:
            self._adapt_raman(readings["raman"])
        return Scan.of(self.axes, spectra, {role: faults[role] for role in self.axes if faults[role]})

    def _laser_fault(self) -> str:
        if not (self._laser and "raman" in self.axes):
            return ""
        status = self._laser.status()
        if status.fault or not status.is_on:
            return f"laser {status.fault or 'off'}"
        is_at_power = abs(status.power_w / self._settings.laser_w - 1) <= LASER_TOLERANCE
        return "" if is_at_power else "laser not at its set power"

    def _adapt_raman(self, readings: list[RawSpectrum]) -> None:
        """By the dimmest part, because a cosmic ray strikes only one."""
        info, integration_s = self._infos["raman"], self._exposures["raman"].integration_s
        level = min(reading.counts[self._pixels["raman"]].max() for reading in readings) / info.full_scale_counts
        factor = 2 if level < RAMAN_LEVELS[0] else 0.5 if level > RAMAN_LEVELS[1] else 1
        self._exposures["raman"] = Exposure(min(max(integration_s * factor, info.min_integration_s), self._part_s), 1)

    def _measure(self, exposures: Mapping[str, Exposure]) -> dict[str, RawSpectrum]:
        for role, exposure in exposures.items():
            self._spectrometers[role].start(*exposure)
        return {role: self._spectrometers[role].read() for role in exposures}

    def _measure_while_able(self) -> dict[str, RawSpectrum]:
        """NIR is read first: its driver may have to ask for each of its exposures while the Raman one runs."""
        readings = {}
        for is_reading in (False, True):
            for role, spectrometer in self._spectrometers.items():
                try:
                    if role not in self._lost and is_reading:
                        readings[role] = spectrometer.read()
                    elif role not in self._lost:
                        spectrometer.start(*self._exposures[role])
                except InstrumentError as error:
                    self._lost[role] = str(error)
        return readings
