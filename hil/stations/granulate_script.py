"""The granulate station's timeline, as the operator knows it."""

from collections.abc import Iterator

from hil.station import Plan, Script
from instruments.errors import InvalidValue
from instruments.interfaces import Note
from scenarios.granulate.setup import GranulateStep, main_material
from scenarios.procedure import spoken_shares
from twin.granulate.looks import pairs_by_look
from twin.materials.catalogue import EVERY_SHELF, load_catalogue

FAULTS_BY_HAND = {
    "lamp_out": "Cover the lamp, or switch it off.",
    "vis_blocked": "Cover the VIS fibre.",
    "nir_blocked": "Cover the NIR fibre.",
    "mended": "Undo the fault.",
}


def looks_of(plan: Plan) -> dict[str, list[tuple[str, str]]]:
    """The taught pairs, by how they look. Raises InvalidValue."""
    recipes = load_catalogue(plan.world.materials, EVERY_SHELF)
    taught = plan.model.manifest["classes"] if plan.model else plan.teach.samples
    if plan.world.library or not recipes.keys() >= {*taught}:
        raise InvalidValue("'looks' tells a colour from its recipe, so each taught material needs one", "teach")
    return pairs_by_look(taught, recipes)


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
