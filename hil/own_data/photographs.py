"""A user's photographs, as the features of a pretrained network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from algorithms.cache import cached, digest, file_sha256
from algorithms.conveyor import pretrained, resnet
from instruments.errors import InputError, blaming
from instruments.files.pictures import read_picture
from instruments.readings import Floats
from scenarios.conveyor.backbone import load_backbone
from scenarios.conveyor.settings import HUB_BACKBONE, backbone_source
from scenarios.procedure import Progress


class Viewer:
    def __init__(self, backbone: str | Path | None, taught_sha256: str | None = None) -> None:
        with blaming("--backbone"):
            self.source = backbone_source(str(backbone or HUB_BACKBONE))
        self.network, self.sha256 = load_backbone(self.source, taught_sha256)

    def features(self, paths: Sequence[Path], progress: Progress) -> Floats:
        rows = []
        for index, path in enumerate(paths):
            progress("looking at photographs", index / len(paths))
            rows.append(self.network.of_photograph(read_picture(path)))
        return np.array(rows)

    def remembered_features(self, paths: Sequence[Path], progress: Progress) -> Floats:
        inputs = self.sha256, digest(*map(_sha256, paths)), Path(resnet.__file__).read_bytes()
        arrays = cached([Path(pretrained.__file__)], inputs, lambda: {"features": self.features(paths, progress)})
        return arrays["features"].astype(float)


def _sha256(path: Path) -> str:
    try:
        return file_sha256(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
