"""Drawing what a specimen is made of."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from instruments.files.schema import Schema
from instruments.readings import Floats
from twin.data_files import read_data
from twin.materials.constituents import Band

OTHER_POLYMER, NON_PLASTIC, NO_BANDS = "other polymer", "non-plastic", "no bands"

# How often each is met. Assumed, and flatter than any waste stream.
WEIGHTS = {
    "PE": 1.3, "PP": 1.3, "PS": 1.2, "ABS": 0.9, "PC": 0.8, "PMMA": 0.8, "PET": 1.4, "PBT": 0.5, "PA": 0.8, "PVC": 0.9,
    OTHER_POLYMER: 2.8, NON_PLASTIC: 1.0, NO_BANDS: 0.5,
}  # fmt: skip
OTHERS_WEIGHT = {"nir": 1.8, "raman": WEIGHTS[OTHER_POLYMER]}
"""A thin film shows NIR one band, which too many invented polymers would share."""


class Outsider(Schema):
    nir: tuple[Band, ...] = ()
    raman: tuple[Band, ...] = ()


class Substances(Schema):
    solids: dict[str, tuple[Band, ...]]
    raman_additives: dict[str, tuple[Band, ...]]
    other_polymers: dict[str, Outsider]
    non_plastics: dict[str, Outsider]


@cache
def substances() -> Substances:
    return Substances.model_validate(read_data("materials/specimens.yaml"))


def draw_labels(rng: np.random.Generator, count: int, technique: str) -> list[str]:
    weights = np.array(list((WEIGHTS | {OTHER_POLYMER: OTHERS_WEIGHT[technique]}).values()))
    return rng.choice(list(WEIGHTS), count, p=weights / weights.sum()).tolist()


def one_of(rng: np.random.Generator, options: Mapping[str, object]) -> str:
    return list(options)[rng.integers(len(options))]


def outsider(rng: np.random.Generator, label: str, technique: str) -> Floats:
    """The bands of one of the named substances."""
    among = substances().other_polymers if label == OTHER_POLYMER else substances().non_plastics
    known = {name: bands for name, each in among.items() if (bands := getattr(each, technique))}
    return np.array(known[one_of(rng, known)], float)


def varied(rng: np.random.Generator, bands: Floats, moved: float, widened: float, raised: float) -> Floats:
    """Standard deviations of each band's centre, and of the logarithms of its width and height."""
    centre, width, height = rng.standard_normal((3, len(bands)))
    return np.column_stack(
        [bands[:, 0] + moved * centre, bands[:, 1] * np.exp(widened * width), bands[:, 2] * np.exp(raised * height)]
    )


def log_uniform(rng: np.random.Generator, low: float, high: float, count: Any = None) -> Any:
    """A column, if there is a count."""
    return np.exp(rng.uniform(np.log(low), np.log(high), None if count is None else (count, 1)))


def sometimes(rng: np.random.Generator, chance: float, count: int) -> Floats:
    return (rng.random((count, 1)) < chance).astype(float)


def undulation(rng: np.random.Generator, axis: Floats, count: int, orders: int) -> Floats:
    """Smooth curves of about unit size."""
    order, place = np.arange(1, orders + 1)[:, None], (axis - axis[0]) / (axis[-1] - axis[0])
    waves = np.concatenate([np.cos(np.pi * order * place), np.sin(np.pi * order * place)]) / np.tile(order, (2, 1)) ** 2
    return rng.standard_normal((count, 2 * orders)) @ waves
