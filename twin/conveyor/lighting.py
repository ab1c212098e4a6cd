"""The light on the belt: flicker, a lamp that dims, and the shadows of passers-by."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from instruments.conveyor.layout import Layout
from twin.conveyor.textures import Field
from twin.conveyor.world import LightWorld

FLICKER_HZ = 100.03  # the mains are never quite at 50 Hz
GRID = (12, 16)


@dataclass(frozen=True)
class Shadow:
    """Of someone who walks along the belt. Its sizes are assumed."""

    depth: float
    across_mm: float
    radius_mm: float
    penumbra_mm: float
    speed_mm_s: float

    @classmethod
    def draw(cls, rng: np.random.Generator, depth: float) -> Shadow:
        side, heading = rng.choice((-1, 1), 2).tolist()
        sizes_mm = side * rng.uniform(100, 400), rng.uniform(250, 450), rng.uniform(60, 150)
        return cls(depth * rng.uniform(0.6, 1), *sizes_mm, heading * rng.uniform(400, 1300))

    @property
    def half_time_s(self) -> float:
        return (self.radius_mm + 3 * self.penumbra_mm + 1000) / abs(self.speed_mm_s)

    def light(self, layout: Layout, since_overhead_s: float) -> Field:
        sides_px = layout.height_px, layout.width_px
        y_mm, x_mm = (
            ((np.arange(count, dtype=np.float32) + 0.5) / count - 0.5) * side_px * layout.mm_per_px
            for count, side_px in zip(GRID, sides_px, strict=True)
        )
        distance_mm = np.hypot(x_mm - self.speed_mm_s * since_overhead_s, y_mm[:, None] - self.across_mm)
        shade = 0.5 - 0.5 * np.tanh((distance_mm - self.radius_mm) / self.penumbra_mm)
        return cv2.resize(1 - self.depth * shade, sides_px[::-1])


class Lighting:
    def __init__(self, layout: Layout, world: LightWorld, exposure_s: float, rng: np.random.Generator) -> None:
        self._layout = layout
        self._rng = rng
        self._flicker = world.flicker_pct / 100 * float(np.sinc(FLICKER_HZ * exposure_s))
        self._passing: list[tuple[float, Shadow]] = []
        self.set_shadows(0, world.shadows_per_min, world.shadow_pct)

    def set_shadows(self, now_s: float, per_min: float, depth_pct: float) -> None:
        self._per_min, self._depth = per_min, depth_pct / 100
        self._next_s = now_s + self._interval_s()

    def at(self, time_s: float) -> Field | float:
        """Against the light of the lamps alone. Times must not go back."""
        while self._next_s <= time_s:
            shadow = Shadow.draw(self._rng, self._depth)
            self._passing.append((self._next_s + shadow.half_time_s, shadow))
            self._next_s += self._interval_s()
        self._passing = [(at_s, shadow) for at_s, shadow in self._passing if time_s < at_s + shadow.half_time_s]
        light: Field | float = 1 + self._flicker * math.sin(2 * math.pi * FLICKER_HZ * time_s)
        if self._passing:
            # People block the same lamp, so their shadows do not add.
            light *= np.minimum.reduce([shadow.light(self._layout, time_s - at_s) for at_s, shadow in self._passing])
        return light

    def _interval_s(self) -> float:
        return self._rng.exponential(60 / self._per_min) if self._per_min else math.inf
