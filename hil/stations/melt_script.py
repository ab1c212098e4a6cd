"""The melt station's timeline, as the operator knows it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from hil.station import Plan, Script
from instruments.interfaces import MENDED, Note
from scenarios.melt.setup import MeltStep
from scenarios.procedure import Record, spoken_shares
from twin.melt.stock import Stock

FAULTS_BY_HAND = {
    "interlock_open": "Open the laser's interlock.",
    "starved_feed": "Stop the feeders.",
    "unplugged": "Unplug the {device} spectrometer.",
    "mended": "Undo every fault.",
}
"""Nobody is asked to block a die, to break a sensor, or to handle a fibre that carries the laser."""


def blend_of(plan: Plan) -> Sequence[str]:
    return plan.model.manifest["classes"] if plan.model else plan.teach.blend


class MeltScript(Script):
    def __init__(self, plan: Plan, declare: Record) -> None:
        super().__init__(plan, declare)
        self._stock = Stock(plan.world, plan.streams.under("grade"))
        self._feed_pct: Mapping[str, float] = {}
        self._is_starved = False

    def completed(self, request: Note) -> Note:
        if request.kind == "empty":
            self.declare("blend", {"materials": self._described(blend_of(self.plan))})
        if request.kind != "load" or request.details["feed_pct"]:
            return request
        first_pct = self.plan.timeline[0].feed
        text = "Check that melt flows." if self.plan.settings.is_observing else f"Feed {spoken_shares(first_pct)}."
        return Note("load", text, {"feed_pct": first_pct})

    def prompt(self, step: MeltStep) -> str | None:
        if step.feed:
            return "" if step is self.plan.timeline[0] else f"Set the feeders to {spoken_shares(step.feed)}."
        text = FAULTS_BY_HAND.get(str(step.fault))
        return text and text.format(device=step.device)

    def begin(self, step: MeltStep) -> None:
        if step.feed or step.fault == "starved_feed":
            self.declare("declared", {"shares_pct": {}, "settle_s": 0})

    def finish(self, step: MeltStep) -> Iterator[Note]:
        was_starved = self._is_starved
        self._is_starved = step.fault == "starved_feed" or (was_starved and step.fault != "mended")
        if step.feed:
            # An observed line runs what its owner has chosen. Its first feed is only for the twin.
            self._feed_pct = {} if self.plan.settings.is_observing and step is self.plan.timeline[0] else step.feed
            self.declare("feed", {"shares_pct": step.feed, "materials": self._described(step.feed)})
        else:
            self.declare("fault", {"fault": step.fault})
        if (step.feed or was_starved) and not self._is_starved:
            # The first feed was purged through before time zero.
            settle_s = 0 if step is self.plan.timeline[0] else self.plan.settings.settle_s
            self.declare("declared", {"shares_pct": self._feed_pct, "settle_s": settle_s})
        if step.fault == "mended":
            yield MENDED

    def _described(self, names: Collection[str]) -> dict[str, Any]:
        known = self._stock.described(name for name in names if self._stock.base_of(name) in self._stock.names)
        return {name: known.get(name) or {"grade_of": name, "family": name} for name in names}
