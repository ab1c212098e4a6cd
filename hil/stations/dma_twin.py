"""The DMA station's twin, as the benches and the timeline see it."""

from hil.station import Plan, Twin
from instruments.dma.ramp import Ramp
from instruments.interfaces import Note
from scenarios.dma.setup import DmaStep
from scenarios.procedure import Record
from twin.dma.store import Store
from twin.dma.tester import VirtualTester
from twin.plant import Plant


class DmaTwin(Twin):
    handling_s = 60.0  # assumed

    def __init__(self, plant: Plant, plan: Plan, truth: Record) -> None:
        super().__init__()
        self._truth = truth
        self._store = Store(plan.world, plan.streams, truth)
        self._tester = VirtualTester(plant, plan.world, plan.streams, truth)
        self.parts = {"tester": self._tester}

    def act(self, request: Note) -> None:
        if request.kind == "pellet":
            if (lot := request.details["lot"]) not in self._store:
                self._store.receive(lot, request.details["grade"])
            self._tester.pellet = self._store.take_pellet(lot)
        elif request.kind == "sweep":
            self._tester.start(Ramp(**request.details))
        elif request.kind == "stop":
            self._tester.stop()

    def perform(self, step: DmaStep) -> None:
        if step.fault:
            self._tester.faults.append(step.fault)
        else:
            share = (step.contamination_pct or 0) / 100
            self._store.receive(str(step.lot), str(step.holds or step.deliver), step.water_pct, step.contaminant, share)
            self._truth("lot", step.truth)
