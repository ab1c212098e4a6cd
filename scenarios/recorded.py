"""What a station gives back from a recording, for a laboratory's results, for tables and for another method."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol

from instruments.readings import Floats
from scenarios.model_file import StoredModel
from scenarios.scoring import Message


class Answer(NamedTuple):
    time_s: float
    """The middle of the measurement."""
    shares_pct: Mapping[str, float]
    """Empty if the station gave no answer."""
    sample: str = ""
    """If the station knows what it measured, as it does a lot."""


class Row(NamedTuple):
    """One corrected spectrum or trace."""

    time_s: float
    sensor: str
    axis: Floats
    values: Floats
    sample: str = ""


class Replayer(Protocol):
    """Is shown a recording's messages in order, and records its own decisions in place of the old ones."""

    @property
    def model(self) -> StoredModel: ...

    @property
    def replaces(self) -> Collection[str]:
        """Topics and events."""

    def take(self, message: Message) -> None: ...
