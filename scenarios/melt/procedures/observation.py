"""An extruder that somebody else runs."""

from instruments.interfaces import Drive, Heaters, PressureGauge
from scenarios.melt.procedures.extrusion import Trip, pressure_trip
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Surroundings


class Observation:
    """Stands in for Extrusion, and only reads. A trip tells the line to switch its laser off."""

    def __init__(self, around: Surroundings, settings: MeltSettings) -> None:
        self.trip: Trip | None = None
        self.pressure_bar = 0.0
        self._around = around
        self._settings = settings
        self._gauge: PressureGauge = around.instruments["pressure"]
        self._heaters: Heaters | None = around.instruments.get("heaters")
        self._screw: Drive | None = around.instruments.get("screw")

    def heat_up(self) -> None:
        """Only the lamp has to."""
        self._around.progress("warming the lamp", 0)
        self._around.clock.sleep(self._settings.soak_s)

    def start(self) -> Trip | None:
        if not (obstacle := self._pressure_trip() or self._screw_trip()):
            self.trip = None
        return obstacle

    def stop(self) -> None:
        """It is not ours to stop."""

    def check_pressure(self) -> None:
        self._note(self._pressure_trip())

    def check_all(self) -> None:
        if self._heaters:
            self._heaters.temperatures_c()  # for the recording
        self._note(self._screw_trip())

    def _note(self, trip: Trip | None) -> None:
        if trip and not self.trip:
            self.trip = trip
            self._around.record("trip", vars(trip))

    def _pressure_trip(self) -> Trip | None:
        reading = self._gauge.pressure_bar()
        self.pressure_bar = reading.value
        if reading.value < self._settings.min_pressure_bar:
            return Trip("line_stopped", f"the die is under {self._settings.min_pressure_bar:g} bar, so no melt flows")
        return pressure_trip(reading, self._settings)

    def _screw_trip(self) -> Trip | None:
        is_still = self._screw and not self._screw.status().speed_rpm
        return Trip("line_stopped", "the screw stands still") if is_still else None
