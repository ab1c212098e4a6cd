"""The small convolutional network that is trained on the twin."""

from itertools import pairwise

import cv2
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array

from algorithms.conveyor.classifier import View
from instruments.readings import Picture

INPUT_PX = (64, 112)
CHANNELS = (3, 24, 32, 32, 64, 64, 96)
STRIDES = (2, 2, 1, 2, 1, 2)
MOST_GAIN = 3.0


def network_input(view: View) -> Picture:
    """With the belt above and below the item as bright as it is in the background, and the long side across."""
    belt, lit = (float(np.median(picture[[0, -1]])) + 1 for picture in (view.background, view.picture))
    picture = view.picture if view.picture.shape[0] <= view.picture.shape[1] else view.picture.transpose(1, 0, 2)
    small = cv2.resize(picture, INPUT_PX[::-1], interpolation=cv2.INTER_AREA)
    return cv2.convertScaleAbs(small, alpha=float(np.clip(belt / lit, 1 / MOST_GAIN, MOST_GAIN)))  # type: ignore[return-value]


class Network(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.filters = nnx.List(
            nnx.Conv(before, after, (3, 3), stride, use_bias=False, rngs=rngs)
            for (before, after), stride in zip(pairwise(CHANNELS), STRIDES, strict=True)
        )
        self.norms = nnx.List(nnx.BatchNorm(width, momentum=0.95, rngs=rngs) for width in CHANNELS[1:])
        self.output = nnx.Linear(2 * CHANNELS[-1], 1, rngs=rngs)

    def __call__(self, pictures: Array, is_training: bool = False) -> tuple[Array, Array]:
        """The log-odds of PET, and the features that they are a linear function of."""
        x = pictures / 64 - 1.5
        for convolve, norm in zip(self.filters, self.norms, strict=True):
            x = nnx.relu(norm(convolve(x), use_running_average=not is_training))
        # The maximum lets one bare corner of a sleeved bottle decide.
        features = jnp.concatenate([x.mean(axis=(1, 2)), x.max(axis=(1, 2))], axis=1)
        return self.output(features)[:, 0], features
