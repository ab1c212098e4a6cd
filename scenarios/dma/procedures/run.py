"""The `run` procedure: sweep pellets of each lot that arrives, and have the lot judged."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from instruments.errors import SampleError
from scenarios.dma.procedures.judge import Judge
from scenarios.dma.procedures.measuring import measure
from scenarios.dma.settings import DmaSettings
from scenarios.procedure import Surroundings
from scenarios.span import Span

IDLE_S = 300.0


def monitor(around: Surroundings, judge: Judge, settings: DmaSettings, span: Span) -> None:
    """A lot that has been begun is finished."""
    waiting = deque[Mapping[str, Any]]()
    while span.left_s() > 1e-6:
        around.progress("testing lots", span.fraction)
        waiting += [note.details for note in around.operator.announcements() if note.kind == "delivery"]
        if waiting:
            _test(around, judge, settings, waiting.popleft())
        else:
            span.idle(IDLE_S)


def _test(around: Surroundings, judge: Judge, settings: DmaSettings, lot: Mapping[str, Any]) -> None:
    try:
        for _ in range(settings.pellets):
            judge.add(lot["lot"], measure(around, settings.ramp, lot))
    except SampleError as error:
        judge.conclude(lot, str(error))
    else:
        judge.conclude(lot)
