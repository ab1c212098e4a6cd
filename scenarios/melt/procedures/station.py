"""The melt station's two procedures, around one line."""

from algorithms.melt.estimation import Estimator
from scenarios.choice import Choice
from scenarios.melt.model import Teaching
from scenarios.melt.procedures.judge import Judge
from scenarios.melt.procedures.line import Line
from scenarios.melt.procedures.run import Monitor
from scenarios.melt.procedures.teach import Syllabus, teach
from scenarios.melt.settings import MeltSettings
from scenarios.model_file import StoredModel, require_same_axis
from scenarios.procedure import Surroundings
from scenarios.span import Span

FIRST_PURGE = 2
"""Times `settle_s`, because the first feed can be far from the last calibration blend."""
LEAD_IN_SCANS = 40
"""At the end of that purge, so that a method that averages is ready at time zero."""


class MeltProcedures:
    """Both `teach` and `load` end in steady production, which is time zero."""

    def __init__(
        self, around: Surroundings, settings: MeltSettings, choice: Choice[Estimator], syllabus: Syllabus
    ) -> None:
        self._around = around
        self._settings = settings
        self._choice = choice
        self._syllabus = syllabus
        self._line = Line(around, settings)

    def teach(self) -> StoredModel:
        teaching = teach(self._around, self._line, self._settings, self._syllabus)
        self._line.pause()
        return self.load(teaching.stored())

    def load(self, model: StoredModel) -> StoredModel:
        teaching, probes = Teaching.of(model), self._line.probes
        for sensor, axis in probes.axes.items():
            require_same_axis(model, teaching.calibration.axes[sensor], axis, probes.serial_numbers)
        self._around.progress("fitting", 0)
        model = self._choice.adopt(model, teaching.calibration)
        self._begin_production(teaching)
        return model

    def run(self, span: Span) -> None:
        self._monitor.run(span)

    def _begin_production(self, teaching: Teaching) -> None:
        around, settings, estimator = self._around, self._settings, self._choice.learner
        # This compiles the method now, and not while the screw turns.
        estimator.estimate({sensor: rows[:1] for sensor, rows in teaching.calibration.spectra.items()})
        around.progress("purging", 0)
        purge_s = max(FIRST_PURGE * settings.settle_s - LEAD_IN_SCANS * settings.scan_s, settings.settle_s)
        self._line.load("Load the first production feed.", None, purge_s)
        self._monitor = Monitor(around, self._line, Judge(around.record, estimator, teaching, settings))
        self._monitor.lead_in(LEAD_IN_SCANS)
