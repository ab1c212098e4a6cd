"""Whether the camera can be believed."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from algorithms.conveyor.classifier import View
from algorithms.conveyor.finder import DARK_OFFSET_COUNTS
from instruments.readings import Frame, Picture

BLACK_COUNTS = 12
END_OF_JPEG = b"\xff\xd9"
LATE_PERIODS = 1.75
DIM_LIGHT, DIM_FOR_S = 0.5, 8.0
"""A passing shadow is over sooner."""
DULL_SHARPNESS, DULL_ITEMS = 0.62, 21


def frame_fault(frame: Frame, picture: Picture | None, before: Frame | None, size_px: tuple[int, int]) -> str:
    """Why the frame cannot be used, if it cannot."""
    if picture is None or not frame.jpeg.rstrip(b"\0\r\n").endswith(END_OF_JPEG):
        return "dropped"
    if picture.shape[:2] != size_px:
        return "resized"
    if max(cv2.mean(picture)) < BLACK_COUNTS:
        return "black"
    # A sensor's noise never repeats.
    return "frozen" if before and before.jpeg == frame.jpeg else ""


def has_dropped(frame: Frame, before: Frame | None, frames_per_s: float) -> bool:
    """Whether more time has passed than the frames that arrived account for."""
    return bool(
        before and (frame.arrived_s - before.arrived_s) * frames_per_s > frame.number - before.number - 1 + LATE_PERIODS
    )


def sharpness(view: View) -> float:
    """The usual contrast of the steepest edge in a column. It is taken across the belt, so that motion does not count,
    and as a ratio, so that the light does not."""
    level = np.log(cv2.cvtColor(view.picture, cv2.COLOR_RGB2GRAY) + np.float32(DARK_OFFSET_COUNTS))
    return float(np.median(np.abs(level[2:] - level[:-2]).max(axis=0)))


class Visibility:
    """Watches the light on the belt, and how sharp the items are against those that were taught."""

    def __init__(self, taught: Sequence[View]) -> None:
        self._least_sharpness = DULL_SHARPNESS * np.median([sharpness(view) for view in taught])
        self._sharpnesses: deque[float] = deque(maxlen=DULL_ITEMS)
        self._lit_at_s: float | None = None
        self.is_dim = self.is_dull = False

    def add_light(self, time_s: float, light: float) -> None:
        if light >= DIM_LIGHT or self._lit_at_s is None:
            self._lit_at_s = time_s
        self.is_dim = time_s - self._lit_at_s > DIM_FOR_S

    def add_item(self, view: View) -> None:
        self._sharpnesses.append(sharpness(view))
        has_enough = len(self._sharpnesses) == DULL_ITEMS
        self.is_dull = has_enough and bool(np.median(self._sharpnesses) < self._least_sharpness)
