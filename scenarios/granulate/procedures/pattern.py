"""The path of the probe over the sample frame: rows, then columns, with rounded turns."""

import math
from collections.abc import Iterator
from itertools import cycle, islice

from instruments.granulate.layout import FRAME_SIDE_MM, SPOT_DIAMETER_MM

LINE_COUNT = 8
TURN_CHORDS = 3
"""GRBL cuts an arc into dozens of moves that fill its queue, so a turn is sent as a few chords."""

Point = tuple[float, float]


def scan_pattern(frame_corner_mm: Point, start: float = 0) -> Iterator[Point]:
    """Endless waypoints, from the fraction `start` of the way round. The whole spot stays inside the frame."""
    radius_mm = SPOT_DIAMETER_MM / 2
    margin_mm = (FRAME_SIDE_MM - (LINE_COUNT - 1) * SPOT_DIAMETER_MM) / 2
    rows: list[Point] = []
    for line in range(LINE_COUNT):
        across_mm, direction = margin_mm + line * SPOT_DIAMETER_MM, (-1) ** line
        end_mm = FRAME_SIDE_MM / 2 + direction * (FRAME_SIDE_MM / 2 - margin_mm)
        rows += [(FRAME_SIDE_MM - end_mm, across_mm), (end_mm, across_mm)]
        for chord in range(1, TURN_CHORDS if line < LINE_COUNT - 1 else 0):
            angle = math.pi * chord / TURN_CHORDS
            rows.append(
                (end_mm + direction * radius_mm * math.sin(angle), across_mm + radius_mm * (1 - math.cos(angle)))
            )
    columns = [(across_mm, FRAME_SIDE_MM - along_mm) for along_mm, across_mm in rows[1:]]
    waypoints = [(frame_corner_mm[0] + x_mm, frame_corner_mm[1] + y_mm) for x_mm, y_mm in rows + columns]
    return islice(cycle(waypoints), int(start * len(waypoints)), None)
