"""Another method on a melt recording."""

from algorithms.melt.estimation import Estimator
from instruments.errors import InputError
from scenarios.melt.metrics import EVENTS
from scenarios.melt.model import Teaching, adopted
from scenarios.melt.procedures.judge import Circumstances, Judge
from scenarios.melt.recorded import LastScan
from scenarios.melt.settings import MeltSettings
from scenarios.model_file import StoredModel, require_same_axis
from scenarios.procedure import Record
from scenarios.scoring import Message


class MeltReplayer:
    replaces = ("decision", *EVENTS)

    def __init__(
        self, model: StoredModel, method: str, estimator: Estimator, settings: MeltSettings, record: Record
    ) -> None:
        self.model = adopted(model, method, estimator)
        self._teaching = Teaching.of(model)
        if (taught := list(self._teaching.ranges)) != list(settings.ranges):
            raise InputError(f"the model was taught on {taught}, but the recording holds {list(settings.ranges)}")
        self._judge, self._last = Judge(record, estimator, self._teaching, settings), LastScan(settings)

    def take(self, message: Message) -> None:
        self._last.take(message)
        if message.topic == "references":
            for sensor, axis in self._last.axes.items():
                require_same_axis(self.model, self._teaching.calibration.axes[sensor], axis, {"": "the recording"})
        elif message.topic == "scan":
            self._judge.add(self._last.scan(message.data["faults"]), Circumstances(**message.data["circumstances"]))
