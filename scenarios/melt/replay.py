"""Another method on a melt recording."""

from algorithms.melt.estimation import Estimator
from instruments.errors import InputError
from scenarios.choice import Choice
from scenarios.melt.metrics import EVENTS
from scenarios.melt.model import Teaching
from scenarios.melt.procedures.judge import Circumstances, Judge
from scenarios.melt.recorded import LastScan
from scenarios.melt.settings import MeltSettings
from scenarios.model_file import StoredModel, require_same_axis
from scenarios.procedure import Record
from scenarios.scoring import Message


class MeltReplayer:
    replaces = ("decision", *EVENTS)

    def __init__(self, model: StoredModel, choice: Choice[Estimator], settings: MeltSettings, record: Record) -> None:
        self._teaching = Teaching.of(model)
        if (taught := list(self._teaching.ranges)) != list(settings.ranges):
            raise InputError(f"the model was taught on {taught}, but the recording holds {list(settings.ranges)}")
        self.model = choice.adopt(model, self._teaching.calibration)
        self._judge, self._last = Judge(record, choice.learner, self._teaching, settings), LastScan(settings)

    def take(self, message: Message) -> None:
        self._last.take(message)
        if message.topic == "references":
            for sensor, axis in self._last.axes.items():
                require_same_axis(self.model, self._teaching.calibration.axes[sensor], axis, {"": "the recording"})
        elif message.topic == "scan":
            self._judge.add(self._last.scan(message.data["faults"]), Circumstances(**message.data["circumstances"]))
