"""Roles that a person fills."""

from collections.abc import Callable, Mapping

Prompt = Callable[[str], None]
"""Blocks until it is done."""


class ManualLamp:
    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self._is_on: bool | None = None

    def switch(self, on: bool) -> None:
        if on != self._is_on:
            self._prompt("Switch the lamp on." if on else "Switch the lamp off, and keep other light from the probe.")
            self._is_on = on


class ManualStage:
    """A probe that stands still. Things are brought under it wherever a stage would come to rest."""

    def __init__(self, prompt: Prompt, places_mm: Mapping[tuple[float, float], str], elsewhere: str) -> None:
        self._prompt = prompt
        self._places_mm = places_mm
        self._elsewhere = elsewhere
        self._destination_mm = (0.0, 0.0)
        self._under_probe = ""

    def identify(self) -> str:
        return "moved by hand"

    def home(self) -> None:
        self._under_probe = ""

    def move_to(self, x_mm: float, y_mm: float, speed_mm_s: float) -> None:
        self._destination_mm = (x_mm, y_mm)

    def wait_until_idle(self) -> None:
        if (wanted := self._places_mm.get(self._destination_mm, self._elsewhere)) != self._under_probe:
            self._prompt(f"Put {wanted} under the probe.")
            self._under_probe = wanted

    def position_mm(self) -> tuple[float, float]:
        return self._destination_mm

    def stop(self) -> None:
        """Nothing moves by itself."""
