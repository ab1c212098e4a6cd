"""What a procedure is given. It never sees the scenario or the bench."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from instruments.clock import Clock
from instruments.interfaces import Operator

Record = Callable[[str, Mapping[str, Any]], None]
"""Writes a message to a topic of the recording."""

Progress = Callable[[str, float], None]
"""Called with what is being done, and the fraction of it that is done."""


@dataclass(frozen=True)
class Surroundings:
    instruments: Mapping[str, Any]
    """By role."""
    clock: Clock
    operator: Operator
    record: Record
    progress: Progress


class Events:
    """Records each event when its condition begins to hold."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._holding: set[str] = set()

    def update(self, name: str, holds: bool) -> None:
        if holds and name not in self._holding:
            self._record("event", {"name": name})
        (self._holding.add if holds else self._holding.discard)(name)
