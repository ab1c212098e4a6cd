"""A study, and the points of its design."""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hil.methods import MethodChoice
from hil.studies.factors import Factor, Level
from hil.studies.file import Changes, StudyFile
from instruments.errors import InputError
from instruments.readings import Floats
from scenarios.metrics import MetricKind

Strand = Generator[int, bool | None]
"""Points that must be run in turn. After each it is told whether that passed, or None if it gave no answer."""


@dataclass(frozen=True)
class Study:
    path: Path
    file: StudyFile
    factors: Sequence[Factor]
    """A search goes along the last. In a ranking, the last holds the variations of the assumed constants."""
    changes: Changes
    """To every point."""
    assignments: Sequence[str] = ()
    """From the command line."""
    method: MethodChoice | None = None
    metrics: Mapping[str, MetricKind] = field(default_factory=dict)
    better: Mapping[str, str] = field(default_factory=dict)
    """Whether `lower` or `higher` is better, for each metric that is ranked."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each of the user's files, by its path."""
    run_s: float = 0
    """A rough time for one run on one core."""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(factor.levels) for factor in self.factors)

    @property
    def point_count(self) -> int:
        return self.file.samples * (len(self.factors) + 2) if self.file.design == "sobol" else math.prod(self.shape)

    @property
    def most_runs(self) -> int:
        return most_runs(self.file, self.shape)

    def levels_at(self, point: int) -> list[Level]:
        if self.file.design == "sobol":
            return [factor.level_at(at) for factor, at in zip(self.factors, self.fractions[point], strict=True)]
        indices = np.unravel_index(point, self.shape)
        return [factor.levels[int(index)] for factor, index in zip(self.factors, indices, strict=True)]

    def strands(self) -> Iterator[Strand]:
        if self.file.design == "search":
            return (
                _bisection(first, first + self.shape[-1] - 1) for first in range(0, self.point_count, self.shape[-1])
            )
        return (_alone(point) for point in range(self.point_count))

    @property
    def sobol_problem(self) -> dict[str, Any]:
        names = [factor.name for factor in self.factors]
        return {"num_vars": len(names), "names": names, "bounds": [[0, 1]] * len(names)}

    @cached_property
    def fractions(self) -> Floats:
        """Saltelli's scheme: each point's place in each factor's range."""
        try:
            from SALib.sample import sobol
        except ImportError as error:
            raise InputError(f"{self.path}: a Sobol design needs SALib: pip install 'polytwin[sobol]'") from error
        return sobol.sample(self.sobol_problem, self.file.samples, calc_second_order=False, seed=self.file.seed + 1)


def most_runs(file: StudyFile, shape: Sequence[int]) -> int:
    if file.design == "sobol":
        return file.samples * (len(shape) + 2) * file.replicates
    along = 2 + (shape[-1] - 2).bit_length() if file.design == "search" else shape[-1]
    return math.prod(shape[:-1]) * along * file.replicates


def _alone(point: int) -> Strand:
    yield point


def _bisection(low: int, high: int) -> Strand:
    at_low, at_high = (yield low), (yield high)
    while high - low > 1 and {at_low, at_high} == {True, False}:
        middle = (low + high) // 2
        if (at_middle := (yield middle)) == at_low:
            low = middle
        else:
            high, at_high = middle, at_middle
