"""From the sweeps of a lot to its verdict."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from algorithms.dma.identifier import Answer, Identifier, Verdict
from algorithms.dma.traces import on_grid
from instruments.readings import Sweep
from scenarios.choice import Choice
from scenarios.dma.model import lesson_of
from scenarios.dma.settings import DmaSettings
from scenarios.model_file import StoredModel
from scenarios.procedure import Record


class Judge:
    def __init__(self, record: Record, choice: Choice[Identifier], settings: DmaSettings) -> None:
        self._record = record
        self._choice = choice
        self._settings = settings
        self._answers: list[Answer] = []

    def adopt(self, model: StoredModel) -> StoredModel:
        model = self._choice.adopt(model, lesson := lesson_of(model, self._settings.grid_c))
        for grade in model.manifest["classes"]:
            own = lesson.only(lesson.grades == grade)
            band = np.quantile([on_grid(sweep, own.grid_c) for sweep in own.sweeps], (0.05, 0.5, 0.95), axis=0)
            self._record("reference", {"grade": grade, "group": str(own.groups[0]), "band": band.astype(np.float32)})
        return model

    def add(self, lot: str, sweep: Sweep) -> None:
        self._answers += (answers := self._choice.learner.predict([sweep]))
        self._record("decision", {"lot": lot} | {key: getattr(answers[0], key) for key in ("group", "grade", "score")})
        if answers[0].group is None:
            self._record("event", {"name": "unknown_polymer"})

    def conclude(self, lot: Mapping[str, Any], failure: str = "") -> None:
        """A lot that could not be tested is held."""
        answers, self._answers = self._answers, []
        verdict = (
            Verdict(True, f"it could not be tested: {failure}")
            if failure
            else self._choice.learner.judge(answers, lot["grade"])
        )
        self._record("verdict", {"lot": lot["lot"], "grade": lot["grade"], "failure": failure, **asdict(verdict)})
        if verdict.is_held:
            self._record("event", {"name": "lot_held"})
