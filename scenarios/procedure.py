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


RECOVERED = "recovered"
"""An event of every station."""


@dataclass(frozen=True)
class Surroundings:
    instruments: Mapping[str, Any]
    """By role. One that is absent or not used is left out."""
    clock: Clock
    operator: Operator
    record: Record
    progress: Progress

    def recovered(self, what: str) -> None:
        record_recovery(self.record, what)


def record_recovery(record: Record, what: str) -> None:
    record("event", {"name": RECOVERED, "what": what})


class Events:
    """Records each event when its condition begins to hold."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._holding: set[str] = set()

    def update(self, name: str, holds: bool) -> None:
        if holds and name not in self._holding:
            self._record("event", {"name": name})
        (self._holding.add if holds else self._holding.discard)(name)


def spoken_shares(shares_pct: Mapping[str, float]) -> str:
    return " with ".join(f"{round(pct, 1):g} % {name}" for name, pct in shares_pct.items())
