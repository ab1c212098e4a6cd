"""A shift on a line, and its repeats without each station."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hil.bench.timebases import Simulated, Work
from hil.folders import RECORDING
from hil.line.floor import Floor
from hil.line.repeats import repeats_of
from hil.loading import Scenario
from hil.recording.reader import Recording, StationRecording
from hil.running.audience import Audience
from hil.running.scenario import Run
from scenarios.line.metrics import PREFIX as LINE_PREFIX
from scenarios.line.scorers.shift import outcome_of
from scenarios.line.setup import STATIONS


class LineRun(Run):
    def __init__(
        self, scenario: Scenario, path: Path, audience: Audience, start_s: float = 0, zero_s: float = 0
    ) -> None:
        """A repeat is given the times of start-up and of zero, so that it meets the same drifts."""
        super().__init__(scenario, path, audience, start_s)
        self._start_s, self._zero_s = start_s, zero_s

    def _join(self) -> None:
        line = self._scenario.line
        assert line and isinstance(self.timebase, Simulated)
        by_name = {each.plan.station.name: each for each in self.stations}
        parts = {name: (each.plan, each.set_up) for name, each in by_name.items()}
        records = (self.recorder.under(prefix + LINE_PREFIX) for prefix in ("", "truth/"))
        self._floor = Floor(line, parts, self.timebase, *records)
        for name, station in by_name.items():
            station.record = self._floor.overhearing(name, station.record)
            # On the wire, a drive that nobody polls stops its screw.
            station.is_idle = name in line.section.without and not (name == "melt" and station.fit.label == "wire")

    def _prepare(self) -> None:
        """One after another, so that the extruder does not run unwatched while the others are taught."""
        clock = self.timebase.clock
        for station in sorted(self.stations, key=lambda each: STATIONS.index(each.plan.station.name)):
            self._start_s = clock.now_s()
            self.timebase.run([station.prepare])
        self.timebase.run([lambda: clock.sleep(max(self._zero_s - clock.now_s(), 0))])
        self._zero_s = clock.now_s()

    def _opened(self) -> list[Work]:
        self._floor.open(self.span)
        return [*super()._opened(), self._floor.run]

    def _experiment(self) -> None:
        super()._experiment()
        models = {each.plan.prefix: each.model for each in self.stations}
        audience = Audience(self._audience.progress, self._audience.interruption)
        for station, scenario in repeats_of(self._scenario, models):
            with TemporaryDirectory(prefix="polytwin-") as folder:
                repeat = LineRun(scenario, Path(folder, RECORDING), audience, self._start_s, self._zero_s)
                with closing(repeat.recorder):
                    repeat.carry_out()
                outcome = outcome_of(StationRecording(Recording(repeat.recorder.path), LINE_PREFIX))
            self.repeated_s += repeat.timebase.clock.now_s() - self._start_s
            self.recorder.write(f"{LINE_PREFIX}without", {"station": station, **outcome})
