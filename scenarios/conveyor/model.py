"""A conveyor model: the frames that it was taught on, and the classifier fitted to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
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
from scenarios.choice import Choice, complaint_about
from scenarios.conveyor.backbone import load_backbone
from scenarios.conveyor.shots import Shot
from scenarios.model_file import StoredModel


@dataclass(frozen=True)
class ConveyorChoice(Choice[Classifier]):
    backbone_sha256: str | None = None

    def adopt_teaching(self, model: StoredModel, teaching: Teaching) -> StoredModel:
        """As `adopt`. The model also names its backbone, and says what the classifier knew before."""
        is_own = model.manifest["method"] == self.name
        if is_own and model.manifest["backbone_sha256"] != self.backbone_sha256:
            taught = "a backbone that is not this one" if model.manifest["backbone_sha256"] else "no backbone"
            raise InputError(f"the model was taught with {taught}; set settings.backbone as it was then")
        model = self.adopt(model, teaching.items, teaching.is_pet)
        if is_own:
            return model
        said = {"backbone_sha256": self.backbone_sha256, "data": teaching.summary + self.learner.origin()}
        return replace(model, manifest={**model.manifest, **said})


def choose(method: str, factory: Callable[[], Any] | None, backbone: str | None, seed: int) -> ConveyorChoice:
    if factory:
        return ConveyorChoice(method, UsersClassifier(factory, complaint_about(method)))
    if method == "paper":
        return ConveyorChoice(method, WhiteStrips())
    if backbone:
        network, sha256 = load_backbone(backbone)
        return ConveyorChoice(method, PretrainedHead(network, seed), sha256)
    return ConveyorChoice(method, TwinTrained(seed))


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

    @property
    def summary(self) -> str:
        views = sum(map(len, self.shots))
        return f"{views} views of {self.is_pet.sum()} PET and {(~self.is_pet).sum()} other items"

    def stored(self) -> StoredModel:
        rows = [(item, len(jpeg), *box) for item, shots in enumerate(self.shots) for jpeg, box in shots]
        arrays = {
            "jpegs": np.frombuffer(b"".join(jpeg for shots in self.shots for jpeg, _ in shots), np.uint8),
            "shots": np.array(rows),
            "is_pet": self.is_pet,
            "background": self.background,
        }
        manifest = {
            "station": "conveyor",
            "method": None,
            "classes": ["other", "PET"],
            "devices": dict(self.devices),
            "camera_latency_s": self.camera_latency_s,
            "backbone_sha256": None,
            "preprocessing": "each item's box, found against the empty belt",
            "data": self.summary,
            "data_sha256": digest(*arrays.values()),
        }
        return StoredModel(manifest, arrays)

    @classmethod
    def of(cls, model: StoredModel) -> Teaching:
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
