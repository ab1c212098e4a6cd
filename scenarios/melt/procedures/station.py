"""The melt station's two procedures, around one line."""

from collections.abc import Sequence

from algorithms.melt.estimation import Estimator
from scenarios.melt.model import Teaching, adopted
from scenarios.melt.procedures.judge import Judge
from scenarios.melt.procedures.line import Line
from scenarios.melt.procedures.run import Monitor
from scenarios.melt.procedures.teach import teach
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
        self,
        around: Surroundings,
        settings: MeltSettings,
        method: str,
        estimator: Estimator,
        lesson: tuple[Sequence[str], Sequence[float], int],
    ) -> None:
        self._around = around
        self._settings = settings
        self._method = method
        self._estimator = estimator
        self._lesson = lesson
        self._line = Line(around, settings)

    def teach(self) -> StoredModel:
        self._teaching = teach(self._around, self._line, self._settings, *self._lesson)
        self._line.pause()
        self._around.progress("fitting", 0)
        model = self._teaching.fitted(self._method, self._estimator)
        self._begin_production()
        return model

    def load(self, model: StoredModel) -> StoredModel:
        self._teaching, probes = Teaching.of(model), self._line.probes
        for sensor, axis in probes.axes.items():
            require_same_axis(model, self._teaching.calibration.axes[sensor], axis, probes.serial_numbers)
        self._around.progress("fitting", 0)
        model = adopted(model, self._method, self._estimator)
        self._begin_production()
        return model

    def run(self, span: Span) -> None:
        self._monitor.run(span)

    def _begin_production(self) -> None:
        # This compiles the method now, and not while the screw turns.
        self._estimator.estimate({sensor: rows[:1] for sensor, rows in self._teaching.calibration.spectra.items()})
        self._around.progress("purging", 0)
        settings = self._settings
        purge_s = max(FIRST_PURGE * settings.settle_s - LEAD_IN_SCANS * settings.scan_s, settings.settle_s)
        self._line.load("Load the first production feed.", None, purge_s)
        self._monitor = Monitor(
            self._around, self._line, Judge(self._around.record, self._estimator, self._teaching, settings)
        )
        self._monitor.lead_in(LEAD_IN_SCANS)
