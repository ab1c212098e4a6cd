"""The DMA station's two procedures, around one judge."""

from algorithms.dma.identifier import Identifier
from scenarios.choice import Choice
from scenarios.dma.model import stored
from scenarios.dma.procedures.judge import Judge
from scenarios.dma.procedures.run import monitor
from scenarios.dma.procedures.teach import Syllabus, teach
from scenarios.dma.settings import DmaSettings
from scenarios.model_file import StoredModel
from scenarios.procedure import Surroundings
from scenarios.span import Span


class DmaProcedures:
    def __init__(
        self, around: Surroundings, settings: DmaSettings, choice: Choice[Identifier], syllabus: Syllabus
    ) -> None:
        self._around = around
        self._settings = settings
        self._syllabus = syllabus
        self._judge = Judge(around.record, choice, settings)

    def teach(self) -> StoredModel:
        lesson = teach(self._around, self._settings, self._syllabus)
        return self.load(stored(lesson, self._settings.ramp, self._around.instruments["tester"].identify()))

    def load(self, model: StoredModel) -> StoredModel:
        self._around.progress("fitting", 0)
        return self._judge.adopt(model)

    def run(self, span: Span) -> None:
        monitor(self._around, self._judge, self._settings, span)
