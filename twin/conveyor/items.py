"""Items of waste: a design, what has happened to it, and how it lies."""

import math
from dataclasses import dataclass, replace

import numpy as np

from instruments.conveyor.layout import LANE_MM
from instruments.readings import Floats
from twin.conveyor.designs import Design, draw_design
from twin.conveyor.world import Difficulty, Mix

LIQUIDS = ((0.97, 0.98, 0.98), (0.45, 0.2, 0.08), (0.95, 0.7, 0.12), (0.9, 0.3, 0.25))
"""The transmittance of a puddle of water, cola, juice and squash. Assumed."""


@dataclass(frozen=True, eq=False)
class Look:
    """All that the renderer is given."""

    design: Design
    has_cap: bool
    dent_mm: float
    flatness: float
    """From 0, as blown, to 1, pressed flat."""
    dirt: float
    liquid_ml: float
    liquid_transmittance: Floats
    yaw_rad: float
    roll_rad: float
    across_mm: float
    most_across_mm: float
    wear_seed: int

    @property
    def extent_mm(self) -> float:
        """Along the belt. The neck is narrow, and the base is rounded."""
        shape = self.design.shape
        ends_mm = 0.7 * shape.radius_mm + shape.neck_radius_mm
        return shape.length_mm * abs(math.cos(self.yaw_rad)) + 0.8 * ends_mm * abs(math.sin(self.yaw_rad))

    def behind(self, ahead: Look) -> Look:
        """Moved sideways, as far as the lane allows, until its front meets the other's rear."""
        meeting_mm = ahead.across_mm - sum(look.extent_mm / 2 * math.tan(look.yaw_rad) for look in (ahead, self))
        return replace(self, across_mm=float(np.clip(meeting_mm, -self.most_across_mm, self.most_across_mm)))


@dataclass(frozen=True, eq=False)
class Item:
    kind: str
    """A key of the mix."""
    look: Look

    @property
    def polymer(self) -> str:
        return self.kind.partition("_")[2].upper()

    @property
    def mass_g(self) -> float:
        return self.look.design.mass_g + self.look.liquid_ml


def draw_kinds(rng: np.random.Generator, mix: Mix, count: int) -> list[str]:
    """Each kind comes as often as its share says, to within one item."""
    kinds, parts = zip(*mix, strict=True)
    marks = (np.arange(count) + rng.random()) / count * sum(parts)
    return [kinds[index] for index in rng.permutation(np.searchsorted(np.cumsum(parts), marks, side="right"))]


def draw_item(rng: np.random.Generator, kind: str, difficulty: Difficulty) -> Item:
    design = draw_design(rng, kind.partition("_")[0], kind == "sleeved_pet", difficulty)
    shape, damage = design.shape, difficulty.dents * rng.beta(1, 2.2)
    flatness = min(0.85, damage * rng.random())
    # The guides turn a long item until it fits the lane.
    room_mm = LANE_MM / 2 - 1.35 * shape.radius_mm
    most_rad = math.asin(min(0.7, room_mm / (shape.length_mm / 2)))
    yaw_rad = float(np.clip(rng.normal(0, 0.3), -most_rad, most_rad))
    most_across_mm = room_mm - shape.length_mm / 2 * abs(math.sin(yaw_rad))
    look = Look(
        design=design,
        has_cap=rng.random() < 0.75,
        dent_mm=9 * damage,
        flatness=flatness,
        dirt=difficulty.dirt * rng.beta(1, 3),
        liquid_ml=min(rng.exponential(15), 120) * (rng.random() < difficulty.liquid_pct / 100),
        liquid_transmittance=np.array(LIQUIDS[rng.integers(len(LIQUIDS))]),
        yaw_rad=yaw_rad + math.pi * rng.integers(2),
        roll_rad=rng.uniform(0, 2 * math.pi),
        across_mm=rng.uniform(-0.7, 0.7) * most_across_mm,
        most_across_mm=most_across_mm,
        wear_seed=int(rng.integers(2**31)),
    )
    return Item(kind, look)
