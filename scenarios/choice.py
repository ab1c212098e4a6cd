"""The method that a run uses, and how it comes to know a model."""

from dataclasses import dataclass
from typing import Any, Protocol

from algorithms.cache import Arrays
from algorithms.users import Complaint
from instruments.errors import InputError
from scenarios.model_file import FITTED, StoredModel


class _Learner(Protocol):
    def fit(self, *lesson: Any, **options: Any) -> object: ...

    def restore(self, *lesson_and_arrays: Any, **options: Any) -> object: ...

    def to_arrays(self) -> Arrays: ...


@dataclass(frozen=True)
class Choice[Learner: _Learner]:
    name: str
    """`default`, `paper`, or the name of a user's factory."""
    learner: Learner

    def adopt(self, model: StoredModel, *lesson: Any) -> StoredModel:
        """Makes the learner ready, and returns the model in use. `lesson` is what the model was taught on.

        A model that is fresh from teaching has no method. That, or one of another method, is fitted.
        """
        if model.manifest["method"] == self.name:
            self.learner.restore(*lesson, model.arrays_under(FITTED))
            return model
        self.learner.fit(*lesson)
        taught = {name: array for name, array in model.arrays.items() if not name.startswith(FITTED)}
        fitted = {FITTED + name: array for name, array in self.learner.to_arrays().items()}
        return StoredModel({**model.manifest, "method": self.name}, taught | fitted)


def complaint_about(method: str) -> Complaint:
    return lambda cause: InputError(f"--method {method}: {cause}")
