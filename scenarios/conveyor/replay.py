"""Another method on a conveyor recording. The items went where the first one sent them."""

import time

from scenarios.conveyor.model import ConveyorChoice, Teaching, require_same_frames, views_of
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.model_file import StoredModel
from scenarios.procedure import Record
from scenarios.scoring import Message


class ConveyorReplayer:
    replaces = ("decision",)

    def __init__(self, model: StoredModel, choice: ConveyorChoice, settings: ConveyorSettings, record: Record) -> None:
        self.model = choice.adopt_teaching(model, Teaching.of(model))
        self._classifier = choice.learner
        self._threshold = settings.threshold
        self._record = record

    def take(self, message: Message) -> None:
        if message.topic == "background":
            self._background = message.data["picture"]
            require_same_frames(self.model, self._background)
        elif message.topic == "frames":
            self._views = views_of(message.data["shots"], self._background)
        elif message.topic == "decision":
            started_s, probability = time.perf_counter(), float(self._classifier.pet_probability([self._views])[0])
            changed = {"probability": probability, "is_ejected": probability > self._threshold}
            self._record("decision", {**message.data, **changed, "computing_s": time.perf_counter() - started_s})
