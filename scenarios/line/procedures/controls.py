"""What the supervisor can see of the line, and do to it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

Done = Callable[[], None]
"""Is called when the operator has finished the job."""


class Report(NamedTuple):
    """One message from a station's own procedure."""

    station: str
    topic: str
    data: Mapping[str, Any]


class Controls(Protocol):
    def arrivals(self) -> Sequence[tuple[str, str, bool]]:
        """Since the last call: each lot, its label, and whether an earlier shift released it."""

    def reports(self) -> Sequence[Report]:
        """Since the last call."""

    def in_feeder(self, label: str) -> Sequence[tuple[str, float]]:
        """Each lot with its kilograms. The first is running."""

    def divert(self, is_diverted: bool) -> None: ...

    def load(self, lot: str, done: Done) -> None: ...

    def hold(self, lot: str, replacement: str | None, done: Done) -> None:
        """If it is in a feeder, it is taken out, and the replacement is put in."""

    def change_to(self, order: int, done: Done) -> None: ...

    def service(self, station: str, done: Done) -> None: ...
