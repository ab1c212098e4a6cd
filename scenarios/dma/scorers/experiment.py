"""What the DMA station's offline experiments are given."""

from dataclasses import dataclass

from algorithms.dma.identifier import Identifier, Lesson
from scenarios.dma.settings import DmaSettings
from scenarios.procedure import Progress, Record
from scenarios.scoring import Recorded


@dataclass(frozen=True)
class Experiment:
    lesson: Lesson
    identifier: Identifier
    """The run's method, not yet fitted."""
    settings: DmaSettings
    seed: int
    recorded: Recorded
    record: Record
    progress: Progress
