"""The granulate station's timeline, as the operator knows it."""

from collections.abc import Iterator

from hil.station import Script
from instruments.interfaces import Note
from scenarios.granulate.setup import GranulateStep, main_material
from scenarios.procedure import spoken_shares

FAULTS_BY_HAND = {
    "lamp_out": "Cover the lamp, or switch it off.",
    "vis_blocked": "Cover the VIS fibre.",
    "nir_blocked": "Cover the NIR fibre.",
    "mended": "Undo the fault.",
}


class GranulateScript(Script):
    _running = ""
    _is_watching = False

    def has_requests(self) -> bool:
        return self.plan.model is None

    def prompt(self, step: GranulateStep) -> str | None:
        if step.feed:
            return f"Replace what is in the frame with {spoken_shares(step.feed)}."
        return f"Fill the hopper with {step.change_to}." if step.change_to else FAULTS_BY_HAND.get(str(step.fault))

    def begin(self, step: GranulateStep) -> None:
        if not step.fault:
            self.declare("feed", {"shares_pct": {}})

    def finish(self, step: GranulateStep) -> Iterator[Note]:
        if step.feed:
            self.declare("feed", {"shares_pct": step.feed, "settle_s": self.plan.settings.settle_s})
            self._running = main_material(step.feed)
            if step.watch_for:
                yield self._watch("residue", f"Look for {step.watch_for} in {self._running}.", step.watch_for)
            elif self._is_watching:
                self._is_watching = False
                yield Note("stand down", "Stop looking for residue.", {})
        elif step.change_to:
            old, self._running = self._running, step.change_to
            yield self._watch("change", f"The hopper was changed from {old} to {self._running}.", old)

    def _watch(self, kind: str, text: str, old: str) -> Note:
        self._is_watching = True
        return Note(kind, text, {"old": old, "new": self._running})
