"""The `teach` procedure: the operator feeds items of each class, and the camera collects them."""

from typing import NamedTuple

import numpy as np

from instruments.errors import InstrumentError
from instruments.interfaces import Note
from scenarios.conveyor.model import Teaching
from scenarios.conveyor.procedures.barrier import Barrier
from scenarios.conveyor.procedures.lookout import Lookout
from scenarios.conveyor.procedures.odometer import Odometer
from scenarios.conveyor.shots import Shot
from scenarios.procedure import Surroundings

COUNT_TOLERANCE = 0.4


class Syllabus(NamedTuple):
    pet_items: int
    other_items: int


def teach(around: Surroundings, odometer: Odometer, lookout: Lookout, barrier: Barrier, syllabus: Syllabus) -> Teaching:
    """Also times the camera against the part sensor, since few cameras state their latency."""
    shots, labels, fronts_mm = list[list[Shot]](), list[bool](), list[float]()
    for is_pet, count in zip((True, False), syllabus, strict=True):
        kind, is_fed = "PET items" if is_pet else "items that are not PET", False
        text = f"Have {count} {kind} ready. Confirm, and only then lay them on the belt, well apart."
        around.operator.ask(Note("load", text, {"is_pet": is_pet, "count": count}))
        while not is_fed:
            barrier.poll()
            for sighting in lookout.look():
                shots.append(list(sighting.shots))
                labels.append(is_pet)
                fronts_mm.append(sighting.front_mm)
            if odometer.is_due:
                odometer.poll()
                around.progress("teaching", min(len(shots) / sum(syllabus), 1))
                is_fed = any(note.kind == "fed" for note in around.operator.announcements())
        if abs((found := labels.count(is_pet)) - count) > COUNT_TOLERANCE * count:
            raise InstrumentError(
                f"camera: it found {found} items among {count} {kind}; check the light and the layout"
            )
    devices = {"camera": around.instruments["camera"].identify()}
    latency_s = lookout.latency_s + barrier.camera_lag_s(fronts_mm)
    return Teaching(shots, np.array(labels), lookout.background, devices, latency_s)
