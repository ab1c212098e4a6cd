"""Another method on a DMA recording."""

from algorithms.dma.identifier import Identifier
from instruments.errors import InputError
from instruments.readings import Sweep
from scenarios.choice import Choice
from scenarios.dma.procedures.judge import Judge
from scenarios.dma.settings import DmaSettings
from scenarios.model_file import StoredModel
from scenarios.procedure import Record
from scenarios.scoring import Message


class DmaReplayer:
    replaces = ("decision", "verdict", "reference", "unknown_polymer", "lot_held")

    def __init__(self, model: StoredModel, choice: Choice[Identifier], settings: DmaSettings, record: Record) -> None:
        if model.manifest["ramp"] != settings.ramp.model_dump():
            raise InputError(f"the model was taught with the ramp {model.manifest['ramp']}, and the recording was not")
        self._judge = Judge(record, choice, settings)
        self.model = self._judge.adopt(model)

    def take(self, message: Message) -> None:
        topic, _, data = message
        if topic == "sweep" and not data["fault"]:
            self._sweep = Sweep(**data["sweep"])
        elif topic == "decision":
            self._judge.add(data["lot"], self._sweep)
        elif topic == "verdict":
            is_taught = data["grade"] in self.model.manifest["classes"]
            self._judge.conclude(data, data["failure"] if is_taught else f"the model was not taught {data['grade']}")
