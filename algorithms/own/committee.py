"""A fitted model: the mean of a few members, each a preprocessing and a linear map of a kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import jax
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from algorithms.batching import in_batches
from algorithms.own.kernels import compared
from algorithms.own.treatments import Space, Stretches, Treatment
from instruments.readings import Floats

BATCH_ROWS = 256


class Member(NamedTuple):
    treatment: Treatment
    gamma: float
    model: str
    """In words."""
    reach: float
    """The distance from the nearest landmark beyond which a row is unlike the training data."""
    weights: Floats
    intercepts: Floats


@dataclass(frozen=True, eq=False)
class Committee:
    members: Sequence[Member]
    landmarks: Floats
    """Training rows, as they were measured."""
    stretches: Stretches

    @cached_property
    def _spaces(self) -> list[Space]:
        return [Space(member.treatment, self.stretches, self.landmarks) for member in self.members]

    def consult(self, rows: Floats) -> tuple[Floats, Floats]:
        """Each row's probabilities, or its number in one column; and its novelty, which is above 1 when outside."""
        with jax.enable_x64():
            return in_batches(self._of_batch, BATCH_ROWS, np.asarray(rows, float))

    def _of_batch(self, rows: Floats) -> tuple[Floats, Floats]:
        answers, novelties = [], []
        for member, space in zip(self.members, self._spaces, strict=True):
            kernel, squared = map(np.asarray, compared(space.of(rows), space.landmarks, np.float64(member.gamma)))
            scores = kernel @ member.weights + member.intercepts
            answers.append(softmax(scores, axis=1) if scores.shape[1] > 1 else scores)
            novelties.append(np.sqrt(squared.min(axis=1)) / member.reach)
        return np.mean(answers, axis=0), np.mean(novelties, axis=0)

    def to_manifest(self) -> dict[str, Any]:
        members = [
            {"preprocessing": vars(each.treatment), "gamma": each.gamma, "model": each.model, "reach": each.reach}
            for each in self.members
        ]
        return {"members": members, "stretches": list(self.stretches)}

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "landmarks": self.landmarks,
            "weights": np.array([each.weights for each in self.members]),
            "intercepts": np.array([each.intercepts for each in self.members]),
        }

    @classmethod
    def restored(cls, manifest: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        members = [
            Member(Treatment(**each["preprocessing"]), each["gamma"], each["model"], each["reach"], weights, intercepts)
            for each, weights, intercepts in zip(
                manifest["members"], arrays["weights"], arrays["intercepts"], strict=True
            )
        ]
        return cls(members, arrays["landmarks"], tuple(manifest["stretches"]))
