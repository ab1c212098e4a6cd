"""The extruder and the probes, started and run together."""

from collections.abc import Callable, Mapping

from instruments.errors import InstrumentError
from instruments.interfaces import Note
from scenarios.melt.procedures.extrusion import Extrusion
from scenarios.melt.procedures.observation import Observation
from scenarios.melt.procedures.probes import LONGEST_PART_S, Probes, Scan
from scenarios.melt.settings import MeltSettings
from scenarios.procedure import Surroundings

NO_MELT = "no melt in the cell"
PRESSURE_POLLS_A_FULL_CHECK = 3


class Line:
    """The laser is on only while the screw turns, because it would scorch a melt that stands still."""

    def __init__(self, around: Surroundings, settings: MeltSettings) -> None:
        self._around = around
        self._settings = settings
        self.extrusion = (Observation if settings.is_observing else Extrusion)(around, settings)
        self.probes = Probes(around, settings)
        self._is_cold = True
        self._polls = 0

    def load(self, text: str, feed_pct: Mapping[str, float] | None, purge_s: float) -> None:
        """Have the feeders set, and extrude until only that feed is in the cell. The first load starts from cold."""
        self.pause()
        if self._is_cold:
            self.probes.take_darks()
            self.extrusion.heat_up()
            self.probes.take_white()
            self._is_cold = False
            self._around.progress("purging", 0)
        self._around.operator.ask(Note("load", text, {"feed_pct": feed_pct}))
        if obstacle := self.extrusion.start():
            state = "is not running" if self._settings.is_observing else "cannot start"
            raise InstrumentError(f"the extruder {state}: {obstacle.cause}")
        self.probes.switch_on()
        self.probes.wait_for_laser(self._extrude)
        self._extrude(purge_s)

    def pause(self) -> None:
        """Before anything that keeps the interlocks from being watched, such as waiting for the operator."""
        self.probes.switch_off()
        self.extrusion.stop()

    def scan(self) -> tuple[Scan, str]:
        """With the reason why the scan is void, if there is one."""
        scan = self.probes.scan(self._check_pressure)
        self._check_all()
        if trip := self.extrusion.trip:
            return scan, trip.cause
        return scan, NO_MELT * (self.extrusion.pressure_bar < self._settings.min_pressure_bar)

    def resume(self) -> bool:
        """After the operator's word, and only if the interlocks allow it."""
        if self.extrusion.trip and self.extrusion.start():
            return False
        self.probes.switch_on()
        return True

    def follow(self) -> None:
        """The laser comes back with an observed line's melt, unless its own interlock has opened meanwhile."""
        if self._settings.is_observing and self.extrusion.trip and not self.extrusion.start():
            self.probes.switch_on(clears_a_fault=False)

    def require_running(self) -> None:
        if trip := self.extrusion.trip:
            advice = "; a hotter barrel or a slower screw lowers it" * (trip.event == "over_pressure")
            raise InstrumentError(f"the extruder was stopped: {trip.cause}{advice}")

    def _extrude(self, duration_s: float) -> None:
        clock = self._around.clock
        end_s = clock.now_s() + duration_s
        while (left_s := end_s - clock.now_s()) > 1e-6:
            clock.sleep(min(left_s, LONGEST_PART_S))
            self._check_pressure()
            self._polls += 1
            if self._polls % PRESSURE_POLLS_A_FULL_CHECK == 0:
                self._check_all()
            self.require_running()

    def _check_pressure(self) -> None:
        self._guarded(self.extrusion.check_pressure)

    def _check_all(self) -> None:
        self._guarded(self.extrusion.check_all)

    def _guarded(self, check: Callable[[], None]) -> None:
        if not self.extrusion.trip:
            check()
            if self.extrusion.trip:
                self.probes.switch_off()
