"""Another method on a granulate recording."""

from algorithms.granulate.analysis import Analyser
from instruments.interfaces import Note
from scenarios.choice import Choice
from scenarios.granulate.metrics import EVENTS
from scenarios.granulate.model import Teaching
from scenarios.granulate.procedures.judge import Judge
from scenarios.granulate.procedures.scanner import Scan
from scenarios.granulate.recorded import LastScan
from scenarios.granulate.settings import GranulateSettings
from scenarios.model_file import StoredModel, require_same_axis
from scenarios.procedure import Record
from scenarios.scoring import Message


class GranulateReplayer:
    replaces = ("decision", "watch", "library", *EVENTS)

    def __init__(
        self, model: StoredModel, choice: Choice[Analyser], settings: GranulateSettings, record: Record
    ) -> None:
        self._teaching = Teaching.of(model)
        self.model = choice.adopt(model, self._teaching.materials)
        self._judge, self._last = Judge(record, choice.learner, settings), LastScan()
        record("library", self._teaching.means())

    def take(self, message: Message) -> None:
        self._last.take(message)
        if message.topic == "references":
            taught_nm = self._teaching.library.spectra.axis.wavelength_nm
            require_same_axis(self.model, taught_nm, self._last.axis.wavelength_nm, {"": "the recording"})
        elif message.topic == "operator/announcements":
            for note in message.data["result"]:
                self._judge.hear(Note(**note))
        elif message.topic == "decision":
            self._judge.add(Scan(self._last.spectrum(), message.data["fault"]), message.data["scan_s"])
