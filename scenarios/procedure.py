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
