"""A user's own classifier, behind the contract of the built-in ones."""

from collections.abc import Callable
from typing import Any, Self

import cv2
import numpy as np

from algorithms.conveyor.classifier import Classifier, Items
from algorithms.conveyor.network import INPUT_PX
from algorithms.users import Complaint, blamed, wanted_by
from instruments.readings import Bools, Floats, Picture


class UsersClassifier(Classifier):
    """Wraps anything with `fit(X, y)` and `predict_proba(X)` or `predict(X)`. A row is one view of an item."""

    def __init__(self, factory: Callable[[], Any], complaint: Complaint) -> None:
        self.factory = factory
        self.complaint = complaint

    def fit(self, items: Items, is_pet: Bools) -> Self:
        with blamed("fit", self.complaint):
            self.estimator_ = self.factory()
            pictures, owners = self._rows(items)
            self.estimator_.fit(pictures, is_pet[owners], **wanted_by(self.estimator_.fit, {"groups": owners}))
        return self

    def pet_probability(self, items: Items) -> Floats:
        pictures, owners = self._rows(items)
        step = "predict_proba" if hasattr(self.estimator_, "predict_proba") else "predict"
        with blamed(step, self.complaint):
            answers = np.array(getattr(self.estimator_, step)(pictures), float)
        if answers.shape not in ((len(pictures),), (len(pictures), 2)):
            raise self.complaint(f"{step} gave the shape {answers.shape} for {len(pictures)} pictures")
        if ((answers := answers.reshape(len(pictures), -1)[:, -1]) < 0).any() or (answers > 1).any():
            raise self.complaint(f"{step} gave a probability outside 0 to 1")
        return np.bincount(owners, answers) / np.bincount(owners)

    def _rows(self, items: Items) -> tuple[Picture | list[Picture], Any]:
        if getattr(self.estimator_, "takes_photographs", False):
            return [views[0].picture.copy() for views in items], np.arange(len(items))
        small = [
            cv2.resize(view.picture, INPUT_PX[::-1], interpolation=cv2.INTER_AREA) for views in items for view in views
        ]
        return np.array(small), np.repeat(np.arange(len(items)), list(map(len, items)))
