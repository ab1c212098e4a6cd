"""A conveyor model: the frames that it was taught on, and the classifier fitted to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from algorithms.cache import digest
from algorithms.conveyor.classifier import Classifier, Items, View
from algorithms.conveyor.paper import WhiteStrips
from algorithms.conveyor.pretrained import PretrainedHead
from algorithms.conveyor.tracker import Box
from algorithms.conveyor.twin_trained import TwinTrained
from algorithms.conveyor.users import UsersClassifier
from instruments.camera.jpeg import decode
from instruments.errors import InputError
from instruments.readings import Bools, Picture
from scenarios.conveyor.backbone import load_backbone
from scenarios.model_file import FITTED, StoredModel
from scenarios.own_method import complaint_about

Shot = tuple[bytes, Sequence[int]]
"""A frame, and an item's box in it."""


@dataclass(frozen=True)
class Choice:
    """A method, ready to be fitted."""

    name: str
    classifier: Classifier
    backbone_sha256: str | None = None


def choose(method: str, factory: Callable[[], Any] | None, backbone: str | None, seed: int) -> Choice:
    if factory:
        return Choice(method, UsersClassifier(factory, complaint_about(method)))
    if method == "paper":
        return Choice(method, WhiteStrips())
    if backbone:
        network, sha256 = load_backbone(backbone)
        return Choice(method, PretrainedHead(network, seed), sha256)
    return Choice(method, TwinTrained(seed))


def views_of(shots: Sequence[Shot], background: Picture) -> list[View]:
    views = (Box(*box).view(decode(jpeg), background) for jpeg, box in shots)  # type: ignore[arg-type]
    return [View(view.picture.copy(), view.background) for view in views]  # so that the whole frames can go


@dataclass(frozen=True)
class Teaching:
    shots: Sequence[Sequence[Shot]]
    """By item."""
    is_pet: Bools
    background: Picture
    devices: Mapping[str, str]
    camera_latency_s: float

    @cached_property
    def items(self) -> Items:
        return [views_of(shots, self.background) for shots in self.shots]

    def fitted(self, choice: Choice) -> StoredModel:
        choice.classifier.fit(self.items, self.is_pet)
        rows = [(item, len(jpeg), *box) for item, shots in enumerate(self.shots) for jpeg, box in shots]
        arrays = {
            "jpegs": np.frombuffer(b"".join(jpeg for shots in self.shots for jpeg, _ in shots), np.uint8),
            "shots": np.array(rows),
            "is_pet": self.is_pet,
            "background": self.background,
        }
        data = f"{len(rows)} views of {self.is_pet.sum()} PET and {(~self.is_pet).sum()} other items"
        manifest = {
            "station": "conveyor",
            "method": choice.name,
            "classes": ["other", "PET"],
            "devices": dict(self.devices),
            "camera_latency_s": self.camera_latency_s,
            "backbone_sha256": choice.backbone_sha256,
            "preprocessing": "each item's box, found against the empty belt",
            "data": data + choice.classifier.origin(),
            "data_sha256": digest(*arrays.values()),
        }
        fitted = {FITTED + name: array for name, array in choice.classifier.to_arrays().items()}
        return StoredModel(manifest, arrays | fitted)

    @classmethod
    def of(cls, model: StoredModel) -> "Teaching":
        arrays, start = model.arrays, 0
        shots: list[list[Shot]] = [[] for _ in arrays["is_pet"]]
        for item, length, *box in arrays["shots"].tolist():
            shots[item].append((arrays["jpegs"][start : (start := start + length)].tobytes(), box))
        return cls(
            shots, arrays["is_pet"], arrays["background"], model.manifest["devices"], model.manifest["camera_latency_s"]
        )


def require_same_frames(model: StoredModel, background: Picture) -> None:
    if (taught := model.arrays["background"].shape) != background.shape:
        raise InputError(f"the model was taught on frames of {taught[1]} x {taught[0]}; teach again")


def adopted(model: StoredModel, choice: Choice) -> StoredModel:
    """Makes the classifier ready, and returns the model in use: another one if that is of another method."""
    teaching = Teaching.of(model)
    if model.manifest["method"] != choice.name:
        return teaching.fitted(choice)
    if model.manifest["backbone_sha256"] != choice.backbone_sha256:
        taught = "a backbone that is not this one" if model.manifest["backbone_sha256"] else "no backbone"
        raise InputError(f"the model was taught with {taught}; set settings.backbone as it was then")
    choice.classifier.restore(teaching.items, teaching.is_pet, model.arrays_under(FITTED))
    return model
