"""Running one scenario into a recording."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from hil.bench.devices import Guarded
from hil.bench.fit import Fit
from hil.bench.rig import Rig, unconfirmed
from hil.bench.setup import set_up
from hil.bench.timebases import RealTime, Simulated, Timebase
from hil.interruption import Aborted, Interruption
from hil.line.repeats import repeats_of
from hil.loading import Scenario
from hil.operator.person import COMMANDS, Pause, Terminal, has_terminal
from hil.recording.header import header_of
from hil.recording.reader import Recording, StationRecording
from hil.recording.writer import Recorder, Watched
from instruments.errors import InputError, InstrumentError, RecorderError
from instruments.interfaces import MENDED
from instruments.manual import Prompt
from scenarios.line.metrics import PREFIX as LINE_PREFIX
from scenarios.line.scorers.shift import outcome_of
from scenarios.line.setup import STATIONS
from scenarios.procedure import Progress, Surroundings, record_recovery
from scenarios.span import Span
from twin.plant import Plant

if TYPE_CHECKING:
    from hil.line.floor import Floor


@dataclass(frozen=True)
class Audience:
    """Who follows a run."""

    progress: Progress
    interruption: Interruption
    prompt: Prompt | None = None
    """In place of the terminal."""
    watching: Callable[[Recorder], AbstractContextManager[None]] = lambda recorder: nullcontext()
    pause: Pause = nullcontext


class _StationRun:
    def __init__(self, fit: Fit, run: "_Run", prompt: Prompt, cleanup: ExitStack) -> None:
        self.fit, self.plan, self._run = fit, fit.plan, run
        self.record, truth = (run.recorder.under(prefix + fit.plan.prefix) for prefix in ("", "truth/"))
        self.set_up = set_up(fit, run.rig, run.timebase, prompt, self.record, truth, cleanup)
        self.desk = self.set_up.desk
        self.is_idle = False
        """It starts up, and then measures nothing."""

    def prepare(self) -> None:
        plan, run = self.plan, self._run
        instruments = {
            role: Watched(
                Guarded(device, run.timebase.check),
                run.recorder.under(f"{plan.prefix}{role}/"),
                plan.station.roles[role].polled,
            )
            for role, device in self.set_up.devices.items()
        }
        operator: Any = Watched(self.desk, run.recorder.under(f"{plan.prefix}operator/"))
        around = Surroundings(instruments, run.timebase.clock, operator, self.record, run.report)
        self._procedures = plan.station.procedures(around, plan)
        self.model = self._procedures.load(plan.model) if plan.model else self._procedures.teach()
        run.recorder.save_model(plan.prefix, plan.station.name, self.model)

    def run(self) -> None:
        self._run.timebase.in_background(self.desk.play(self._run.span))
        self._run.timebase.clock.sleep(0)  # lets the steps at zero happen first
        if not self.is_idle:
            self._procedures.run(self._run.span)

    def experiment(self) -> None:
        plan = self.plan
        for name in plan.score:
            scorer = plan.station.scorers[name]
            if scorer.experiment and (self.fit.truth == "twin" or scorer.metrics.keys() & plan.station.without_twin):
                recorded = StationRecording(Recording(self._run.recorder.path), plan.prefix)
                scorer.experiment(plan, self.model, recorded, self.record, self._run.report)


class _Run:
    def __init__(
        self, scenario: Scenario, path: Path, audience: Audience, times_s: tuple[float, float] = (0, 0)
    ) -> None:
        """A repeat is given the times of start-up and of zero, so that it meets the same drifts."""
        self._scenario, self._audience, self._times_s = scenario, audience, times_s
        self.timebase: Timebase = RealTime() if scenario.bench.is_real_time else Simulated(Plant(times_s[0]))
        self.recorder = Recorder(path, self.timebase.clock.now_s)
        self.span = Span(self.timebase.clock, scenario.duration_s, lambda: self.timebase.glance_s)
        self.stations: list[_StationRun] = []
        self.unsafe: Sequence[str] = ()
        self.has_begun = self._is_stopped = False
        self.ended_at_s = self.repeated_s = 0.0

    def report(self, activity: str, fraction: float) -> None:
        self._audience.interruption.check()
        self._audience.progress(f"{self._scenario.name}: {activity}", fraction)

    def carry_out(self) -> None:
        interruption, timebase = self._audience.interruption, self.timebase
        with ExitStack() as cleanup:
            cleanup.enter_context(self._audience.watching(self.recorder))
            cleanup.callback(timebase.close)
            self.rig, prompt = Rig(self._scenario.bench, timebase, cleanup), self._prompt(cleanup)
            try:
                with interruption.passed_to(timebase.cancel, may_abandon=isinstance(timebase, Simulated)):
                    self.stations = [_StationRun(fit, self, prompt, cleanup) for fit in self._scenario.fits]
                    floor = self._joined()
                    self._start_up()
                    self._begin()
                    if floor:
                        floor.open(self.span)
                    with suppress(_Stopped):
                        timebase.run([each.run for each in (*self.stations, floor) if each])
            finally:
                self._make_safe()
        with interruption.passed_to(lambda reason: None, may_abandon=True):
            for station in self.stations:
                station.experiment()
            self._repeat_without_each_station()

    def _joined(self) -> "Floor | None":
        if not (line := self._scenario.line):
            return None
        from hil.line.floor import Floor

        assert isinstance(self.timebase, Simulated)
        by_name = {each.plan.station.name: each for each in self.stations}
        records = (self.recorder.under(prefix + LINE_PREFIX) for prefix in ("", "truth/"))
        floor = Floor(line, {name: (each.plan, each.set_up) for name, each in by_name.items()}, self.timebase, *records)
        for name, station in by_name.items():
            station.record = floor.overhearing(name, station.record)
            # On the wire, a drive that nobody polls stops its screw.
            station.is_idle = name in line.section.without and not (name == "melt" and station.fit.label == "wire")
        return floor

    def _repeat_without_each_station(self) -> None:
        models = {each.plan.prefix: each.model for each in self.stations}
        for station, scenario in repeats_of(self._scenario, models):
            with TemporaryDirectory(prefix="polytwin-") as folder:
                audience = Audience(self._audience.progress, self._audience.interruption)
                with closing((run := _Run(scenario, Path(folder, "run.mcap"), audience, self._times_s)).recorder):
                    run.carry_out()
                outcome = outcome_of(StationRecording(Recording(run.recorder.path), LINE_PREFIX))
            self.repeated_s += run.timebase.clock.now_s() - self._times_s[0]
            self.recorder.write(f"{LINE_PREFIX}without", {"station": station, **outcome})

    def _start_up(self) -> None:
        is_real_time = self._scenario.bench.is_real_time
        self.report("connecting", 0)
        for station in self.stations if is_real_time else ():
            station.desk.inject_early_faults()
        for role in self.rig.open():
            record_recovery(self.stations[0].record, f"{role} had been left on by an earlier run, and was made safe")
        for station in () if is_real_time else self.stations:
            station.desk.inject_early_faults()
        self.rig.go_live()
        if not self._scenario.line:
            self.timebase.run([station.prepare for station in self.stations])
            return
        # One after another, so that the extruder does not run unwatched while the others are taught.
        clock = self.timebase.clock
        for station in sorted(self.stations, key=lambda each: STATIONS.index(each.plan.station.name)):
            last_start_s = clock.now_s()
            self.timebase.run([station.prepare])
        self.timebase.run([lambda: clock.sleep(max(self._times_s[1] - clock.now_s(), 0))])
        self._times_s = last_start_s, clock.now_s()

    def _begin(self) -> None:
        self.recorder.write("run/started", {"at": datetime.now().astimezone().isoformat()})
        self.span.begin()
        self.has_begun = True
        if math.isinf(self._scenario.duration_s):
            self.timebase.keep_pace(lambda: not (self._is_stopped or self._audience.interruption.signal_number))

    def _make_safe(self) -> None:
        """Nothing is recorded until all is safe, so that a disk cannot stand in the way."""
        self.ended_at_s = self.span.elapsed_s() if self.has_begun else 0
        problems = self.rig.make_safe()
        self.unsafe = unconfirmed(problems)
        with suppress(RecorderError):
            for device, problem in problems.items():
                self.recorder.write("safe_stop", {"role": device.role, "problem": problem})

    def _prompt(self, cleanup: ExitStack) -> Prompt:
        if self._audience.prompt:
            return self._audience.prompt
        terminal = Terminal(self.timebase.check, self._obey, self._audience.pause)
        if has_terminal() and (self._scenario.bench.is_real_time or math.isinf(self._scenario.duration_s)):
            cleanup.enter_context(terminal.listening())
        return terminal.prompt

    def _obey(self, line: str) -> str:
        command, _, label = line.partition(" ")
        try:
            match command.casefold():
                case "sample" if label.strip():
                    for station in self.stations:
                        station.desk.mark_sample(label.strip()[:100])
                    return f"Sample {label.strip()[:100]} is marked."
                case "mended":
                    for station in self.stations:
                        station.desk.announce(MENDED)
                    return "The station will go on if its interlocks allow it."
                case "stop":
                    is_its_end = self.has_begun and math.isinf(self._scenario.duration_s)
                    self._is_stopped = True
                    self.timebase.cancel(_Stopped() if is_its_end else Aborted("stopped by the operator"))
                    return "Stopping."
        except RecorderError as error:
            return str(error)
        return COMMANDS


class _Stopped(BaseException):
    """The operator has ended a run that goes on until it is stopped."""


def record_run(scenario: Scenario, path: Path, audience: Audience) -> None:
    """How the run ended goes to the recording. Only a failure to record, or a bug, is raised."""
    started_s, run = time.perf_counter(), _Run(scenario, path, audience)
    ending, cause = "finished", ""
    try:
        run.recorder.write("run/header", header_of(scenario))
        run.carry_out()
        audience.interruption.check()
    except Aborted as error:
        ending, cause = "aborted", str(error)
    except InputError as error:
        ending, cause = "bad input", str(error)
    except InstrumentError as error:
        ending, cause = "instrument failed", str(error)
    except BaseException as error:
        ending, cause = "crashed", str(error) if isinstance(error, RecorderError) else repr(error)
        raise
    finally:
        end = {"ending": ending, "cause": cause, "unsafe": run.unsafe, "at_s": run.ended_at_s}
        times = {"simulated_s": run.timebase.clock.now_s() + run.repeated_s, "wall_s": time.perf_counter() - started_s}
        try:
            with closing(run.recorder):
                run.recorder.write("run/ended", end | times)
        except RecorderError as error:
            raise RecorderError("; ".join([str(error), *run.unsafe])) from error
