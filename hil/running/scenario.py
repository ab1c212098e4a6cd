"""A scenario, from start-up to the safe stop and the experiments after it."""

import math
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

from hil.bench.rig import Rig, unconfirmed
from hil.bench.timebases import RealTime, Simulated, Timebase, Work
from hil.interruption import Aborted
from hil.loading import Scenario
from hil.operator.person import COMMANDS, Terminal, has_terminal
from hil.recording.writer import Recorder
from hil.running.audience import Audience
from hil.running.station import StationRun
from instruments.errors import RecorderError
from instruments.interfaces import MENDED
from instruments.manual import Prompt
from scenarios.procedure import record_recovery
from scenarios.span import Span
from twin.plant import Plant


class Run:
    def __init__(self, scenario: Scenario, path: Path, audience: Audience, start_s: float = 0) -> None:
        self._scenario, self._audience = scenario, audience
        self.timebase: Timebase = RealTime() if scenario.bench.is_real_time else Simulated(Plant(start_s))
        self.recorder = Recorder(path, self.timebase.clock.now_s)
        self.span = Span(self.timebase.clock, scenario.duration_s, lambda: self.timebase.glance_s)
        self.stations: list[StationRun] = []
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
                    self.stations = [StationRun(fit, self, prompt, cleanup) for fit in self._scenario.fits]
                    self._join()
                    self._start_up()
                    self._begin()
                    with suppress(_Stopped):
                        timebase.run(self._opened())
            finally:
                self._make_safe()
        with interruption.passed_to(lambda reason: None, may_abandon=True):
            self._experiment()

    def _join(self) -> None:
        """Stations that are not on a line know nothing of each other."""

    def _prepare(self) -> None:
        self.timebase.run([station.prepare for station in self.stations])

    def _opened(self) -> list[Work]:
        """At time zero. Returns what then runs side by side."""
        return [station.run for station in self.stations]

    def _experiment(self) -> None:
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
        self._prepare()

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
