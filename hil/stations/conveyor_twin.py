"""The conveyor station's twin, as the benches and the timeline see it."""

from typing import Any

from hil.station import Plan, Twin
from hil.stations.conveyor_script import FED
from instruments.camera.newest import NewestFrame
from instruments.interfaces import Note
from scenarios.conveyor.setup import ConveyorStep
from scenarios.procedure import Record
from twin.conveyor.rig import ConveyorRig
from twin.plant import Plant


class ConveyorTwin(Twin):
    handling_s = 0.5  # assumed

    def __init__(self, plant: Plant, plan: Plan, truth: Record) -> None:
        super().__init__()
        self._plant = plant
        self._rig = rig = ConveyorRig(plant, plan.settings.layout, plan.world, plan.streams, truth)
        rig.belt.on_empty = lambda: self.said.append(FED)
        self.parts = {"camera": rig.camera, "belt": rig.drum, "sensor": rig.sensor, "ejector": rig.ejector}

    def instrument(self, role: str) -> Any:
        if role != "camera":
            return self.parts[role]
        self._rig.camera.stream_to((camera := NewestFrame("virtual camera", self._plant)).put)
        return camera

    def act(self, request: Note) -> None:
        if request.kind == "load":
            self.said.clear()
            self._rig.feed_sorted(request.details["count"], request.details["is_pet"])

    def perform(self, step: ConveyorStep) -> None:
        if step.feed:
            self._rig.feed(step.feed, step.batch)
        elif step.fault:
            self._rig.inject(step.fault, step.by_pct, step.over_s or 0)
        elif step.feed == 0:
            self._rig.belt.stop_feeding()
