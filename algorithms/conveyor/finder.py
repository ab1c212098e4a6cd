"""Finding items against the empty belt, in light that changes."""

from dataclasses import dataclass

import cv2
import numpy as np

from instruments.readings import Floats, Ints, Picture

CELL_MM = 3.2
LEAST_CONTRAST = 0.11
"""Of a pixel's value against the belt's. Stains and scratches stay below it."""
NOISE_DEVIATIONS = 4.5
MOST_BLUR_CELLS = 5
SHADE_CONTRAST = 0.2
"""More is asked of what is only darker, which may be a shadow."""
DARK_OFFSET_COUNTS = 6.0
"""Added before the logarithm, so that noise in the dark is not taken for contrast."""
LIGHT_BLUR_MM = 70.0
GAMMA = 2.2


@dataclass(frozen=True, eq=False)
class Outline:
    """For each column of cells, the rows that differ from the belt: from `top` up to `bottom`, or none."""

    top: Ints
    bottom: Ints
    light: float
    """On the belt, against the light on the background."""


class Finder:
    def __init__(self, background: Picture, mm_per_px: float, lane_mm: float) -> None:
        self.cell_px = max(1, round(CELL_MM / mm_per_px))
        self.cell_mm = self.cell_px * mm_per_px
        self._background = self._logarithm(background)
        rows = len(self._background)
        self._margin = max(2, int((rows - lane_mm / self.cell_mm) / 2) - 4)
        self._across = np.linspace(-self._margin / 2, rows - self._margin / 2, rows, dtype=np.float32)[:, None]
        self._across /= rows - self._margin
        self._blur_cells = round(LIGHT_BLUR_MM / self.cell_mm)

    def outline(self, picture: Picture) -> Outline:
        contrast = self._logarithm(picture) - self._background
        noise = float(np.abs(np.diff(contrast[: self._margin, ::2, 1])).mean())
        # A noisy picture trades detail for contrast.
        if (blur_cells := min(1 + 2 * int(NOISE_DEVIATIONS * noise / LEAST_CONTRAST / 1.5), MOST_BLUR_CELLS)) > 1:
            contrast = cv2.blur(contrast, (blur_cells, blur_cells))  # type: ignore[assignment]
        red, green, blue = cv2.split(contrast)
        grey = (red + green + blue) * (1 / 3)
        light = self._light(grey)
        margins = np.concatenate([(grey - light)[: self._margin], (grey - light)[-self._margin :]])
        least = max(LEAST_CONTRAST, NOISE_DEVIATIONS * 1.25 * float(np.abs(margins).mean()))
        brighter, darker = np.maximum(red, green), np.minimum(red, green)
        brightest, darkest = np.maximum(brighter, blue), np.minimum(darker, blue)
        differs = (grey - light > least) | (brightest - darkest > 1.5 * least)
        differs |= light - grey > max(SHADE_CONTRAST, least)
        differs[: self._margin] = differs[-self._margin :] = False
        # Specks and scratches go, and so does the blur around the items.
        is_item = cv2.medianBlur(differs.view(np.uint8), 3).view(bool)
        top, bottom = is_item.argmax(axis=0), len(is_item) - is_item[::-1].argmax(axis=0)
        return Outline(top, np.where(is_item.any(axis=0), bottom, top), float(np.exp(GAMMA * light.mean())))

    def _light(self, grey: Floats) -> Floats:
        """First from the bare belt at both sides, and then from all that looks like belt by that."""
        sides = np.array([grey[: self._margin].mean(axis=0), grey[-self._margin :].mean(axis=0)])
        near, far = cv2.blur(sides, (self._blur_cells // 2, 1))
        light = near + self._across * (far - near)
        is_belt = (np.abs(grey - light) < LEAST_CONTRAST).astype(np.float32)
        window = (self._blur_cells, self._blur_cells)
        return light + cv2.blur((grey - light) * is_belt, window) / (cv2.blur(is_belt, window) + 0.2)

    def _logarithm(self, picture: Picture) -> Floats:
        cells = cv2.resize(picture, None, fx=1 / self.cell_px, fy=1 / self.cell_px, interpolation=cv2.INTER_AREA)
        return cv2.LUT(cells, _LOGARITHMS)  # type: ignore[return-value]


_LOGARITHMS = np.log(np.arange(256, dtype=np.float32) + DARK_OFFSET_COUNTS)
