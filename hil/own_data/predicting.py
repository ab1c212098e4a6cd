"""Applying a model from `hil train`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hil.caching import require_cache
from hil.own_data.axes import MOST_MISSING, spans
from hil.own_data.model import OwnModel, rows_of
from hil.own_data.sources import Source, read_source
from instruments.errors import InputError
from instruments.readings import Floats
from scenarios.metrics import shown
from scenarios.model_file import read_model
from scenarios.procedure import Progress

if TYPE_CHECKING:
    from hil.own_data.photographs import Viewer

RANGE_MARGIN = 0.1
"""Of the range of the training numbers. An answer further beyond it is an extrapolation."""


@dataclass(frozen=True)
class Prediction:
    id: str
    value: str | float | None
    """None if too little of the model's axis was measured."""
    confidence: float | None = None
    """The probability of a class, if the row is of one of the model's classes at all."""
    novelty: float | None = None
    """Above 1, the row is unlike the training data."""
    outside: bool = False
    """The value cannot be trusted, for this `reason`."""
    reason: str = ""


def predict(
    model: str | Path,
    *files: str | Path,
    backbone: str | Path | None = None,
    progress: Progress = lambda activity, fraction: None,
) -> list[Prediction]:
    """Each file is a measurement, a wide table, or a table that lists files. `backbone` is for a folder that moved."""
    own = OwnModel.of(read_model(Path(model)), model)
    require_cache()
    predictions, viewer = list[Prediction](), None
    for index, path in enumerate(files):
        progress("predicting", index / len(files))
        source = read_like(own, Path(path))
        if source.sort == "photographs":
            viewer = viewer or viewer_of(own, backbone)
            rows, missing = viewer.features(source.photographs, progress), np.zeros(len(source.ids))
        else:
            curves, is_missing = own.curves_of(source)
            rows, missing = rows_of(curves, source.sort), is_missing.mean(axis=1)
            if missing.min() > MOST_MISSING:
                raise InputError(
                    f"{path}: on its axis of {spans(source.axis, source.unit)}, no row has more than "
                    f"{1 - missing.min():.0%} of the model's {spans(own.axis, own.about.unit)}"
                )
        predictions += _answers(own, source.ids, rows, missing)
    return predictions


def read_like(model: OwnModel, path: Path) -> Source:
    source = read_source(path, model.about.sort, model.about.quantity)
    if source.sort != model.about.sort:
        raise InputError(f"{path}: it holds {source.sort}, and the model was trained on {model.about.sort}")
    return source


def viewer_of(model: OwnModel, backbone: str | Path | None) -> Viewer:
    from hil.own_data.photographs import Viewer  # Flax alone takes a second

    return Viewer(backbone or model.about.backbone, model.about.backbone_sha256)


def _answers(model: OwnModel, ids: list[str], rows: Floats, missing: Floats) -> Iterator[Prediction]:
    with np.errstate(all="ignore"):
        answers, novelties = model.committee.consult(rows)
    for name, answer, novelty, lacking in zip(ids, answers, novelties.tolist(), missing.tolist(), strict=True):
        reasons = [f"it lacks {max(lacking, 0.01):.0%} of the model's axis"] * (lacking > 0)
        if lacking > MOST_MISSING or not np.isfinite(answer.sum() + novelty):
            yield Prediction(name, None, outside=True, reason="".join(reasons) or "its values are too large")
            continue
        if novelty > 1:
            reasons.append("it is unlike the training data")
        value: str | float
        if model.about.target_range:
            (low, high), value, confidence = model.about.target_range, float(answer[0]), None
            if max(low - answer[0], answer[0] - high) > RANGE_MARGIN * (high - low):
                reasons.append(f"the training values run from {shown(low)} to {shown(high)}")
        else:
            value, confidence = model.about.classes[answer.argmax()], float(answer.max())
        yield Prediction(name, value, confidence, novelty, bool(reasons), "; ".join(reasons))
