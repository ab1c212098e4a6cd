"""The `teach` procedure: pellets of each approved lot are swept."""

from collections.abc import Sequence

import numpy as np

from algorithms.dma.identifier import Lesson
from scenarios.dma.procedures.measuring import measure
from scenarios.dma.settings import DmaSettings
from scenarios.procedure import Surroundings

Syllabus = Sequence[tuple[str, str, int]]
"""Each lot is a grade, its group and a number of pellets."""


def teach(around: Surroundings, settings: DmaSettings, syllabus: Syllabus) -> Lesson:
    sweeps = []
    for number, (grade, _, pellets) in enumerate(syllabus):
        around.progress("teaching", number / len(syllabus))
        sweeps += [measure(around, settings.ramp, {"lot": f"A{number + 1}", "grade": grade}) for _ in range(pellets)]
    grades, groups, counts = map(np.array, zip(*syllabus, strict=True))
    lots = np.repeat(np.arange(len(counts)), counts)
    return Lesson(sweeps, groups[lots], grades[lots], lots, settings.grid_c)
