"""An operator who does what is asked, in simulated time."""

from collections.abc import Callable

from instruments.interfaces import Note
from twin.plant import Plant


class VirtualOperator:
    def __init__(self, plant: Plant, act: Callable[[Note], None], handling_s: float) -> None:
        self._plant = plant
        self._act = act
        self._handling_s = handling_s
        self._unheard: list[Note] = []

    def ask(self, request: Note) -> None:
        self._plant.sleep(self._handling_s)
        self._act(request)

    def announce(self, note: Note) -> None:
        self._unheard.append(note)

    def announcements(self) -> list[Note]:
        notes, self._unheard = self._unheard, []
        return notes
