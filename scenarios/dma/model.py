"""A DMA model: the sweeps that it was taught on. Every method is fitted again from them, in seconds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from algorithms.cache import digest
from algorithms.dma.identifier import Identifier, Lesson
from algorithms.dma.matcher import Matcher
from algorithms.dma.paper import PaperIdentifier
from algorithms.dma.users import UsersIdentifier
from instruments.dma.ramp import Ramp
from instruments.readings import Floats, Sweep
from scenarios.choice import Choice, complaint_about
from scenarios.model_file import StoredModel


def choose(method: str, factory: Callable[[], Any] | None, threshold: float) -> Choice[Identifier]:
    if factory:
        return Choice(method, UsersIdentifier(factory, complaint_about(method)))
    return Choice(method, PaperIdentifier() if method == "paper" else Matcher(threshold))


def stored(lesson: Lesson, ramp: Ramp, tester: str) -> StoredModel:
    joined, (grades, of_sweep) = Sweep.join(lesson.sweeps), np.unique(lesson.grades, return_inverse=True)
    arrays = {
        "readings": np.array([joined.temperature_c, joined.storage_n_mm, joined.phase_rad]),
        "lengths": np.array(list(map(len, lesson.sweeps))),
        "grade": of_sweep,
        "lot": lesson.lots,
    }
    group_of = dict(zip(lesson.grades.tolist(), lesson.groups.tolist(), strict=True))
    manifest = {
        "station": "dma",
        "method": None,
        "classes": grades.tolist(),
        "groups": [group_of[grade] for grade in grades],
        "devices": {"tester": tester},
        "ramp": ramp.model_dump(),
        "preprocessing": "none: temperature, storage stiffness and phase as they were read",
        "data": f"{len(of_sweep)} pellets from {len(np.unique(lesson.lots))} lots of {len(grades)} grades",
        "data_sha256": digest(tuple(grades.tolist()), *arrays.values()),
    }
    return StoredModel(manifest, arrays)


def lesson_of(model: StoredModel, grid_c: Floats) -> Lesson:
    manifest, arrays = model.manifest, model.arrays
    parts = np.split(arrays["readings"], np.cumsum(arrays["lengths"])[:-1], axis=1)
    sweeps = [Sweep(at_c, storage, phase, manifest["ramp"]["frequency_hz"]) for at_c, storage, phase in parts]
    groups, grades = (np.array(manifest[key])[arrays["grade"]] for key in ("groups", "classes"))
    return Lesson(sweeps, groups, grades, arrays["lot"], grid_c)
