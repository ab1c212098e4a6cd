"""Following items from frame to frame, so that each is handed over once, with several views."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from algorithms.conveyor.classifier import View
from algorithms.conveyor.finder import Finder, Outline
from instruments.readings import Floats, Frame, Ints, Picture

VIEWS = 3
SHORTEST_MM = 55.0
BRIDGED_MM = 22.0
"""A clear wall can match the belt for this long."""
WAIST = 0.55
"""Two items meet where the outline is this much narrower than on both sides."""
MARGIN_MM = 10.0
KEPT_EVERY_MM = 20.0
TRACKED_MM = 330.0
"""Further back, an item's slip would move it out of its box."""


class Box(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int

    @classmethod
    def around(cls, edges_px: Floats, size_px: tuple[int, ...], mm_per_px: float) -> Self:
        """With a margin, as far as the picture reaches. The edges are in the order of the fields."""
        wider_px = edges_px + np.array([-1, 1, -1, 1]) * MARGIN_MM / mm_per_px
        return cls(*np.clip(wider_px.round(), 0, np.repeat(size_px, 2)).astype(int).tolist())

    def view(self, picture: Picture, background: Picture) -> View:
        part = np.s_[self.top : self.bottom, self.left : self.right]
        return View(picture[part], background[part])


@dataclass(frozen=True, eq=False)
class Sighting:
    """Places on the belt are the belt's travel at which they pass the middle of the picture."""

    front_mm: float
    rear_mm: float
    shots: list[tuple[bytes, Box]]
    """Each view's frame, and its box there."""
    views: list[View]


class _Kept(NamedTuple):
    frame: Frame
    picture: Picture
    travel_mm: float


class Tracker:
    """Items lie in single file and move with the belt, so a place on the belt names an item in every frame."""

    def __init__(self, background: Picture, mm_per_px: float, lane_mm: float, longest_mm: float) -> None:
        self._background = background
        self._mm_per_px = mm_per_px
        self._longest_mm = longest_mm
        self._half_field_mm = background.shape[1] * mm_per_px / 2
        self._finder = Finder(background, mm_per_px, lane_mm)
        self._kept: deque[_Kept] = deque()
        self._done_mm = -np.inf
        self.light = 1.0

    def update(self, frame: Frame, picture: Picture, travel_mm: float, step_mm: float) -> list[Sighting]:
        """The items whose fronts will have left the picture when the belt has moved another `step_mm`."""
        if len(self._kept) > 1 and self._kept[-1].travel_mm - self._kept[-2].travel_mm < KEPT_EVERY_MM:
            self._kept.pop()
        self._kept.append(_Kept(frame, picture, travel_mm))
        while self._kept[0].travel_mm < travel_mm - TRACKED_MM:
            self._kept.popleft()

        outline = self._finder.outline(picture)
        self.light = outline.light
        return list(self._leaving(outline, travel_mm, step_mm))

    def _leaving(self, outline: Outline, travel_mm: float, step_mm: float) -> Iterator[Sighting]:
        # From here on, cells count upstream from the edge at which items leave.
        cell_mm, edge_mm = self._finder.cell_mm, travel_mm - self._half_field_mm
        tops, bottoms = outline.top[::-1], outline.bottom[::-1]
        while True:
            is_new = (bottoms > tops) & (edge_mm + cell_mm * np.arange(len(tops)) >= self._done_mm)
            cells = np.flatnonzero(is_new)
            if not len(cells) or cells[0] * cell_mm > step_mm + 2 * MARGIN_MM:
                return
            gaps = np.flatnonzero(np.diff(cells) * cell_mm > BRIDGED_MM)
            first, last = cells[0], cells[gaps[0] if len(gaps) else -1] + 1
            last = first + self._length_cells((bottoms - tops)[first:last])
            front_mm, self._done_mm = edge_mm + cell_mm * first, edge_mm + cell_mm * last
            if self._done_mm - front_mm >= SHORTEST_MM:
                own = cells[cells < last]
                rows_px = tops[own].min() * self._finder.cell_px, bottoms[own].max() * self._finder.cell_px
                yield self._sighting(front_mm, self._done_mm, rows_px)

    def _length_cells(self, widths: Ints) -> int:
        """Of the first item in an unbroken outline."""
        shortest, longest = (round(mm / self._finder.cell_mm) for mm in (1.3 * SHORTEST_MM, self._longest_mm))
        if len(widths) <= 2 * shortest:
            return len(widths)
        smooth = cv2.blur(widths[None].astype(np.float32), (3, 1))[0]
        beside = np.minimum(np.maximum.accumulate(smooth), np.maximum.accumulate(smooth[::-1])[::-1])
        narrowness = (smooth / beside)[shortest : min(longest, len(widths) - shortest)]
        if narrowness.min() > WAIST and len(widths) <= longest:
            return len(widths)
        return shortest + int(narrowness.argmin())

    def _sighting(self, front_mm: float, rear_mm: float, rows_px: tuple[int, int]) -> Sighting:
        def off_centre_mm(kept: _Kept) -> float:
            return abs(kept.travel_mm - (front_mm + rear_mm) / 2)

        room_mm = self._half_field_mm - (rear_mm - front_mm) / 2
        whole = [kept for kept in self._kept if off_centre_mm(kept) <= room_mm] or [self._kept[-1]]
        chosen = list({id(kept): kept for kept in (min(whole, key=off_centre_mm), whole[0], whole[-1])}.values())
        boxes = [self._box(kept.travel_mm - rear_mm, kept.travel_mm - front_mm, rows_px) for kept in chosen]
        views = [box.view(kept.picture, self._background) for box, kept in zip(boxes, chosen, strict=True)]
        return Sighting(front_mm, rear_mm, list(zip((kept.frame.jpeg for kept in chosen), boxes, strict=True)), views)

    def _box(self, left_mm: float, right_mm: float, rows_px: tuple[int, int]) -> Box:
        columns_px = (np.array([left_mm, right_mm]) + self._half_field_mm) / self._mm_per_px
        return Box.around(np.r_[rows_px, columns_px], self._background.shape[:2], self._mm_per_px)
