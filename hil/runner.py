"""Running one scenario into a recording."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from hil.bench.devices import Guarded
from hil.bench.fit import Fit
from hil.bench.rig import Rig, unconfirmed
from hil.bench.setup import set_up
from hil.bench.timebases import RealTime, Simulated, Timebase
from hil.interruption import Aborted, Interruption
from hil.loading import Scenario
from hil.operator.person import COMMANDS, Pause, Terminal, has_terminal
from hil.recording.header import header_of
from hil.recording.reader import Recording, StationRecording
from hil.recording.writer import Recorder, Watched
from instruments.errors import InputError, InstrumentError, RecorderError
from instruments.interfaces import MENDED
from instruments.manual import Prompt
from scenarios.procedure import Progress, Surroundings, record_recovery
from scenarios.span import Span
from twin.plant import Plant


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
        self._fit, self._plan, self._run = fit, fit.plan, run
        self.record, truth = (run.recorder.under(prefix + fit.plan.prefix) for prefix in ("", "truth/"))
        self._set_up = set_up(fit, run.rig, run.timebase, prompt, self.record, truth, cleanup)
        self.desk = self._set_up.desk

    def prepare(self) -> None:
        plan, run = self._plan, self._run
        instruments = {
            role: Watched(
                Guarded(device, run.timebase.check),
                run.recorder.under(f"{plan.prefix}{role}/"),
                plan.station.roles[role].polled,
            )
            for role, device in self._set_up.devices.items()
        }
        operator: Any = Watched(self.desk, run.recorder.under(f"{plan.prefix}operator/"))
        around = Surroundings(instruments, run.timebase.clock, operator, self.record, run.report)
        self._procedures = plan.station.procedures(around, plan)
        self._model = self._procedures.load(plan.model) if plan.model else self._procedures.teach()
        run.recorder.save_model(plan.prefix, plan.station.name, self._model)

    def run(self) -> None:
        self._run.timebase.in_background(self.desk.play(self._run.span))
        self._run.timebase.clock.sleep(0)  # lets the steps at zero happen first
        self._procedures.run(self._run.span)

    def experiment(self) -> None:
        plan = self._plan
        for name in plan.score:
            scorer = plan.station.scorers[name]
            if scorer.experiment and (self._fit.truth == "twin" or scorer.metrics.keys() & plan.station.without_twin):
                recorded = StationRecording(Recording(self._run.recorder.path), plan.prefix)
                scorer.experiment(plan, self._model, recorded, self.record, self._run.report)


class _Run:
    def __init__(self, scenario: Scenario, path: Path, audience: Audience) -> None:
        self._scenario, self._audience = scenario, audience
        self.timebase: Timebase = RealTime() if scenario.bench.is_real_time else Simulated(Plant())
        self.recorder = Recorder(path, self.timebase.clock.now_s)
        self.span = Span(self.timebase.clock, scenario.duration_s, lambda: self.timebase.glance_s)
        self.stations: list[_StationRun] = []
        self.unsafe: Sequence[str] = ()
        self.has_begun = self._is_stopped = False
        self.ended_at_s = 0.0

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
                    self._start_up()
                    self._begin()
                    with suppress(_Stopped):
                        timebase.run([station.run for station in self.stations])
            finally:
                self._make_safe()
        with interruption.passed_to(lambda reason: None, may_abandon=True):
            for station in self.stations:
                station.experiment()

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
        self.timebase.run([station.prepare for station in self.stations])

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
        times = {"simulated_s": run.timebase.clock.now_s(), "wall_s": time.perf_counter() - started_s}
        try:
            with closing(run.recorder):
                run.recorder.write("run/ended", end | times)
        except RecorderError as error:
            raise RecorderError("; ".join([str(error), *run.unsafe])) from error
