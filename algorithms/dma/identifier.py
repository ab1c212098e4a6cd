"""What every DMA method is given, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from algorithms.cache import Arrays
from instruments.readings import Bools, Floats, Ints, Sweep


@dataclass(frozen=True, eq=False)
class Lesson:
    sweeps: Sequence[Sweep]
    groups: NDArray[np.str_]
    grades: NDArray[np.str_]
    lots: Ints
    grid_c: Floats
    """The ramp, in steps of 1 K."""

    def only(self, is_kept: Bools) -> Lesson:
        sweeps = [self.sweeps[row] for row in np.flatnonzero(is_kept).tolist()]
        return replace(
            self, sweeps=sweeps, groups=self.groups[is_kept], grades=self.grades[is_kept], lots=self.lots[is_kept]
        )

    def folds_by_lot(self, count: int) -> Ints:
        """Each grade's lots are dealt out in turn."""
        _, first, of_sweep = np.unique(self.lots, return_index=True, return_inverse=True)
        return (np.argsort(np.argsort(self.grades[first], kind="stable")) % count)[of_sweep]


@dataclass(frozen=True, eq=False)
class Answer:
    group: str | None
    """None if the pellet is like nothing that was taught."""
    grade: str | None = None
    score: float | None = None
    evidence: Any = None
    """For the method's own use in judging a lot."""


@dataclass(frozen=True)
class Verdict:
    is_held: bool
    reason: str = ""
    score: float | None = None
    deviations: Floats | None = None
    """Three rows: temperatures, and the standard deviations by which stiffness and tan δ are out at each.
    None if the trace is only shifted or scaled."""


class Identifier(BaseEstimator, ABC):  # type: ignore[misc]
    def fit(self, lesson: Lesson) -> Self:
        self.grid_c_ = lesson.grid_c
        self.group_of_ = dict(sorted(zip(lesson.grades.tolist(), lesson.groups.tolist(), strict=True)))
        self._fit(lesson)
        return self

    def to_arrays(self) -> Arrays:
        return {}

    def restore(self, lesson: Lesson, arrays: Arrays) -> Self:
        """From `to_arrays`. A method that stores nothing is fitted again."""
        return self.fit(lesson)

    @abstractmethod
    def _fit(self, lesson: Lesson) -> None: ...

    @abstractmethod
    def predict(self, sweeps: Sequence[Sweep]) -> list[Answer]:
        """The sweeps must be free of faults."""

    def judge(self, answers: Sequence[Answer], grade: str) -> Verdict:
        """A lot that should be of this grade is held if any pellet is named otherwise."""
        for number, answer in enumerate(answers, 1):
            if answer.group != self.group_of_[grade] or answer.grade not in (None, grade):
                return Verdict(True, f"pellet {number} is {answer.grade or answer.group or 'like nothing taught'}")
        return Verdict(False)
