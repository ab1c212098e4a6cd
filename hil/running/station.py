"""One station's part in a run."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from hil.bench.devices import Guarded
from hil.bench.fit import Fit
from hil.bench.setup import set_up
from hil.recording.reader import Recording, StationRecording
from hil.recording.writer import Watched
from instruments.manual import Prompt
from scenarios.procedure import Surroundings

if TYPE_CHECKING:
    from hil.running.scenario import Run


class StationRun:
    def __init__(self, fit: Fit, run: Run, prompt: Prompt, cleanup: ExitStack) -> None:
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
