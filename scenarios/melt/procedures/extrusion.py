"""Heating the barrel and turning the screw, within their interlocks."""

import math
from dataclasses import dataclass

from instruments.errors import InstrumentError
from instruments.interfaces import Drive, Heaters, PressureGauge
from instruments.readings import ProcessValue
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Surroundings

HEATING_POLL_S, LONGEST_HEATING_S = 10.0, 7200.0
READY_WITHIN = 1 / 3
"""Of the temperature band, so that a zone that is just ready is far from a trip."""
STALLED_BELOW, SPIN_UP_S = 0.5, 30.0


@dataclass(frozen=True)
class Trip:
    event: str
    cause: str


def pressure_trip(reading: ProcessValue, settings: MeltSettings) -> Trip | None:
    if trip := _sensor_trip("pressure", reading):
        return trip
    if reading.value > (limit_bar := settings.max_pressure_bar):
        return Trip("over_pressure", f"the die is at {reading.value:.0f} bar, over the limit of {limit_bar:g}")
    return None


def _sensor_trip(sensor: str, reading: ProcessValue) -> Trip | None:
    """NaN would pass every limit, and a user's driver may give one without naming a fault."""
    fault = reading.fault or "its reading is not a number" * math.isnan(reading.value)
    return Trip("sensor_break", f"{sensor}: {fault}") if fault else None


class Extrusion:
    """Any check that fails stops the screw before it returns. Only `start` turns it again."""

    def __init__(self, around: Surroundings, settings: MeltSettings) -> None:
        self.trip: Trip | None = None
        self.pressure_bar = 0.0
        self._around = around
        self._settings = settings
        self._heaters: Heaters = around.instruments["heaters"]
        self._gauge: PressureGauge = around.instruments["pressure"]
        self._screw: Drive = around.instruments["screw"]
        self._ready_since_s: float | None = None
        self._started_at_s = 0.0

    def heat_up(self) -> None:
        clock, began_s = self._around.clock, self._around.clock.now_s()
        self._heaters.set_temperatures(list(self._settings.set_points_c.values()))
        while obstacle := self.obstacle():
            waited_s = clock.now_s() - began_s
            if obstacle.event == "sensor_break" or waited_s > LONGEST_HEATING_S + self._settings.soak_s:
                raise InstrumentError(f"the extruder cannot start, after {waited_s:.0f} s of heating: {obstacle.cause}")
            self._around.progress("heating", min(waited_s / 1800, 1))
            clock.sleep(HEATING_POLL_S)

    def obstacle(self) -> Trip | None:
        """What keeps the screw from starting now. It soaks, because a sensor is hot long before the polymer."""
        now_s = self._around.clock.now_s()
        if trip := self._temperature_trip(READY_WITHIN * self._settings.temperature_band_k):
            self._ready_since_s = None
            return trip
        if self._ready_since_s is None:
            self._ready_since_s = now_s
        if now_s - self._ready_since_s < self._settings.soak_s:
            return Trip("temperature_alarm", "the barrel has not soaked")
        return self._pressure_trip()

    def start(self) -> Trip | None:
        if not (obstacle := self.obstacle()):
            self._screw.run(self._settings.screw_rpm)
            self.trip, self._started_at_s = None, self._around.clock.now_s()
        return obstacle

    def stop(self) -> None:
        self._screw.stop()

    def check_pressure(self) -> None:
        self._stop_on(self._pressure_trip())

    def check_all(self) -> None:
        self._stop_on(self._temperature_trip(self._settings.temperature_band_k) or self._drive_trip())

    def _stop_on(self, trip: Trip | None) -> None:
        if trip and not self.trip:
            self._screw.stop()
            self.trip, self._ready_since_s = trip, None
            self._around.record("trip", vars(trip))

    def _pressure_trip(self) -> Trip | None:
        reading = self._gauge.pressure_bar()
        self.pressure_bar = reading.value
        return pressure_trip(reading, self._settings)

    def _temperature_trip(self, band_k: float) -> Trip | None:
        readings = dict(zip(self._settings.set_points_c, self._heaters.temperatures_c(), strict=True))
        for zone, reading in readings.items():
            if trip := _sensor_trip(zone, reading):
                return trip
        for zone, set_point_c in self._settings.set_points_c.items():
            if abs(readings[zone].value - set_point_c) > band_k:
                return Trip("temperature_alarm", f"{zone} is at {readings[zone].value:.0f} °C, not {set_point_c:g}")
        return None

    def _drive_trip(self) -> Trip | None:
        status, has_spun_up = self._screw.status(), self._around.clock.now_s() - self._started_at_s > SPIN_UP_S
        if status.fault_code:
            return Trip("drive_fault", f"the screw's drive reports fault {status.fault_code}")
        if has_spun_up and not status.speed_rpm >= STALLED_BELOW * self._settings.screw_rpm:
            return Trip(
                "drive_fault", f"the screw turns at {status.speed_rpm:.0f} rpm, not {self._settings.screw_rpm:g}"
            )
        return None
