"""The DMA station's two procedures: measuring approved lots, and testing those that arrive."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from algorithms.dma.identifier import Identifier, Lesson
from instruments.errors import SampleError
from scenarios.dma.model import stored
from scenarios.dma.procedures.judge import Judge
from scenarios.dma.procedures.measuring import measure
from scenarios.dma.settings import DmaSettings
from scenarios.model_file import StoredModel
from scenarios.procedure import Surroundings
from scenarios.span import Span

IDLE_S = 300.0


class DmaProcedures:
    def __init__(
        self,
        around: Surroundings,
        settings: DmaSettings,
        method: str,
        identifier: Identifier,
        lots: Sequence[tuple[str, str, int]],
    ) -> None:
        """Each lot to teach is a grade, its group and a number of pellets."""
        self._around = around
        self._settings = settings
        self._method = method
        self._judge = Judge(around.record, method, identifier, settings)
        self._lots = lots

    def teach(self) -> StoredModel:
        ramp, sweeps = self._settings.ramp, []
        for number, (grade, _, pellets) in enumerate(self._lots):
            self._around.progress("teaching", number / len(self._lots))
            sweeps += [measure(self._around, ramp, {"lot": f"A{number + 1}", "grade": grade}) for _ in range(pellets)]
        grades, groups, counts = map(np.array, zip(*self._lots, strict=True))
        lots = np.repeat(np.arange(len(counts)), counts)
        lesson = Lesson(sweeps, groups[lots], grades[lots], lots, self._settings.grid_c)
        return self.load(stored(lesson, self._method, ramp, self._around.instruments["tester"].identify()))

    def load(self, model: StoredModel) -> StoredModel:
        self._around.progress("fitting", 0)
        return self._judge.adopt(model)

    def run(self, span: Span) -> None:
        """A lot that has been begun is finished."""
        around, waiting = self._around, deque[Mapping[str, Any]]()
        while span.left_s() > 1e-6:
            around.progress("testing lots", span.fraction)
            waiting += [note.details for note in around.operator.announcements() if note.kind == "delivery"]
            if waiting:
                self._test(waiting.popleft())
            else:
                span.idle(IDLE_S)

    def _test(self, lot: Mapping[str, Any]) -> None:
        try:
            for _ in range(self._settings.pellets):
                self._judge.add(lot["lot"], measure(self._around, self._settings.ramp, lot))
        except SampleError as error:
            self._judge.conclude(lot, str(error))
        else:
            self._judge.conclude(lot)
