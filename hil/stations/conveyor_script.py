"""The conveyor station's timeline, as the operator knows it."""

from collections.abc import Iterator

from hil.station import Script
from instruments.interfaces import Note
from scenarios.conveyor.setup import ConveyorStep

FED = Note("fed", "Confirm when the last item has left the belt.", {})
FAULTS_BY_HAND = {"black_frames": "Cover the lens.", "mended": "Undo every fault."}


class ConveyorScript(Script):
    def follow_up(self, request: Note) -> Note | None:
        return FED if request.kind == "load" else None

    def prompt(self, step: ConveyorStep) -> str | None:
        if step.feed is not None:
            batch = f", of the batch {step.batch}" if step.batch else ""
            return f"Begin to feed {step.feed} items{batch}." if step.feed else "Stop feeding."
        return "" if step.speed_m_s else FAULTS_BY_HAND.get(str(step.fault))

    def finish(self, step: ConveyorStep) -> Iterator[Note]:
        if step.speed_m_s:
            yield Note("speed", f"Run the belt at {step.speed_m_s:g} m/s.", {"speed_m_s": step.speed_m_s})
