"""The conveyor station's two procedures, around one belt."""

from algorithms.conveyor.health import Visibility
from instruments.interfaces import Note
from scenarios.conveyor.model import ConveyorChoice, Teaching, require_same_frames
from scenarios.conveyor.procedures.barrier import Barrier
from scenarios.conveyor.procedures.lookout import Lookout
from scenarios.conveyor.procedures.odometer import Odometer
from scenarios.conveyor.procedures.run import Sorter
from scenarios.conveyor.procedures.teach import Syllabus, teach
from scenarios.conveyor.settings import ConveyorSettings
from scenarios.model_file import StoredModel
from scenarios.procedure import Surroundings
from scenarios.span import Span


class ConveyorProcedures:
    def __init__(
        self, around: Surroundings, settings: ConveyorSettings, choice: ConveyorChoice, syllabus: Syllabus
    ) -> None:
        self._around = around
        self._settings = settings
        self._choice = choice
        self._syllabus = syllabus
        around.instruments["ejector"].shut()
        around.operator.ask(Note("clear", "Clear the belt, and stand back: it is about to start.", {}))
        self._odometer = Odometer(around, settings.layout)
        self._odometer.start(settings.speed_m_s)
        self._lookout = Lookout(around, settings, self._odometer)

    def teach(self) -> StoredModel:
        barrier = Barrier(self._around, self._settings.layout.sensor_mm, self._odometer)
        return self.load(teach(self._around, self._odometer, self._lookout, barrier, self._syllabus).stored())

    def load(self, model: StoredModel) -> StoredModel:
        require_same_frames(model, self._lookout.background)
        self._around.progress("fitting", 0)
        model = self._choice.adopt_teaching(model, teaching := Teaching.of(model))
        self._choice.learner.pet_probability(teaching.items[:1])  # compiles now, and not with an item on its way
        self._lookout.latency_s = teaching.camera_latency_s
        self._visibility = Visibility([views[0] for views in teaching.items])
        return model

    def run(self, span: Span) -> None:
        parts = self._odometer, self._lookout, self._choice.learner, self._visibility
        Sorter(self._around, self._settings, *parts).run(span)
