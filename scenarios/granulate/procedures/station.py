"""The granulate station's two procedures, around one warmed-up scanner."""

from collections.abc import Sequence

from algorithms.granulate.analysis import Analyser
from scenarios.granulate.model import Teaching, restored
from scenarios.granulate.procedures.run import Monitor
from scenarios.granulate.procedures.scanner import Scanner
from scenarios.granulate.procedures.teach import Sample, teach
from scenarios.granulate.settings import GranulateSettings
from scenarios.model_file import StoredModel, require_same_axis
from scenarios.procedure import Surroundings


class GranulateProcedures:
    def __init__(
        self,
        around: Surroundings,
        settings: GranulateSettings,
        method: str,
        analyser: Analyser,
        samples: Sequence[Sample],
        scans: int,
    ) -> None:
        self._around = around
        self._settings = settings
        self._method = method
        self._analyser = analyser
        self._samples = samples
        self._scans = scans
        self._scanner = Scanner(around, settings)

    def teach(self) -> StoredModel:
        library = teach(self._around, self._scanner, self._samples, self._scans)
        return self._fitted(Teaching(library, self._scanner.serial_numbers, self._settings.ranges_nm))

    def load(self, model: StoredModel) -> StoredModel:
        teaching, here = Teaching.of(model), self._scanner.axis.wavelength_nm
        require_same_axis(model, teaching.library.spectra.axis.wavelength_nm, here, self._scanner.serial_numbers)
        if model.manifest["method"] != self._method:
            return self._fitted(teaching)
        restored(self._analyser, model)
        self._record_library(teaching)
        return model

    def run(self, duration_s: float) -> None:
        Monitor(self._around, self._scanner, self._analyser, self._settings).run(duration_s)

    def _fitted(self, teaching: Teaching) -> StoredModel:
        self._around.progress("fitting", 0)
        self._analyser.fit(teaching.materials)
        self._record_library(teaching)
        return teaching.stored(self._method, self._analyser)

    def _record_library(self, teaching: Teaching) -> None:
        library = teaching.materials
        means = library.means(library.spectra.reflectance)
        self._around.record("library", {"names": library.names, "axis": library.spectra.axis, "reflectance": means})
