"""The granulate station's twin, as the benches and the timeline see it."""

from hil.station import Plan, Twin
from hil.stations.granulate_script import looks_of
from instruments.interfaces import Note
from scenarios.granulate.setup import GranulateStep
from scenarios.procedure import Record
from twin.granulate.rig import GranulateRig
from twin.plant import Plant


class GranulateTwin(Twin):
    handling_s = 30.0  # assumed

    def __init__(self, plant: Plant, plan: Plan, truth: Record) -> None:
        super().__init__()
        self.rig = rig = GranulateRig(plant, plan.world, plan.streams, truth)
        self.parts = {**rig.spectrometers, "stage": rig.stage, "lamp": rig.lamp}
        if "looks" in plan.score:
            truth("looks", looks_of(plan))

    def act(self, request: Note) -> None:
        if request.kind == "load":
            self.rig.frame.load_sample(request.details["material"], request.details["lot"])

    def perform(self, step: GranulateStep) -> None:
        if step.feed:
            self.rig.frame.feed(step.feed)
        elif step.change_to:
            self.rig.frame.change_to(step.change_to)
        elif step.fault:
            self.rig.inject(step.fault)
