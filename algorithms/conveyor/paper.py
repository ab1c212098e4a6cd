"""The white-strip method of Zulkifley and others (2014).

Its equations and constants are reconstructed from its prose. Only the steps and their order are the paper's.
"""

from typing import Self

import cv2
import jax
import jax.numpy as jnp
import numpy as np
from cv2.typing import MatLike
from jax import Array
from jax.scipy.stats import norm

from algorithms.cache import Arrays
from algorithms.conveyor.classifier import Classifier, Items, View
from instruments.readings import Bools, Floats

FOREGROUND_COUNTS = 15
WHITE_COUNTS = 235
LEAST_STRIP_PX = 3
MOST_STRIPS = 64
GREY_COUNTS = 100.0
COLOUR_DEVIATION_COUNTS = 90.0
NOT_GREY_COUNTS = 2 * COLOUR_DEVIATION_COUNTS
"""PET's mean is that grey. The other mean lies this far from it, towards the box's own colour."""
DISTANCE_SCALE_PX = 20.0
LEAST_RATIO = 0.2
LEAST_SHARE_DEVIATION = 0.02
_AROUND = np.array([(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right])


def foreground(view: View) -> Bools:
    contrast = cv2.absdiff(view.picture, np.ascontiguousarray(view.background)).max(axis=2)
    differs = (contrast > FOREGROUND_COUNTS).view(np.uint8)
    square = np.ones((3, 3), np.uint8)
    return cv2.morphologyEx(cv2.morphologyEx(differs, cv2.MORPH_CLOSE, square), cv2.MORPH_OPEN, square).view(bool)


class WhiteStrips(Classifier):
    """Looks at one frame. A highlight with grey around it counts for PET, since the belt shows through the wall."""

    def fit(self, items: Items, is_pet: Bools) -> Self:
        shares = _pet_shares(items)
        by_class = [shares[is_pet == label] for label in (False, True)]
        self.gaussians_ = np.array([(part.mean(), max(part.std(), LEAST_SHARE_DEVIATION)) for part in by_class])
        ratios = self._log_ratios(shares)
        levels = np.unique(ratios)
        candidates = np.r_[levels[0] - 1, (levels[1:] + levels[:-1]) / 2, levels[-1] + 1]
        errors = ((ratios > candidates[:, None]) != is_pet).sum(axis=1)
        best = candidates[errors == errors.min()]
        self.log_threshold_ = float(best[len(best) // 2])
        return self

    def pet_probability(self, items: Items) -> Floats:
        """The likelihood ratio, mapped so that its threshold falls at one half. It is not calibrated."""
        return 0.5 + 0.5 * np.tanh((self._log_ratios(_pet_shares(items)) - self.log_threshold_) / 2)

    def to_arrays(self) -> Arrays:
        return {"gaussians": self.gaussians_, "log_threshold": np.array([self.log_threshold_])}

    def restore(self, items: Items, is_pet: Bools, arrays: Arrays) -> Self:
        self.gaussians_, self.log_threshold_ = arrays["gaussians"], float(arrays["log_threshold"][0])
        return self

    def _log_ratios(self, shares: Floats) -> Floats:
        return np.asarray(_log_ratio(shares, self.gaussians_), float)


def _pet_shares(items: Items) -> Floats:
    return np.array([float(_pet_share(*_strips(views[0]))) for views in items])


def _strips(view: View) -> tuple[Floats, Floats, Floats, Floats]:
    """The largest white strips, padded to a fixed number: their sizes, the heights and widths of their bounding
    boxes, and the mean colour of each strip and of the eight boxes around it. A box off the item is NaN."""
    is_item = foreground(view)
    is_white = is_item & (view.picture.min(axis=2) > WHITE_COUNTS)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(is_white.view(np.uint8), connectivity=8)
    kept = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:MOST_STRIPS]
    strip = labels[is_white].astype(np.intp)
    totals = np.transpose([np.bincount(strip, channel, count) for channel in view.picture[is_white].T])
    sizes_px, corners, sides_px = stats[kept, 4], stats[kept, 1::-1], stats[kept, 3:1:-1]

    first = corners[:, None] + _AROUND * sides_px[:, None]
    (top, left), (bottom, right) = (
        np.clip(at, 0, is_white.shape).transpose(2, 0, 1) for at in (first, first + sides_px[:, None])
    )
    summed = cv2.integral(np.dstack([view.picture, np.ones_like(is_item)]) * is_item[..., None])
    with np.errstate(invalid="ignore"):
        boxes = summed[bottom, right] - summed[top, right] - summed[bottom, left] + summed[top, left]
        boxes = boxes[..., :3] / boxes[..., 3:]

    def padded(values: MatLike) -> Floats:
        return np.concatenate([values, np.ones((MOST_STRIPS - len(kept), *values.shape[1:]))], dtype=np.float32)

    return padded(sizes_px), padded(sides_px), padded(totals[kept] / sizes_px[:, None]), padded(boxes)


@jax.jit
def _pet_share(sizes_px: Array, sides_px: Array, colours: Array, boxes: Array) -> Array:
    """PET's share of the histogram, in which each true strip votes with its size."""
    # Two exponentials with one rate: the product over the pixels comes down to their mean.
    is_true = (sizes_px >= LEAST_STRIP_PX) & ((255 - colours).sum(axis=1) < colours.sum(axis=1))
    distance_px = jnp.linalg.norm(_AROUND * sides_px[:, None], axis=2)
    ratio = jnp.maximum(sides_px.min(axis=1) / sides_px.max(axis=1), LEAST_RATIO)
    log_prior = -distance_px / DISTANCE_SCALE_PX - ratio[:, None]
    from_grey = jnp.linalg.norm(boxes - GREY_COUNTS, axis=2)
    grey, not_grey = (norm.logpdf(from_grey, mean, COLOUR_DEVIATION_COUNTS) for mean in (0, NOT_GREY_COUNTS))
    says_pet = jnp.nanmax(log_prior + grey, axis=1) > jnp.nanmax(log_prior + not_grey, axis=1)
    return (is_true * sizes_px) @ says_pet / jnp.maximum(is_true @ sizes_px, 1)


@jax.jit
def _log_ratio(shares: Array, gaussians: Array) -> Array:
    return norm.logpdf(shares, *gaussians[1]) - norm.logpdf(shares, *gaussians[0])
