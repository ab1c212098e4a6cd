"""An item's upper and lower walls as height fields, seen from above."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from twin.conveyor.designs import Shape
from twin.conveyor.items import Look
from twin.conveyor.textures import Field, dimples, smooth_noise

SHADOW_MARGIN_MM = 22
CAP_MM = 15
HANDLE_RADIUS_MM = 11
PROFILE_STEP_MM = 0.25


@dataclass(frozen=True, eq=False)
class Surface:
    """Centred on the item. Rows run across the belt and columns along it."""

    along_mm: Field
    """From the base, along the item's axis."""
    sideways: Field
    """From -1 at one edge to 1 at the other."""
    covered: Field
    upper_mm: Field
    lower_mm: Field


def surface_of(look: Look, mm_per_px: float, block_px: int) -> Surface:
    """Each side is a whole number of blocks."""
    shape, rng = look.design.shape, np.random.default_rng(look.wear_seed)
    widening = 1 + 0.35 * look.flatness
    cos, sin = math.cos(look.yaw_rad), math.sin(look.yaw_rad)
    half_mm = np.abs([[cos, sin], [sin, cos]]) @ (shape.length_mm / 2, shape.radius_mm * widening) + SHADOW_MARGIN_MM
    x_mm, y_mm = (_centred(half / mm_per_px, block_px) * mm_per_px for half in half_mm)
    size = len(y_mm), len(x_mm)

    def noise(grain_mm: float) -> Field:
        return smooth_noise(rng, size, grain_mm / mm_per_px)

    along_mm = x_mm * cos + (y_mm * sin + shape.length_mm / 2)[:, None]
    step = np.clip(along_mm / PROFILE_STEP_MM + 1, 0, shape.length_mm / PROFILE_STEP_MM + 2).astype(np.intp)
    radius_mm, softness, ribbing = (profile.take(step) for profile in _profiles(shape, look.has_cap))
    dent_mm = look.dent_mm * softness
    radius_mm *= 1 + (widening - 1) * softness
    radius_mm -= 0.5 * dent_mm * np.abs(noise(35))
    aside_mm = (y_mm * cos)[:, None] - x_mm * sin + 0.5 * dent_mm * noise(70)
    around_rad = np.arcsin(np.clip(aside_mm / np.maximum(radius_mm, 0.01), -1, 1))
    rise = _rise(shape, softness, look.flatness)

    heights_mm = []
    for angle_rad in (look.roll_rad + around_rad, look.roll_rad + math.pi - around_rad):
        moulded_mm = np.maximum(radius_mm - _grooves_mm(shape, along_mm, angle_rad, ribbing, radius_mm), 0.01)
        exponent = 2 + (shape.squareness + 2 * look.flatness - 2) * softness
        fullness = np.maximum(1 - np.minimum(np.abs(aside_mm) / moulded_mm, 1) ** exponent, 0) ** (1 / exponent)
        if shape.has_handle:
            fullness *= _beside_handle(shape, along_mm, aside_mm * math.copysign(1, math.cos(look.roll_rad)))
        # A thin shell buckles in patches, into hollows with sharp creases between them.
        buckled = np.clip(noise(80) + 3 * look.flatness, 0, 1)
        creases_mm = 1.5 * dent_mm * buckled * dimples(rng, size, 30 / mm_per_px) + 0.02 * softness * noise(7)
        heights_mm.append(fullness * (moulded_mm * rise - creases_mm))
        if len(heights_mm) == 1:
            covered = ((fullness > 0) & (radius_mm > 0.1)).astype(np.float32)
    return Surface(along_mm, np.sin(around_rad), covered, *heights_mm)


def normals(height_mm: Field, mm_per_px: float) -> tuple[Field, Field, Field]:
    slope_x, slope_y = (cv2.Sobel(height_mm, -1, *axis, ksize=1, scale=-0.5 / mm_per_px) for axis in ((1, 0), (0, 1)))
    up = 1 / np.sqrt(1 + slope_x * slope_x + slope_y * slope_y)
    return slope_x * up, slope_y * up, up


def _centred(half_px: float, block_px: int) -> Field:
    count = block_px * math.ceil(2 * half_px / block_px)
    return np.arange(count, dtype=np.float32) - (count - 1) / 2


def _rise(shape: Shape, softness: Field, flatness: float) -> Field:
    """Height against half-width. The neck stays round."""
    return 1 + (shape.depth * (1 - flatness) - 1) * softness


def _profiles(shape: Shape, has_cap: bool) -> Field:
    """Along the axis: the radius, how easily the wall gives, and where the ribs are."""
    at_mm = (np.arange(int(shape.length_mm / PROFILE_STEP_MM) + 4) - 1) * PROFILE_STEP_MM
    shoulder = np.clip((at_mm - shape.body_mm) / shape.shoulder_mm, 0, 1)
    taper = np.interp(shape.shoulder_fullness, (0, 1), (0, 0.9))
    bulge = taper * np.sqrt(1 - shoulder**2) + (1 - taper) * (0.5 + 0.5 * np.cos(np.pi * shoulder))
    waist = 1 - shape.waist * np.exp(-(((at_mm / shape.body_mm - shape.waist_at) / 0.17) ** 2))
    radius_mm = shape.neck_radius_mm + (shape.radius_mm * waist - shape.neck_radius_mm) * bulge
    heel_mm = shape.radius_mm * (0.7 if shape.has_feet else 0.3)
    radius_mm -= 0.8 * heel_mm * (1 - np.sqrt(1 - np.clip(1 - at_mm / heel_mm, 0, 1) ** 2))

    from_top_mm = shape.length_mm - at_mm
    radius_mm += 3 * (abs(from_top_mm - CAP_MM - 2.5) < 1)  # the ring that carries it on the filling line
    thread_mm = 0.7 + 0.7 * np.sin(from_top_mm * 2)
    radius_mm += (from_top_mm < CAP_MM) * (2 if has_cap else thread_mm)
    radius_mm *= (at_mm > 0) & (from_top_mm > 0)
    ribbing = np.interp(at_mm / shape.body_mm, np.repeat(shape.ribbed, 2) + np.tile((-0.03, 0.03), 2), (0, 1, 1, 0))
    return np.array([radius_mm, bulge, ribbing], np.float32)


def _grooves_mm(shape: Shape, along_mm: Field, angle_rad: Field, ribbing: Field, radius_mm: Field) -> Field | float:
    depth_mm: Field | float = 0.0
    if shape.rib_depth_mm:
        phase = (along_mm + shape.rib_wave_mm * np.sin(4 * angle_rad)) * (math.pi / shape.rib_pitch_mm)
        depth_mm = shape.rib_depth_mm * ribbing * np.square(np.square(np.square(np.cos(phase))))
    if shape.has_feet:
        near_base = np.square(np.clip(1 - along_mm / (1.1 * shape.radius_mm), 0, 1))
        depth_mm = depth_mm + 0.75 * radius_mm * near_base * np.square(np.square(np.cos(2.5 * angle_rad)))
    return depth_mm


def _beside_handle(shape: Shape, along_mm: Field, aside_mm: Field) -> Field:
    """0 in the hole, rising to 1 along a round rim."""
    beyond_mm = np.maximum(np.abs(along_mm - 0.85 * shape.body_mm) - 0.1 * shape.length_mm, 0)
    distance_mm = np.hypot(beyond_mm, aside_mm - (shape.radius_mm - 3 * HANDLE_RADIUS_MM + 2)) - 0.8 * HANDLE_RADIUS_MM
    return np.sqrt(1 - np.square(1 - np.clip(distance_mm / 18, 0, 1)))
