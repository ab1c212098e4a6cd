"""Grades, their lots, and single pellets."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from instruments.errors import InvalidValue, known_name
from twin.data_files import read_data
from twin.dma.polymer import Polymer
from twin.dma.world import DmaWorld

SHIFTS = {"tg_c": (0.6, 0.25), "melting_c": (0.5, 0.2), "crystal_c": (1.0, 0.7), "flow_decades": (0.05, 0.02)}
"""Standard deviations between lots, and between the mouldings of one lot. All assumed."""
SCALES = {
    ("crystal_mpa", "network_mpa"): (0.03, 0.025),
    ("glass_mpa",): (0.015, 0.01),
    ("glass_width",): (0.006, 0.004),
    ("rubber_mpa",): (0.04, 0.02),
    ("growth_half_s",): (0.06, 0.04),
    ("moulded_share",): (0.02, 0.03),
    ("water_pct",): (0.35, 0.1),
}
"""The same, of the logarithm. Keys that stand together move together."""


class Grade(NamedTuple):
    group: str
    polymer: Polymer


@cache
def _catalogue() -> Mapping[str, Any]:
    return read_data("dma/grades.yaml")


def polymers() -> dict[str, Polymer]:
    """By group."""
    return {group: Polymer(**entry["polymer"]) for group, entry in _catalogue().items()}


def grades(world: DmaWorld) -> dict[str, Grade]:
    """Raises InvalidValue for a user's grade that cannot be."""
    found = {
        name: Grade(group, _changed(polymer, change))
        for group, polymer in polymers().items()
        for name, change in _catalogue()[group]["grades"].items()
    }
    for name, own in world.grades.items():
        if name.casefold() in map(str.casefold, found):
            raise InvalidValue("another grade has this name", "world", "grades", name)
        like = found[known_name(own.like, found, "grade", "world", "grades", name, "like")]
        place = "world", "grades", name, "change"
        change = {known_name(key, Polymer.model_fields, "constant", *place, key): by for key, by in own.change.items()}
        try:
            found[name] = Grade(like.group, _changed(like.polymer, change))
        except ValidationError as failure:
            error = failure.errors()[0]
            raise InvalidValue(f"this makes {error['loc'][0]} {error['input']:g}: {error['msg']}", *place) from failure
    return found


def drawn_lot(polymer: Polymer, world: DmaWorld, rng: np.random.Generator) -> Polymer:
    return _varied(polymer, 0, world.difficulty.lot_spread, rng)


def drawn_pellet(lot: Polymer, world: DmaWorld, rng: np.random.Generator) -> Polymer:
    return _varied(lot, 1, world.difficulty.pellet_spread, rng)


def _changed(polymer: Polymer, change: Mapping[str, float]) -> Polymer:
    return Polymer(**{key: value + change.get(key, 0) for key, value in polymer})


def _varied(polymer: Polymer, level: int, spread: float, rng: np.random.Generator) -> Polymer:
    values = dict(polymer)
    for key, deviations in SHIFTS.items():
        values[key] += spread * deviations[level] * rng.normal()
    for keys, deviations in SCALES.items():
        factor = math.exp(spread * deviations[level] * rng.normal())
        values |= {key: factor * values[key] for key in keys}
    # A polymer that crystallises fully in the mould does so every time.
    values["moulded_share"] = 1 if polymer.moulded_share == 1 else min(values["moulded_share"], 1)
    return polymer.model_copy(update=values | {"glass_width": min(values["glass_width"], 1)})
