"""The DMA station's timeline, as the operator knows it."""

from collections.abc import Iterator

from hil.station import Plan, Script
from instruments.interfaces import Note
from scenarios.dma.setup import DmaStep
from scenarios.procedure import Record
from twin.dma.stock import grades


class DmaScript(Script):
    def __init__(self, plan: Plan, declare: Record) -> None:
        super().__init__(plan, declare)
        self._held = {step.lot: step.holds or step.deliver for step in plan.timeline}
        self._groups = {name: grade.group for name, grade in grades(plan.world).items()}

    def completed(self, request: Note) -> Note:
        if request.kind == "pellet":
            grade = self._held.get(lot := request.details["lot"], request.details["grade"])
            self.declare("pellet", {"lot": lot, "grade": grade, "group": self._groups[grade]})
        return request

    def prompt(self, step: DmaStep) -> str | None:
        flaws = [f" with {step.water_pct:.1f} % water"] if step.water_pct else []
        flaws += [f" with {step.contamination_pct:g} % of {step.contaminant}"] if step.contaminant else []
        return step.deliver and f"Bring {step.holds or step.deliver}{' and'.join(flaws)}, labelled lot {step.lot}."

    def finish(self, step: DmaStep) -> Iterator[Note]:
        if step.deliver:
            self.declare("lot", step.truth)
            yield Note(
                "delivery", f"Lot {step.lot} of {step.deliver} has come.", {"lot": step.lot, "grade": step.deliver}
            )
