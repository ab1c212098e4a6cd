"""A DMA recording's sweeps and answers."""

from collections.abc import Iterator

from algorithms.dma.traces import on_grid
from instruments.readings import Sweep
from scenarios.dma.settings import DmaSettings
from scenarios.recorded import Answer, Row
from scenarios.scoring import Recorded


def answers(recorded: Recorded) -> Iterator[Answer]:
    """Over a lot, their mean is the share of its pellets that was taken for each grade."""
    none_pct = {data["grade"]: 0.0 for _, _, data in recorded.messages("reference")}
    for _, time_s, data in recorded.messages("decision"):
        yield Answer(time_s, none_pct | ({data["grade"]: 100.0} if data["grade"] else {}), data["lot"])


def rows(recorded: Recorded, settings: DmaSettings) -> Iterator[Row]:
    for _, time_s, data in recorded.messages("sweep"):
        if not data["fault"]:
            traces = on_grid(Sweep(**data["sweep"]), settings.grid_c)
            for name, trace in zip(("storage", "tan-delta"), traces, strict=True):
                yield Row(time_s, name, settings.grid_c, trace, data["lot"])
