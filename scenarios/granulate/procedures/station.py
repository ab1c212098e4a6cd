"""The granulate station's two procedures, around one warmed-up scanner."""

from algorithms.granulate.analysis import Analyser
from scenarios.choice import Choice
from scenarios.granulate.model import Teaching
from scenarios.granulate.procedures.judge import Judge
from scenarios.granulate.procedures.run import monitor
from scenarios.granulate.procedures.scanner import Scanner
from scenarios.granulate.procedures.teach import Syllabus, teach
from scenarios.granulate.settings import GranulateSettings
from scenarios.model_file import StoredModel, require_same_axis
from scenarios.procedure import Surroundings
from scenarios.span import Span


class GranulateProcedures:
    def __init__(
        self, around: Surroundings, settings: GranulateSettings, choice: Choice[Analyser], syllabus: Syllabus
    ) -> None:
        self._around = around
        self._settings = settings
        self._choice = choice
        self._syllabus = syllabus
        self._scanner = Scanner(around, settings)

    def teach(self) -> StoredModel:
        library = teach(self._around, self._scanner, *self._syllabus)
        return self.load(Teaching(library, self._scanner.serial_numbers, self._settings.ranges_nm).stored())

    def load(self, model: StoredModel) -> StoredModel:
        teaching, here = Teaching.of(model), self._scanner.axis.wavelength_nm
        require_same_axis(model, teaching.library.spectra.axis.wavelength_nm, here, self._scanner.serial_numbers)
        self._around.progress("fitting", 0)
        self._around.record("library", teaching.means())
        return self._choice.adopt(model, teaching.materials)

    def run(self, span: Span) -> None:
        judge = Judge(self._around.record, self._choice.learner, self._settings)
        monitor(self._around, self._scanner, judge, self._settings, span)
